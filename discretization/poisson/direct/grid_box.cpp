#include "discretization/poisson/direct/grid_box.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/grids/unstructured/face_gradient.hpp"
#include "discretization/grids/unstructured/mesh_geometry.hpp"
#include "discretization/poisson/blocks/block_solver.hpp"
#include "discretization/poisson/mesh_solver.hpp"
#include "kernels/direct/axis_modes.hpp"
#include "kernels/direct/copy_kernels.hpp"

namespace eddyline {
namespace {

int side_facing(const Vec3& normal) {
  const int axis = axis_nearest_to(normal);
  return 2 * axis + (normal[axis] > 0 ? 1 : 0);
}

/// The boundary faces of all ranks on each side, without periodic ones.
struct SideFaces {
  SideFaces(const Boundaries& boundaries, const Communicator& communicator) {
    for (const BoundaryFace& face : boundaries.faces())
      ++(boundaries.condition_of(face).is_open() ? open : closed)[side_facing(face.normal)];
    communicator.sum(open);
    communicator.sum(closed);
  }

  OpenSides open_sides() const {
    OpenSides is_open{};
    for (int side = 0; side < 6; ++side) is_open[side] = open[side] > 0;
    return is_open;
  }

  std::string obstacle(const BoxAxes& axes, int dimension) const {
    const Real cells = 1.0 * axes[0].size() * axes[1].size() * axes[2].size();
    for (int side = 0; side < 2 * dimension; ++side) {
      const BoxAxis& axis = axes[axis_of(side)];
      const std::string name = fmt::format("{}{}", "xyz"[axis_of(side)], is_upper(side) ? "max" : "min");
      if (open[side] > 0 && closed[side] > 0) return fmt::format("an outflow to take all of {} or none of it", name);
      if (open[side] + closed[side] != (axis.is_periodic ? 0 : cells / axis.size()))
        return fmt::format("all of {} to be periodic or none of it", name);
    }
    return {};
  }

