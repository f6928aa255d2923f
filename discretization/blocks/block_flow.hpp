/// The incompressible flow on a block grid.
#pragma once

#include <memory>
#include <vector>

#include "discretization/incompressible/operators.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// The device and the grid must outlive the operators. `settings` has a condition for each of the grid's boundaries,
/// and that of a solid is a wall or slip. Throws `InputError` if a probe is outside the fluid.
std::unique_ptr<Operators> make_block_operators(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                                const FlowSettings& settings, const std::vector<Vec3>& probes = {});

/// Its cells are those of the rank's leaves in turn. Each has a face for each side.
std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                const FlowSettings& settings, const std::vector<Vec3>& probes = {});

}  // namespace eddyline
