/// When a run steps, ends and writes. All times are simulated ones, in s.
#pragma once

#include <optional>

#include "core/types.hpp"

namespace eddyline {

struct TimeSettings {
  Real end = 0;
  std::optional<Real> step;       ///< Absent if the step is automatic.
  std::optional<long> max_steps;  ///< Counted from step 0, also after a restart.
};

struct OutputSettings {
  std::optional<Real> every;
  std::optional<Real> checkpoint_every;
  Real checkpoint_minutes = 15;
  bool fields = true;
  bool checkpoint = true;
  bool walls = false;
};

}  // namespace eddyline
