#pragma once

#include "core/types.hpp"

namespace eddyline {

struct Clock {
  long step = 0;
  Real time = 0;
  Real dt = 0;  ///< Of the step that led here.
};

struct TimeStep {
  Real dt = 0;
  Real end = 0;  ///< The time after the step. The caller rounds it, so that it lands on output times exactly.
  /// The step that would have been taken with no output time near. It sets the default Rhie-Chow time scale and the
  /// growth of the automatic step, so that one short step leaves no mark.
  Real nominal_dt = 0;
};

struct TimeSpan {
  Real from = 0;
  Real to = 0;
};

}  // namespace eddyline
