#pragma once

#include <optional>
#include <vector>

#include "discretization/input/functions.hpp"

namespace eddyline {

enum class TimeScheme {
  automatic,  ///< The next two, each where it is faster.
  implicit,   ///< The linearly implicit midpoint rule.
  rk4,        ///< Classical Runge-Kutta with one pressure solve a step.
  rk3,        ///< Low-storage Runge-Kutta, projected at each of its three stages.
  ab2         ///< Adams-Bashforth.
};

struct SchemeSettings {
  TimeScheme scheme = TimeScheme::automatic;  ///< With one phase.
  std::optional<Real> cfl;  ///< The Courant number of the automatic step, in the place of the scheme's own.
  Real percentile = 97;     ///< Of the cells that an implicit step keeps within that Courant number.

  static std::vector<TableKeys> keys();
  static SchemeSettings read(const Tables& tables);
};

}  // namespace eddyline