  std::array<Real, 6> open{};
  std::array<Real, 6> closed{};
};

/// A link is the inverse distance of two centres, or of a centre and an open side.
BoxAxis axis_between(const std::vector<Real>& faces, int number, bool is_periodic, const OpenSides& is_open) {
  BoxAxis axis{.widths = {}, .links = {0}, .is_periodic = is_periodic};
  for (std::size_t i = 1; i < faces.size(); ++i) {
    axis.widths.push_back(faces[i] - faces[i - 1]);
    axis.links.push_back(i + 1 < faces.size() ? 2 / (faces[i + 1] - faces[i - 1]) : 0);
  }
  if (is_periodic) axis.links.front() = axis.links.back() = 2 / (axis.widths.front() + axis.widths.back());
  if (is_open[2 * number]) axis.links.front() = 2 / axis.widths.front();
  if (is_open[2 * number + 1]) axis.links.back() = 2 / axis.widths.back();
  return axis;
}

/// A cell on an edge of a box mesh, with its two faces across that edge.
struct EdgeCell {
  std::array<Real, 2> faces;
  std::array<Real, 2> links;
  bool is_periodic;
};

/// The rows of the cells on the edge along each axis that starts at the lowest corner.
std::array<std::vector<Index>, 3> rows_on_edges(const Subdomain& subdomain, const Communicator& communicator) {
  const Mesh& mesh = subdomain.mesh;
  const Vec3 corner = bounds_of(subdomain, communicator).lower;
  std::array<Real, 3> nearest{};  // Negated, so that they are maxima.
  nearest.fill(std::numeric_limits<Real>::lowest());
  for (const Index cell : subdomain.cells) {
    for (int axis = 0; axis < 3; ++axis)
      nearest[axis] = std::max(nearest[axis], corner[axis] - mesh.cell_centre[cell][axis]);
  }
  communicator.combine(nearest, 0);

  std::array<std::vector<Index>, 3> rows;
  for (Index row = 0; row < subdomain.cell_count(); ++row) {
    const Vec3 offset = mesh.cell_centre[subdomain.cells[row]] - corner;
    const auto is_first = [&](int axis) { return axis >= mesh.dimension || offset[axis] < -1.5 * nearest[axis]; };
    for (int axis = 0; axis < mesh.dimension; ++axis) {
      if (is_first((axis + 1) % 3) && is_first((axis + 2) % 3)) rows[axis].push_back(row);
    }
  }
  return rows;
}

/// Those of all ranks, in order. The links are the mesh's own, which are a little stronger where it is graded.
std::vector<EdgeCell> cells_on_edge(const MeshGeometry& geometry, const std::vector<Index>& rows, int axis) {
  const Stencil& stencil = geometry.stencil();
  const Mesh& mesh = stencil.mesh();
  std::vector<EdgeCell> cells(rows.size());
  std::vector<Index> slots(2 * rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Index cell = stencil.subdomain().cells[rows[i]];
    for (Offset entry = Offset{rows[i]} * 2 * mesh.dimension; const Index face : mesh.cell_faces[cell]) {
      const Link link = link_of(mesh, cell, face);
      const int side = side_facing(link.S);
      const auto slot = static_cast<Index>(stencil.positions()[entry++]);
      if (axis_of(side) != axis) continue;
      slots[2 * i + side % 2] = slot;
      cells[i].faces[side % 2] = mesh.face_centre[face][axis];
      cells[i].links[side % 2] = (link.is_boundary() ? 2 : 1) / norm(link.S);
      cells[i].is_periodic |= mesh.twin[face] != no_index;
    }
  }
  Device& device = geometry.device();
  const Array<Index> wanted(device, slots);
  const Array<Real> all = geometry.gradient_coefficients();
  Array<Real> found(device, wanted.size());
  launch(device, {0, static_cast<Index>(slots.size())},
         direct::MoveRuns<Real>{direct::Move::pack, wanted.view(), 1, 1, all.view(), found.view()});
  const std::vector<Real> coefficients = found.download();
  for (std::size_t k = 0; k < slots.size(); ++k) cells[k / 2].links[k % 2] *= coefficients[k];

  cells = geometry.communicator().all_gather_lists(cells).values;
  std::ranges::sort(cells, {}, [](const EdgeCell& cell) { return cell.faces[0]; });
  return cells;
}

/// Whether a periodic face lies straight across from its twin.
bool faces_its_twin(const Mesh& mesh, Index face) {
  Vec3 shift = mesh.face_centre[mesh.twin[face]] - mesh.face_centre[face];
  const Real period = std::exchange(shift[axis_of(side_facing(mesh.face_area[face]))], 0);
  return norm(shift) < 1e-9 * std::abs(period);
}

}  // namespace

BoxSystem system_of_leaves(const blocks::LeafTopology& topology, const OpenSides& is_open) {
  const Box& box = topology.forest().box();
  BoxSystem system{.places = tabulate(topology.leaf_count(), [&](Index leaf) { return topology.leaf(leaf).position; })};
  for (int axis = 0; axis < box.dimension; ++axis) {
    system.axes[axis] = axis_between(topology.forest().face_coordinates(axis), axis, box.periodic[axis], is_open);
    system.brick[axis] = leaf_width;
  }
  return system;
}

GridBox find_box(const blocks::BlockGeometry& geometry) {
  const blocks::BlockCells& cells = geometry.cells();
  if (cells.has_solids()) return {"a grid without solids"};
  if (cells.grid().forest.finest_level() > 0) return {"a grid of one level"};
  const SideFaces sides(geometry.boundaries(), geometry.communicator());
  BoxSystem system = system_of_leaves(geometry.topology(), sides.open_sides());
  return {sides.obstacle(system.axes, cells.dimension()), std::move(system), blocks::norm_weights_of(cells)};
}

GridBox find_box(MeshGeometry& geometry) {
  const Communicator& communicator = geometry.communicator();
  const Subdomain& subdomain = geometry.stencil().subdomain();
  const Mesh& mesh = subdomain.mesh;
  const std::array<std::vector<Index>, 3> rows = rows_on_edges(subdomain, communicator);
  const SideFaces sides(geometry.boundaries(), communicator);
  BoxSystem system;
  std::array<std::vector<Real>, 3> faces;
  for (int axis = 0; axis < mesh.dimension; ++axis) {
    const std::vector<EdgeCell> cells = cells_on_edge(geometry, rows[axis], axis);
    faces[axis] = {cells.front().faces[0]};
    std::vector<Real> links{cells.front().links[0]};
    for (const EdgeCell& cell : cells) {
      faces[axis].push_back(cell.faces[1]);
      links.push_back(cell.links[1]);
    }
    system.axes[axis] = axis_between(faces[axis], axis, cells.front().is_periodic, sides.open_sides());
    if (!is_uniform(system.axes[axis])) system.axes[axis].links = links;
  }

  bool is_sheared = false;
  for (Index face = 0; face < mesh.face_count(); ++face)
    is_sheared |= mesh.twin[face] != no_index && !faces_its_twin(mesh, face);
  if (communicator.any(is_sheared)) return {"periodic faces to lie straight across from each other"};

  system.places = tabulate(subdomain.cell_count(), [&](Index row) {
    Coordinates place{};
    for (int axis = 0; axis < mesh.dimension; ++axis)
      place[axis] = count_below(faces[axis], mesh.cell_centre[subdomain.cells[row]][axis]) - 1;
    return place;
  });
  return {sides.obstacle(system.axes, mesh.dimension), std::move(system), norm_weights_of(subdomain)};
}

}  // namespace eddyline
