/// Moves a flow's cells from one forest to another over the same box.
#pragma once

#include "discretization/fields/snapshot.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline::blocks {

/// A merged cell takes the mean of its parts, and for the velocity the mean by mass. A split one shares out its liquid
/// by a plane, and all else by a limited linear profile. So mass and momentum are kept. Arrays that belong to one grid
/// are dropped. `gas_density` is over the liquid's. Collective.
void remap(const ForestShare& from, const ForestShare& to, Real gas_density, const Communicator& communicator,
           Snapshot& snapshot);

}  // namespace eddyline::blocks
