#pragma once

#include <memory>

#include "discretization/incompressible/operators.hpp"

namespace eddyline {

/// The arguments are those of `make_flow`.
std::unique_ptr<Operators> make_unstructured_operators(Device& device, const Communicator& communicator,
                                                       const Subdomain& subdomain, const FlowSettings& settings,
                                                       const std::vector<Vec3>& probes = {});

}  // namespace eddyline
