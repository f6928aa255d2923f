#pragma once

#include <string>

#include "kernels/krylov/solver_settings.hpp"

namespace eddyline {

/// Honours the outermost solver and its stopping rule, and logs what takes the place of all else. `multigrid` is the
/// preconditioner that stands in for AmgX's. Throws `InputError`.
SolverSettings read_amgx_settings(const std::string& file, const std::string& text, PreconditionerType multigrid);

}  // namespace eddyline
