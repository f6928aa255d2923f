#include "meshes/forest/block_grid.hpp"

#include "meshes/forest/block_nodes.hpp"
#include "meshes/forest/refinement.hpp"

namespace eddyline {
namespace {

/// Returns the volume that is left out for each solid.
std::vector<Real> leave_out_solid(const Box& box, std::span<const NamedSolid> solids, const Communicator& communicator,
                                  std::vector<Leaf>& leaves) {
  std::vector<Real> volumes(solids.size());
  if (solids.empty()) return volumes;
  std::vector<Leaf> kept;
  work_on(leaves, communicator, [&](const Leaf& leaf) {
    const BlockFrame frame(box, leaf);
    const Index solid = solid_around(frame, solids);
    if (solid == no_index) return kept.push_back(leaf);
    const Vec3& size = frame.cell_size();
    volumes[solid] += size[0] * size[1] * size[2] * std::pow(leaf_width, box.dimension);
  });
  communicator.sum(volumes);
  if (!communicator.any(!kept.empty())) {
    throw InputError(solids[std::ranges::max_element(volumes) - volumes.begin()].place,
                     "no fluid is left: the box lies wholly inside solids",
                     "a formula is negative inside its solid; check an STL's units and 'scale'");
  }
  leaves = std::move(kept);
  return volumes;
}

std::vector<std::optional<LeafCut>> cut_own_leaves(const BlockGrid& grid, const Communicator& communicator) {
  if (grid.solids.empty()) return std::vector<std::optional<LeafCut>>(grid.part.leaves.size());
  std::vector<std::optional<LeafCut>> cuts;
  work_on(grid.own_leaves(), communicator,
          [&](const Leaf& leaf) { cuts.push_back(cut_leaf(grid.forest.box(), leaf, grid.solids)); });
  return cuts;
}

}  // namespace

BlockGrid make_block_grid(const Box& box, std::vector<NamedSolid> solids, const std::vector<Refinement>& refinements,
                          const Communicator& communicator, const CellBudget& budget) {
  require_whole_leaves(box);
  std::vector<Leaf> leaves = refined_leaves(box, solids, refinements, communicator, budget);
  const std::vector<Real> left_out = leave_out_solid(box, solids, communicator, leaves);
  const double cells = communicator.sum(static_cast<double>(leaves.size())) * std::pow(leaf_width, box.dimension);
  require_at_most(budget, cells, communicator);

  BlockGrid grid{share_out(box, std::move(leaves), communicator), std::move(solids)};
  grid.boundary_at = [](int side, const Vec3& /*centre*/) { return side; };
  for (int side = 0; side < 2 * box.dimension; ++side) {
    grid.boundary_names.push_back(fmt::format("{}{}", "xyz"[axis_of(side)], is_upper(side) ? "max" : "min"));
  }
  for (const NamedSolid& solid : grid.solids) grid.boundary_names.push_back(solid.name);
  grid.cuts = cut_own_leaves(grid, communicator);
  report_solids(grid, left_out, communicator);
  return grid;
}

BlockGrid with_leaves(const BlockGrid& grid, std::vector<Leaf> leaves, const Communicator& communicator) {
  const Box& box = grid.forest.box();
  leave_out_solid(box, grid.solids, communicator, leaves);
  BlockGrid other{
      share_out(box, std::move(leaves), communicator), grid.solids, {}, grid.boundary_names, grid.boundary_at};
  other.cuts = cut_own_leaves(other, communicator);
  return other;
}

}  // namespace eddyline
