#include "discretization/grids/unstructured/mesh_cells.hpp"

#include <algorithm>

#include "core/parallel/threaded_lists.hpp"
#include "discretization/grids/unstructured/link.hpp"
#include "meshes/shares/find_cells.hpp"

namespace eddyline {

MeshCells::MeshCells(Device& device, const Communicator& communicator, const Subdomain& subdomain)
    : Cells(device, communicator, subdomain.mesh.dimension, subdomain.cell_count()),
      subdomain_(subdomain),
      mesh_(subdomain.mesh) {
  for (const Index cell : subdomain.cells) total_volume_ += mesh_.cell_volume[cell];
  total_volume_ = communicator.sum(total_volume_);
}

CellLabel MeshCells::label_of(Index row) const {
  const Index cell = subdomain_.cells[row];
  return {subdomain_.numbers[cell], mesh_.cell_shape[cell], mesh_.cell_centre[cell]};
}

Real MeshCells::inverse_width() const {
  const std::vector<Real> parts = in_parts<Real>(mesh_.cell_count(), [&](Index cell, Real& most) {
    if (subdomain_.owns(cell)) most = std::max(most, surface_of(mesh_, cell) / (2 * mesh_.cell_volume[cell]));
  });
  return parts.empty() ? 0 : std::ranges::max(parts);
}

std::vector<Cells::Step> MeshCells::locate(std::span<const Vec3> points) const {
  std::vector<Step> steps;
  for (const std::optional<FoundCell>& found : find_cells(subdomain_, points, communicator()))
    steps.push_back(found ? Step{found->number, found->centre - points[steps.size()]} : Step{});
  return steps;
}

Index MeshCells::row_of(GlobalIndex number) const {
  const Index cell = subdomain_.own_cell(number);
  if (cell == no_index) return no_index;
  return static_cast<Index>(subdomain_.row_of_cell[cell] - subdomain_.row_of_cell[subdomain_.cells.front()]);
}

std::vector<Cells::Step> MeshCells::neighbours(Index row) const {
  std::vector<Step> steps;
  for (const Index face : mesh_.cell_faces[subdomain_.cells[row]]) {
    const Link link = link_of(mesh_, subdomain_.cells[row], face);
    if (!link.is_boundary()) steps.push_back({subdomain_.numbers[link.other], link.d});
  }
  return steps;
}

std::vector<Vec3> MeshCells::periods() const {
  std::vector<Vec3> found;
  for (Index face = 0; face < mesh_.face_count(); ++face) {
    if (mesh_.twin[face] == no_index) continue;
    const Vec3 period = mesh_.face_centre[mesh_.twin[face]] - mesh_.face_centre[face];
    const auto is_same = [&](const Vec3& other) { return norm(other - period) < 1e-3 * norm(period); };
    if (std::ranges::none_of(found, is_same)) found.push_back(period);
  }
  return found;
}

}  // namespace eddyline
