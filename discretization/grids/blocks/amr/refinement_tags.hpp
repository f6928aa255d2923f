/// Which blocks a flow wants to exist. Each rank speaks for its own leaves.
#pragma once

#include <cstdint>
#include <vector>

#include "core/device/device.hpp"
#include "core/memory/view.hpp"
#include "discretization/grids/blocks/fractions.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline::blocks {

/// A grid is rebuilt when it lacks a block that is needed, and is then given those that are wanted. These reach
/// further, so that it lasts for a while.
struct RefinementTags {
  bool lacks_needed = false;
  std::vector<Leaf> wanted;
};

/// Blocks of `level` around the cells that are marked, with a bit each.
void tag_interface(const ForestShare& share, const std::vector<std::uint8_t>& marks, int level, RefinementTags& tags);

/// The same around the places where a function is zero, but one level at a time, since coarse cells cannot tell well.
void tag_surface(const ForestShare& share, const SignedFunction& function, int level, RefinementTags& tags);

/// One level more, up to `level`, where the vorticity times the cell's size is above `threshold`, and one less where it
/// is below a third of that.
void tag_vorticity(Device& device, const ForestShare& share, const Vec<View<const Real>, 3>& velocity, Real threshold,
                   int level, RefinementTags& tags);

}  // namespace eddyline::blocks
