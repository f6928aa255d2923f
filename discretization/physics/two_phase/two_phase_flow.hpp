/// The flow of a liquid and a gas on a block grid.
#pragma once

#include <memory>

#include "core/device/device.hpp"
#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline::blocks {

/// As `make_flow`, for settings that have phases. Gravity must have no part along a periodic axis.
std::unique_ptr<Flow> make_two_phase_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                          const FlowSettings& settings);

}  // namespace eddyline::blocks
