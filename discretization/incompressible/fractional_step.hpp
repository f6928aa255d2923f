/// The symmetry-preserving fractional step, on any grid that has `Operators`.
#pragma once

#include <memory>

#include "discretization/incompressible/operators.hpp"

namespace eddyline {

std::unique_ptr<Flow> make_fractional_step(Device& device, const Communicator& communicator,
                                           std::unique_ptr<Operators> operators, const FlowSettings& settings);

}  // namespace eddyline
