/// Moves a flow's cells from one forest to another over the same box.
#pragma once

#include "discretization/flow/flow_settings.hpp"
#include "discretization/flow/snapshot.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline::blocks {

/// A merged cell takes the mean of its parts, and for the velocity the mean by mass. A split one shares out its liquid
/// by a plane, and all else by a limited linear profile. So mass and momentum are kept. Collective.
void carry_over(const ForestShare& from, const ForestShare& to, const std::optional<TwoPhaseSettings>& phases,
                const Communicator& communicator, Snapshot& snapshot);

}  // namespace eddyline::blocks
