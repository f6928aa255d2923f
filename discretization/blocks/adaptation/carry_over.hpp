/// Moves a flow's cells from one forest to another over the same box.
#pragma once

#include "discretization/incompressible/flow_settings.hpp"
#include "discretization/incompressible/snapshot.hpp"
#include "meshes/blocks/forest_part.hpp"

namespace eddyline::blocks {

/// A merged cell takes the mean of its parts, and for the velocity the mean by mass. A split one gives its parts its
/// fraction of liquid, and of all else a limited linear profile. So mass and momentum are kept. The faces are dropped.
/// Collective.
void carry_over(const ForestShare& from, const ForestShare& to, const std::optional<TwoPhaseSettings>& phases,
                const Communicator& communicator, Snapshot& snapshot);

}  // namespace eddyline::blocks
