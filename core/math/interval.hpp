#pragma once

#include <cmath>

#include "core/types.hpp"

namespace eddyline {

/// Bounds on the values of a function. Both are NaN if it may have one that is not finite.
struct Interval {
  Real lower = NAN;
  Real upper = NAN;

  bool is_known() const { return !std::isnan(lower); }
};

}  // namespace eddyline
