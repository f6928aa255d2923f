#pragma once

#include <fmt/format.h>

#include <utility>
#include <vector>

#include "discretization/blocks/block_flow.hpp"
#include "discretization/grids/blocks/leaves/leaf_shape.hpp"
#include "drivers/grids/grid.hpp"
#include "drivers/io/vtk_file.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// A forest of blocks with its solids. It holds nothing for each cell, but in the leaves that solids cut.
class ForestGrid final : public Grid {
 public:
  /// Collective.
  ForestGrid(BlockGrid blocks, const Communicator& communicator)
      : blocks_(std::move(blocks)), communicator_(communicator), leaves_of_level_(blocks_.forest.finest_level() + 1) {
    for (const Leaf& leaf : blocks_.own_leaves()) ++leaves_of_level_[leaf.level];
    communicator.sum(leaves_of_level_);
  }

  const BlockGrid& blocks() const { return blocks_; }

  int dimension() const override { return blocks_.forest.dimension(); }
  GlobalIndex cell_count() const override { return blocks_.part.total_leaves * blocks_.forest.cells_per_leaf(); }
  std::string describe_structure() const override {
    const Forest& forest = blocks_.forest;
    std::string lines;
    int levels = 0;
    for (int level = 0; level <= forest.finest_level(); ++level) {
      const auto leaves = static_cast<GlobalIndex>(leaves_of_level_[level]);
      if (leaves == 0) continue;
      std::vector<std::string> h;
      for (int axis = 0; axis < dimension(); ++axis) {
        const auto [least, greatest] = forest.grading().widths(axis, level);
        h.push_back(forest.grading().is_graded(axis) ? fmt::format("({:.4g} to {:.4g})", least, greatest)
                                                     : fmt::format("{:.4g}", least));
      }
      lines +=
          fmt::format("  Level {}: {} cells of {} m\n", level, leaves * forest.cells_per_leaf(), fmt::join(h, " x "));
      ++levels;
    }
    return fmt::format("Leaves: {} on {} level{}\n{}", blocks_.part.total_leaves, levels, levels > 1 ? "s" : "", lines);
  }

  Index row_count() const override { return blocks_.part.leaf_count() * blocks_.forest.cells_per_leaf(); }
  Vec3 centre_of(Index row) const override { return blocks_.forest.cell_centre(cell_of(row)); }

  Bounds bounds_of(Index row) const override {
    Vec3 half = blocks_.forest.size_of(cell_of(row)) / 2;
    if (dimension() == 2) half[2] = 0;
    const Vec3 centre = centre_of(row);
    return {centre - half, centre + half};
  }

  Ragged<Vec3> faces_of(Index row) const override {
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

  std::unique_ptr<Flow> make_flow(Device& device, const FlowSettings& settings) const override {
    return eddyline::make_flow(device, communicator_, blocks_, settings);
  }

  Fingerprint fingerprint() const override { return fingerprint_of(blocks_, communicator_); }
  Numbering numbering(Entity entity) const override {
    const blocks::LeafShape shape{dimension()};
    const Offset per_leaf = entity == Entity::cell        ? shape.cells()
                            : entity == Entity::cell_face ? shape.faces()
                            : entity == Entity::cell_side ? shape.cells() * shape.sides()
                                                          : 1;
    Numbering numbering{.groups = blocks_.part.total_leaves};
    for (const Index leaf : blocks_.part.leaves) numbering.own.push_back({blocks_.part.numbers[leaf], per_leaf});
    return numbering;
  }

  Index write_piece(const std::filesystem::path& file, const FlowFields& fields, VtkTypes types) const override {
    return write_vtk_block_piece(file, blocks_, fields, types);
  }

 private:
  Index cell_of(Index row) const {
    const int cells = blocks_.forest.cells_per_leaf();
    return blocks_.part.leaves[row / cells] * cells + row % cells;
  }

  BlockGrid blocks_;
  Communicator communicator_;
  std::vector<Real> leaves_of_level_;  ///< On all ranks.
};

}  // namespace eddyline
