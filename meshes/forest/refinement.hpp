/// Which blocks of a box are split.
#pragma once

#include <span>
#include <vector>

#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// Throws `InputError` if there are more than the budget allows, or 2^31 a rank. `place` is that of the refinement to
/// blame, if any.
void require_at_most(const CellBudget& budget, double cells, const Communicator& communicator, const Place& place = {});

/// Collective. The leaves that fill the box, refined and balanced, with no regard to which lie inside solids. Each rank
/// gets about equally many, from all over the box.
std::vector<Leaf> refined_leaves(const Box& box, std::span<const NamedSolid> solids,
                                 std::span<const Refinement> refinements, const Communicator& communicator,
                                 const CellBudget& budget);

/// The same for the coarsest forest in which the `required` blocks, of any ranks, exist as leaves or are split.
std::vector<Leaf> leaves_around(const Box& box, const std::vector<Leaf>& required, const Communicator& communicator);

}  // namespace eddyline
