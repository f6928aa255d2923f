#include "discretization/grids/unstructured/mesh_geometry.hpp"

#include <cmath>
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {
namespace {

WallSample outer_sample(const Stencil& stencil, Index cell, const Vec3& normal, const WallSample& own) {
  WallSample outer = own;
  for (const Index face : stencil.mesh().cell_faces[cell]) {
    const Link link = link_of(stencil.mesh(), cell, face);
    const Real distance = own.distance - dot(link.d, normal);
    if (!link.is_boundary() && distance > (1 + 1e-6) * outer.distance) {
      outer = {stencil.position_across(cell, face), distance};
    }
  }
  return outer;
}

void find_extent(const Mesh& mesh, Index face, BoundaryFace& wall) {
  const std::span<const Index> corners = mesh.face_points[face];
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Vec3 edge = mesh.points[corners[(i + 1) % corners.size()]] - mesh.points[corners[i]];
    if (norm(edge) > norm(wall.longest_edge)) wall.longest_edge = edge;
  }
  const Real altitude = (corners.size() == 3 ? 2 : 1) * wall.area / norm(wall.longest_edge);
  wall.width = mesh.dimension == 2 || wall.area == 0 ? wall.area : altitude;
}

std::vector<BoundaryFace> boundary_faces_of(const Stencil& stencil) {
  const Mesh& mesh = stencil.mesh();
  const std::vector<BoundarySlot>& slots = stencil.boundary_faces().values;
  return tabulate(static_cast<Index>(slots.size()), [&](Index number) {
    const BoundarySlot& slot = slots[number];
    const Index cell = mesh.owner[slot.face];
    const Link link = link_of(mesh, cell, slot.face);
    const Real area = norm(link.S);
    const Vec3 normal = area > 0 ? link.S / area : Vec3{};
    const Real distance = area > 0 ? area / (2 * link.a) : norm(link.d) / 2;
    BoundaryFace face{.boundary = mesh.face_boundary[slot.face],
                      .cell = slot.row,
                      .ghost = stencil.first_boundary_ghost() + number,
                      .flux = {stencil.positions()[slot.entry]},
                      .centre = mesh.face_centre[slot.face],
                      .normal = normal,
                      .area = area,
                      .a = link.a,
                      .inverse_depth = area / mesh.cell_volume[cell],
                      .distance = distance,
                      .outer = outer_sample(stencil, cell, normal, {slot.row, distance})};
    find_extent(mesh, slot.face, face);
    return face;
  });
}

}  // namespace

MeshGeometry::MeshGeometry(Device& device, const Communicator& communicator, const Subdomain& subdomain,
                           const std::vector<BoundaryCondition>& conditions, const MetricNeeds& needs)
    : cells_(device, communicator, subdomain),
      stencil_(device, communicator, subdomain),
      boundaries_(cells_, subdomain.mesh.boundary_names, conditions, boundary_faces_of(stencil_)),
      metrics_(stencil_, conditions, needs) {}

}  // namespace eddyline
