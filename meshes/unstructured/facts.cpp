#include "meshes/unstructured/facts.hpp"

#include <numbers>

#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

std::map<std::string, Index> count_shapes(const Mesh& mesh) {
  std::map<std::string, Index> shapes;
  for (int number = 0; number < cell_shape_count; ++number) {
    const auto shape = static_cast<CellShape>(number);
    if (const auto count = std::ranges::count(mesh.cell_shape, shape); count > 0) shapes.emplace(name_of(shape), count);
  }
  return shapes;
}

std::vector<BoundaryFacts> boundaries_of(const Mesh& mesh) {
  std::vector<BoundaryFacts> boundaries;
  for (std::size_t k = 0; k < mesh.boundary_names.size(); ++k) {
    boundaries.push_back({.name = mesh.boundary_names[k], .number = mesh.boundary_numbers[k]});
  }
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.face_boundary[face] == no_index) continue;
    BoundaryFacts& boundary = boundaries[mesh.face_boundary[face]];
    boundary.periodic = (boundary.periodic || boundary.faces == 0) && mesh.twin[face] != no_index;
    ++boundary.faces;
  }
  return boundaries;
}

void measure_faces(const Mesh& mesh, MeshFacts& facts) {
  Real angles = 0;
  Index count = 0;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    const Index twin = mesh.twin[face];
    if (mesh.neighbour[face] == no_index && twin < face) continue;
    const Index owner = mesh.owner[face];
    const Vec3 to_face = mesh.face_centre[face] - mesh.cell_centre[owner];
    const Vec3 d =
        to_face + (mesh.cell_centre[mesh.across(owner, face)] - mesh.face_centre[twin == no_index ? face : twin]);
    const Vec3& S = mesh.face_area[face];

    const Real angle = std::atan2(norm(cross(d, S)), dot(d, S)) * 180 / std::numbers::pi;
    facts.max_non_orthogonality = std::max(facts.max_non_orthogonality, angle);
    angles += angle;
    ++count;
    facts.max_skewness = std::max(facts.max_skewness, norm(to_face - dot(to_face, S) / dot(d, S) * d) / norm(d));
  }
  facts.mean_non_orthogonality = angles / std::max(count, 1);
}

Real aspect_ratio(const Mesh& mesh, Index cell) {
  Real nearest = std::numeric_limits<Real>::max();
  Real farthest = 0;
  for (const Index face : mesh.cell_faces[cell]) {
    const Vec3& S = mesh.face_area[face];
    const Real distance = std::abs(dot(mesh.face_centre[face] - mesh.cell_centre[cell], S)) / norm(S);
    nearest = std::min(nearest, distance);
    farthest = std::max(farthest, distance);
  }
  return farthest / nearest;
}

}  // namespace

Index count_regions(const Mesh& mesh) {
  Index regions = 0;
  std::vector<bool> is_reached(mesh.cell_count());
  std::vector<Index> pending;
  const auto reach = [&](Index cell) {
    if (cell == no_index || is_reached[cell]) return;
    is_reached[cell] = true;
    pending.push_back(cell);
  };
  for (Index seed = 0; seed < mesh.cell_count(); ++seed) {
    regions += is_reached[seed] ? 0 : 1;
    for (reach(seed); !pending.empty();) {
      const Index cell = pending.back();
      pending.pop_back();
      for (const Index face : mesh.cell_faces[cell]) reach(mesh.across(cell, face));
    }
  }
  return regions;
}

MeshFacts facts_of(const Mesh& mesh) {
  const Bounds bounds = bounds_of(mesh.points);
  MeshFacts facts{.dimension = mesh.dimension,
                  .cells = mesh.cell_count(),
                  .shapes = count_shapes(mesh),
                  .faces = mesh.face_count(),
                  .points = static_cast<Index>(mesh.points.size()),
                  .lower = bounds.lower,
                  .upper = bounds.upper,
                  .volume = static_cast<Real>(std::accumulate(mesh.cell_volume.begin(), mesh.cell_volume.end(), 0.0L)),
                  .boundaries = boundaries_of(mesh),
                  .smallest_cell = std::ranges::min(mesh.cell_volume),
                  .largest_cell = std::ranges::max(mesh.cell_volume)};
  measure_faces(mesh, facts);
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    facts.max_aspect_ratio = std::max(facts.max_aspect_ratio, aspect_ratio(mesh, cell));
  }
  if (mesh.flattening) {
    facts.area = facts.volume;
    facts.thickness = mesh.flattening->thickness;
    facts.volume *= mesh.flattening->thickness;
    for (const Flattening::Patch& patch : mesh.flattening->patches) {
      facts.boundaries.push_back({.name = patch.name, .faces = patch.faces, .empty = true});
    }
  }
  return facts;
}

}  // namespace eddyline
