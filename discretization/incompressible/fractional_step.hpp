/// The symmetry-preserving fractional step, on any grid that has `Operators`.
#pragma once

#include <memory>

#include "discretization/incompressible/integrator.hpp"

namespace eddyline {

/// Without an integrator it takes the scheme of the settings.
std::unique_ptr<Flow> make_fractional_step(Device& device, const Communicator& communicator,
                                           std::unique_ptr<Operators> operators, const FlowSettings& settings,
                                           std::unique_ptr<Integrator> integrator = nullptr);

}  // namespace eddyline
