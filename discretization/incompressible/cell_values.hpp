/// Functions of position, evaluated on the host for a rank's cells. Every call is collective.
#pragma once

#include <string_view>
#include <vector>

#include "core/memory/array.hpp"
#include "discretization/incompressible/operators.hpp"

namespace eddyline {

/// Zero in solids, and if the function is empty. Throws `InputError`, which names it as `what`, if it is not finite.
std::vector<Real> values_on_cells(const Operators& operators, const Communicator& communicator,
                                  const ScalarFunction& function, std::string_view what);

/// With its perturbation. It throws likewise.
std::vector<Vec3> initial_velocities(const Operators& operators, const Communicator& communicator,
                                     const FlowSettings& settings);

/// Each cell's share of the fluid on all ranks.
std::vector<Real> fluid_weights(const Operators& operators);

}  // namespace eddyline
