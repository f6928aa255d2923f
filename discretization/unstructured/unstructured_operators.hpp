/// The discrete operators on an unstructured mesh, for drivers with equations of their own.
#pragma once

#include <memory>

#include "core/device/device.hpp"
#include "core/memory/array.hpp"
#include "discretization/operators/operators.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

/// Of `settings`, only the boundaries count. The device and the subdomain must outlive the operators. Collective.
std::unique_ptr<Operators<Real>> make_unstructured_operators(Device& device, const Communicator& communicator,
                                                             const Subdomain& subdomain, const FlowSettings& settings);

}  // namespace eddyline
