#pragma once

#include "core/types.hpp"

namespace eddyline {

/// How much a step has changed the fields, beside the sizes that set their round-off. Each is a root mean square over
/// the cells of all ranks. Those of a scalar are zero without one.
struct StepChange {
  Real speed = 0;
  Real velocity_change = 0;
  Real pressure_push = 0;  ///< dt p / h for a cell of the mean size h, in m/s. Its round-off enters the velocity.
  Real scalar = 0;
  Real scalar_change = 0;
};

}  // namespace eddyline
