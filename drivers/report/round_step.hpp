#pragma once

#include <cmath>

#include "core/types.hpp"

namespace eddyline::report {

/// The least of 1, 2 and 5 times a power of ten that is not below a positive `length`.
inline Real round_step(Real length) {
  const Real power = std::pow(10, std::floor(std::log10(length)));
  for (const Real factor : {1, 2, 5}) {
    if (factor * power >= length) return factor * power;
  }
  return 10 * power;
}

}  // namespace eddyline::report
