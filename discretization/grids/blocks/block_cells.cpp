#include "discretization/grids/blocks/block_cells.hpp"

#include <algorithm>
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {

BlockCells::BlockCells(Device& device, const Communicator& communicator, const BlockGrid& grid,
                       const std::vector<bool>& open, int layers)
    : Cells(device, communicator, grid.forest.dimension(), grid.part.leaf_count() * grid.forest.cells_per_leaf()),
      grid_(grid),
      topology_(communicator, grid.forest, grid.part, leaf_width, layers),
      cuts_(topology_, grid, {}, open) {
  const int cells = topology_.shape().cells();
  const auto fluid_in = [&](Index leaf) {
    Real fluid = cells;
    for (const Real share : cuts_.shares[leaf]) fluid -= 1 - share;
    return fluid * topology_.cell_volume(topology_.leaf(leaf).level);
  };
  for (const Real volume : tabulate(topology_.leaf_count(), fluid_in)) total_volume_ += volume;
  total_volume_ = communicator.sum(total_volume_);
}

CellLabel BlockCells::label_of(Index row) const {
  return {grid_.part.number_of_cell(grid_.forest, topology_.cell_of_row(row)),
          dimension() == 3 ? CellShape::hexahedron : CellShape::quadrilateral, centre_of(row), topology_.level_of(row)};
}

Real BlockCells::volume_of(Index row) const {
  const Vec3 size = is_graded() ? size_of(row) : grid_.forest.cell_size(topology_.level_of(row));
  return size[0] * size[1] * size[2];
}

Real BlockCells::inverse_width() const {
  const Forest& forest = grid_.forest;
  Real sum = 0;
  for (int axis = 0; axis < dimension(); ++axis) sum += 1 / forest.grading().widths(axis, forest.finest_level()).lower;
  return sum;
}

bool BlockCells::is_fluid(const Vec3& point) const {
  return std::ranges::none_of(grid_.solids, [&](const NamedSolid& solid) { return contains(*solid.shape, point); });
}

std::vector<Cells::Step> BlockCells::locate(std::span<const Vec3> points) const {
  std::vector<Step> steps;
  for (const Vec3& point : points) {
    const std::optional<FoundBlockCell> found = find_cell(grid_, point, communicator());
    steps.push_back(found ? Step{found->number, found->centre - point, is_fluid(found->centre)} : Step{});
  }
  return steps;
}

Index BlockCells::row_of(GlobalIndex cell) const {
  const int per_leaf = grid_.forest.cells_per_leaf();
  const Index position = grid_.part.position_of(cell / per_leaf);
  return position == no_index ? no_index : position * per_leaf + static_cast<Index>(cell % per_leaf);
}

std::vector<Cells::Step> BlockCells::neighbours(Index row) const {
  const Forest& forest = grid_.forest;
  const Index cell = topology_.cell_of_row(row);
  std::vector<Step> steps;
  for (int side = 0; side < 2 * dimension(); ++side) {
    for (const Index other : forest.across(cell, side).cells) {
      if (other == no_index) continue;
      Vec3 offset = forest.cell_centre(other) - forest.cell_centre(cell);
      offset[axis_of(side)] = outward(side) * (forest.size_of(cell) + forest.size_of(other))[axis_of(side)] / 2;
      steps.push_back({grid_.part.number_of_cell(forest, other), offset, is_fluid(forest.cell_centre(other))});
    }
  }
  return steps;
}

std::vector<Vec3> BlockCells::periods() const {
  std::vector<Vec3> found;
  for (int axis = 0; axis < dimension(); ++axis) {
    const Box& box = grid_.forest.box();
    if (box.periodic[axis]) found.emplace_back()[axis] = box.upper[axis] - box.lower[axis];
  }
  return found;
}

Cells::Lattices BlockCells::lattices() const {
  const Box& box = grid_.forest.box();
  Lattices leaves;
  for (int axis = 0; axis < dimension(); ++axis) {
    leaves.frame.counts[axis] = leaf_width;
    leaves.frame.shift[axis] = 0.5;
    leaves.lines[axis] = grid_.forest.grading().lines(axis);
    leaves.frame.origin[axis] = leaves.lines[axis].empty() ? box.lower[axis] : 0;
    leaves.frame.upper[axis] = leaves.lines[axis].empty() ? box.upper[axis] : box.cells[axis];
  }
  for (Index row = 0; row < count(); row += leaves.frame.size()) leaves.list.push_back(lattice_from(row));
  return leaves;
}

Lattice BlockCells::lattice_from(Index row) const {
  Lattice lattice{as<Real>(grid_.forest.cell_position(topology_.cell_of_row(row))),
                  topology_.cell_size(topology_.level_of(row))};
  for (int axis = 0; axis < dimension(); ++axis) {
    if (grid_.forest.grading().is_graded(axis)) lattice.spacing[axis] = std::ldexp(1.0, -topology_.level_of(row));
  }
  if (dimension() == 2) lattice.spacing[2] = 0;
  return lattice;
}

}  // namespace eddyline::blocks
