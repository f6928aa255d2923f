/// Numbers for each of a rank's cells, on the host. Every call is collective.
#pragma once

#include <string_view>
#include <vector>

#include "discretization/fields/cells.hpp"
#include "discretization/input/functions.hpp"

namespace eddyline {

/// Zero in solids, and if the function is empty. Throws `InputError`, which names it as `what`, if it is not finite.
std::vector<Real> values_on_cells(const Cells& cells, const ScalarFunction& function, std::string_view what);

/// Each cell's share of the fluid on all ranks.
std::vector<Real> fluid_weights(const Cells& cells);

}  // namespace eddyline
