#pragma once

#include <optional>
#include <vector>

#include "discretization/input/functions.hpp"

namespace eddyline {

enum class TimeScheme {
  rk4,  ///< Classical Runge-Kutta with one pressure solve a step.
  rk3,  ///< Low-storage Runge-Kutta, projected at each of its three stages.
  ab2   ///< Adams-Bashforth.
};

struct SchemeSettings {
  TimeScheme scheme = TimeScheme::rk4;  ///< With one phase.
  std::optional<Real> cfl;              ///< The Courant number of the automatic step, in the place of the scheme's own.

  static std::vector<TableKeys> keys();
  static SchemeSettings read(const Tables& tables);
};

}  // namespace eddyline
