#pragma once

#include <memory>
#include <vector>

#include "discretization/flow/flow.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline::compressible {

/// Collective. The grid has one level and no solids. It and the device must outlive the flow.
std::unique_ptr<Flow> make_gas_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                    const FlowSettings& settings, const std::vector<Vec3>& probes);

}  // namespace eddyline::compressible
