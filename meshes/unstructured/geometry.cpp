#include "meshes/unstructured/geometry.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/polygon.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

struct CellGeometry {
  Vec3 centre;
  Real volume;
};

/// Sums the signed tetrahedra between one corner and the triangles of the surface.
CellGeometry solid_cell(const Mesh& mesh, Index cell) {
  const Vec3& origin = mesh.points[mesh.cell_points[cell].front()];
  Real six_volumes = 0;
  Vec3 moment{};
  for (const Index face : mesh.cell_faces[cell]) {
    const Real sign = mesh.owner[face] == cell ? 1 : -1;
    const Polygon polygon{mesh.points, mesh.face_points[face]};
    polygon.for_each_triangle(origin, [&](const Vec3& a, const Vec3& b, const Vec3& c) {
      const Real weight = sign * dot(a, cross(b, c));
      six_volumes += weight;
      moment += weight * (a + b + c);
    });
  }
  return {six_volumes == 0 ? origin : origin + moment / (4 * six_volumes), six_volumes / 6};
}

CellGeometry cell_geometry(const Mesh& mesh, Index cell) {
  const Polygon corners{mesh.points, mesh.cell_points[cell]};
  if (mesh.dimension == 2) {
    const Vec3 S = corners.area();
    return {corners.centroid(S), S[2]};
  }
  if (mesh.cell_shape[cell] != CellShape::tetrahedron) return solid_cell(mesh, cell);
  return {corners.mean(), tetrahedron_volume(corners)};
}

}  // namespace

void update_geometry(Mesh& mesh) {
  for (auto* list : {&mesh.face_area, &mesh.face_centre}) assign_on_threads(*list, mesh.face_count());
  parallel_for(mesh.face_count(), [&](Index face) {
    const Polygon polygon{mesh.points, mesh.face_points[face]};
    mesh.face_area[face] = polygon.area();
    mesh.face_centre[face] = polygon.centroid(mesh.face_area[face]);
  });

  assign_on_threads(mesh.cell_centre, mesh.cell_count());
  assign_on_threads(mesh.cell_volume, mesh.cell_count());
  parallel_for(mesh.cell_count(), [&](Index cell) {
    const CellGeometry geometry = cell_geometry(mesh, cell);
    mesh.cell_centre[cell] = geometry.centre;
    mesh.cell_volume[cell] = geometry.volume;
  });
}

void scale(Mesh& mesh, Real factor) {
  if (!std::isfinite(factor) || factor <= 0) {
    throw InputError({}, fmt::format("a mesh cannot be scaled by {}", factor), "give a positive factor");
  }
  const Real area_factor = mesh.dimension == 2 ? factor : square(factor);
  for (Vec3& point : mesh.points) point *= factor;
  for (Vec3& centre : mesh.face_centre) centre *= factor;
  for (Vec3& centre : mesh.cell_centre) centre *= factor;
  for (Vec3& area : mesh.face_area) area *= area_factor;
  for (Real& volume : mesh.cell_volume) volume *= area_factor * factor;
  if (mesh.flattening) mesh.flattening->thickness *= factor;
}

std::string position_text(const Vec3& point, int dimension) {
  return dimension == 2 ? fmt::format("({:.7g}, {:.7g})", point[0], point[1])
                        : fmt::format("({:.7g}, {:.7g}, {:.7g})", point[0], point[1], point[2]);
}

std::string cell_text(std::int64_t number, CellShape shape, const Vec3& position) {
  return fmt::format("cell {} ({}) at {}", number, name_of(shape), position_text(position, dimension_of(shape)));
}

}  // namespace eddyline
