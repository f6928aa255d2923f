#include "meshes/blocks/block_grid.hpp"

#include <fmt/core.h>

#include <cmath>

#include "meshes/blocks/block_nodes.hpp"
#include "meshes/blocks/refinement.hpp"
#include "meshes/blocks/shared_work.hpp"
#include "meshes/blocks/solid_report.hpp"

namespace eddyline {
namespace {

/// Returns the volume that is left out for each solid.
std::vector<Real> leave_out_solid(const Box& box, std::span<const NamedSolid> solids, const Communicator& communicator,
                                  std::vector<Leaf>& leaves) {
  std::vector<Real> volumes(solids.size());
  if (solids.empty()) return volumes;
  struct Buried {
    Index leaf;
    Index solid;
  };
  const auto count = static_cast<Index>(leaves.size());
  std::vector<Index> solid_of(count, no_index);
  const auto find = [&](Index leaf, std::vector<Buried>& found) {
    const Index solid = solid_around(BlockFrame(box, leaves[leaf]), solids);
    if (solid != no_index) found.push_back({leaf, solid});
  };
  for (const Buried& buried : find_together<Buried>(count, communicator, find)) solid_of[buried.leaf] = buried.solid;

  Index kept = 0;
  for (Index leaf = 0; leaf < count; ++leaf) {
    if (solid_of[leaf] == no_index) {
      leaves[kept++] = leaves[leaf];
    } else {
      const Vec3 size = BlockFrame(box, leaves[leaf]).cell_size();
      volumes[solid_of[leaf]] += size[0] * size[1] * size[2] * std::pow(leaf_width, box.dimension);
    }
  }
  if (kept == 0) {
    throw InputError(solids[solid_of[0]].place, "no fluid is left: the box lies wholly inside solids",
                     "a formula is negative inside its solid; check an STL's units and 'scale'");
  }
  leaves.resize(kept);
  return volumes;
}

void cut_own_leaves(const Communicator& communicator, BlockGrid& grid) {
  grid.cuts.resize(grid.part.leaves.size());
  if (grid.solids.empty()) return;
  work_on(grid.part.leaves, communicator, [&](Index leaf) {
    std::optional<LeafCut> cut = cut_leaf(grid.forest, leaf, grid.solids);
    if (grid.part.owns(leaf)) grid.cuts[grid.part.place_of_leaf[leaf] - grid.part.first_place] = std::move(cut);
  });
}

}  // namespace

BlockGrid make_block_grid(const Box& box, std::vector<NamedSolid> solids, const std::vector<Refinement>& refinements,
                          const Communicator& communicator, double max_cells) {
  require_whole_leaves(box);
  std::vector<Leaf> leaves = refined_leaves(box, solids, refinements, communicator, max_cells);
  const std::vector<Real> left_out = leave_out_solid(box, solids, communicator, leaves);
  require_at_most(max_cells, static_cast<double>(leaves.size()) * std::pow(leaf_width, box.dimension));

  Forest forest(box, std::move(leaves));
  ForestPart part = split_forest(forest, communicator.rank(), communicator.size());
  BlockGrid grid{.forest = std::move(forest),
                 .part = std::move(part),
                 .solids = std::move(solids),
                 .cuts = {},
                 .boundary_names = {},
                 .boundary_at = [](int side, const Vec3& /*centre*/) { return side; }};
  for (int side = 0; side < 2 * box.dimension; ++side) {
    grid.boundary_names.push_back(fmt::format("{}{}", "xyz"[axis_of(side)], is_upper(side) ? "max" : "min"));
  }
  for (const NamedSolid& solid : grid.solids) grid.boundary_names.push_back(solid.name);
  cut_own_leaves(communicator, grid);
  report_solids(grid, left_out, communicator);
  return grid;
}

}  // namespace eddyline
