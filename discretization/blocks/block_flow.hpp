/// The flows on a block grid. The device and the grid must outlive what these make, and both are collective.
/// `settings` has a condition for each of the grid's boundaries, and that of a solid is closed.
#pragma once

#include <memory>

#include "core/device/device.hpp"
#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {

template <class T>
struct Discretization;

/// Of one phase.
template <class T = Real>
Discretization<T> discretize(Device& device, const Communicator& communicator, const BlockGrid& grid,
                             const FlowSettings& settings);

/// Its cells are those of the rank's leaves in turn. Each has a face for each side.
std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                const FlowSettings& settings);

}  // namespace eddyline
