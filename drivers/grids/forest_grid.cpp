#include "drivers/grids/forest_grid.hpp"

#include <fmt/format.h>

#include <utility>

#include "discretization/blocks/block_flow.hpp"
#include "drivers/io/vtk_block_piece.hpp"

namespace eddyline {

ForestGrid::ForestGrid(BlockGrid blocks, const Communicator& communicator)
    : blocks_(std::move(blocks)), communicator_(communicator), leaves_of_level_(blocks_.forest.finest_level() + 1) {
  for (const Leaf& leaf : blocks_.own_leaves()) ++leaves_of_level_[leaf.level];
  communicator.sum(leaves_of_level_);
}

std::string ForestGrid::describe_structure() const {
  const Forest& forest = blocks_.forest;
  std::string lines;
  int levels = 0;
  for (int level = 0; level <= forest.finest_level(); ++level) {
    const auto leaves = static_cast<GlobalIndex>(leaves_of_level_[level]);
    if (leaves == 0) continue;
    const Vec3 h = forest.cell_size(level);
    lines += fmt::format("  Level {}: {} cells of {:.4g} m\n", level, leaves * forest.cells_per_leaf(),
                         fmt::join(h.component, h.component + dimension(), " x "));
    ++levels;
  }
  return fmt::format("Leaves: {} on {} level{}\n{}", blocks_.part.total_leaves, levels, levels > 1 ? "s" : "", lines);
}

Vec3 ForestGrid::centre_of(Index row) const {
  const int cells = blocks_.forest.cells_per_leaf();
  return blocks_.forest.cell_centre(blocks_.part.leaves[row / cells] * cells + row % cells);
}

Bounds ForestGrid::bounds_of(Index row) const {
  const Forest& forest = blocks_.forest;
  Vec3 half = forest.cell_size(forest.leaves()[blocks_.part.leaves[row / forest.cells_per_leaf()]].level) / 2;
  if (dimension() == 2) half[2] = 0;
  const Vec3 centre = centre_of(row);
  return {centre - half, centre + half};
}

Ragged<Vec3> ForestGrid::faces_of(Index row) const {
  const Bounds cell = bounds_of(row);
  Ragged<Vec3> faces;
  for (int side = 0; side < 2 * dimension(); ++side) {
    Vec3 corner = is_upper(side) ? cell.upper : cell.lower;
    for (int i = 0; i < 2 * (dimension() - 1); ++i) {  // Along the two other axes in turn.
      faces.values.push_back(corner);
      const int axis = (axis_of(side) + 1 + i % 2) % dimension();
      corner[axis] = corner[axis] == cell.lower[axis] ? cell.upper[axis] : cell.lower[axis];
    }
    faces.close_list();
  }
  return faces;
}

std::unique_ptr<Flow> ForestGrid::make_flow(Device& device, const FlowSettings& settings) const {
  return eddyline::make_flow(device, communicator_, blocks_, settings);
}

Numbering ForestGrid::numbering(Entity entity) const {
  const Offset per_leaf = blocks_.forest.cells_per_leaf() * (entity == Entity::cell ? 1 : 2 * dimension());
  Numbering numbering{.groups = blocks_.part.total_leaves};
  for (const Index leaf : blocks_.part.leaves) numbering.own.push_back({blocks_.part.numbers[leaf], per_leaf});
  return numbering;
}

Index ForestGrid::write_piece(const std::filesystem::path& file, FlowFields&& fields) const {
  return write_vtk_block_piece(file, blocks_, std::move(fields));
}

}  // namespace eddyline
