/// The incompressible flow on an unstructured mesh. The device and the subdomain must outlive what these make, and both
/// are collective.
#pragma once

#include <memory>

#include "core/device/device.hpp"
#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

template <class T>
struct Discretization;

template <class T = Real>
Discretization<T> discretize(Device& device, const Communicator& communicator, const Subdomain& subdomain,
                             const FlowSettings& settings);

std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const Subdomain& subdomain,
                                const FlowSettings& settings);

}  // namespace eddyline
