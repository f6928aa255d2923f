/// The flow of one incompressible fluid, on any grid.
#pragma once

#include <memory>

#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "discretization/time/equations.hpp"

namespace eddyline {

/// The discretization's momentum must be a `OnePhaseMomentum`.
template <class T>
std::unique_ptr<Flow> make_incompressible_flow(Discretization<T> discretization, const FlowSettings& settings);

}  // namespace eddyline
