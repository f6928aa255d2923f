#pragma once

#include <memory>

#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline::compressible {

/// Collective. The grid has one level and no solids. It and the device must outlive the flow.
std::unique_ptr<Flow> make_gas_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                    const FlowSettings& settings);

}  // namespace eddyline::compressible
