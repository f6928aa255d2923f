#pragma once

#include "core/types.hpp"

namespace eddyline {

/// The function that has `values[i]` at each whole number i from 0 to `pieces`. The place lies in that range.
HOST_DEVICE Real piecewise_linear(const Real* values, Index pieces, Real place) {
  const auto i = static_cast<Index>(place);
  return i < pieces ? values[i] + (place - i) * (values[i + 1] - values[i]) : values[pieces];
}

}  // namespace eddyline
