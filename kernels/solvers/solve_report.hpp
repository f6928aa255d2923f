#pragma once

#include <string>

#include "core/types.hpp"

namespace eddyline {

struct [[nodiscard]] SolveReport {
  int iterations = 0;
  Real residual = 0;         ///< Recomputed from the solution, in the system's norm.
  Real incompatibility = 0;  ///< The largest sum of b over a singular region.
  std::string failure;       ///< Why the target was missed; empty if it was met.
  Real initial_residual = 0;

  bool converged() const { return failure.empty(); }
};

}  // namespace eddyline
