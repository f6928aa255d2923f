#pragma once

#include <eddyline/solver.hpp>

#include "core/error.hpp"

namespace eddyline {

/// Runs calls of the solver library, and turns its errors into those that decide the program's exit status.
template <class Action>
auto with_library_errors(const Action& action) {
  try {
    return action();
  } catch (const SolverError& error) {
    if (error.status() == EDDYLINE_BAD_INPUT) throw InputError({}, error.what());
    throw ComputationError(error.what());
  }
}

}  // namespace eddyline
