/// Slope limiters without branches, for numbers and for packs.
#pragma once

#include <cmath>

#include "core/math/pack.hpp"

namespace eddyline {

/// The nearest to x between the two bounds, for packs too.
template <class Number>
HOST_DEVICE Number between(const Number& x, const Number& lowest, const Number& highest) {
  return -fmax(-fmax(x, lowest), -highest);
}

/// The monotonised central one.
template <class Number>
HOST_DEVICE Number limited_slope(const Number& behind, const Number& ahead) {
  const Number zero = 0;
  return between(0.5 * (behind + ahead), -2.0 * fmax(zero, -fmax(behind, ahead)),
                 2.0 * fmax(zero, -fmax(-behind, -ahead)));
}

}  // namespace eddyline
