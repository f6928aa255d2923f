/// Which blocks a flow wants to exist, on the host. Each rank speaks for its own leaves.
#pragma once

#include <cstdint>
#include <vector>

#include "discretization/grids/blocks/fractions.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline::blocks {

/// A grid is rebuilt when it lacks a block that is needed, and is then given those that are wanted. These reach
/// further, so that it lasts for a while.
struct RefinementTags {
  std::vector<Leaf> needed;
  std::vector<Leaf> wanted;
};

/// Blocks of `level` around the cells that are marked, with a bit each.
void tag_interface(const ForestShare& share, const std::vector<std::uint8_t>& marks, int level, RefinementTags& tags);

/// The same around the places where a function is zero, but one level at a time, since coarse cells cannot tell well.
void tag_surface(const ForestShare& share, const SignedFunction& function, int level, RefinementTags& tags);

/// One level more, up to `level`, where the vorticity times the cell's size is above `threshold`, and one less where it
/// is below a third of that. `velocity` has a list for each axis.
void tag_vorticity(const ForestShare& share, const std::vector<std::vector<Real>>& velocity, Real threshold, int level,
                   RefinementTags& tags);

/// Whether the forest has those blocks, or finer ones. They must lie at this rank's leaves or next to them.
bool has_blocks(const Forest& forest, const std::vector<Leaf>& blocks);

}  // namespace eddyline::blocks
