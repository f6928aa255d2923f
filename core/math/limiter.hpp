/// Slope limiters without branches, for numbers and for packs.
#pragma once

#include <cmath>

#include "core/math/pack.hpp"

namespace eddyline {

/// The one that is nearest to zero if all have the same sign, and otherwise zero.
template <class Number>
HOST_DEVICE Number minmod(const Number& a, const Number& b) {
  return fmax(fmin(a, b), fmin(fmax(a, b), Number(0)));
}
/// Likewise. The third has the sign of the other two if those agree.
template <class Number>
HOST_DEVICE Number minmod(const Number& a, const Number& b, const Number& third) {
  if constexpr (std::is_floating_point_v<Number>) {  // A GPU has no maximum of doubles, but takes sizes for free.
    const Number least = fabs(a) < fabs(b) ? a : b;
    const Number nearest = fabs(third) < fabs(least) ? third : least;
    return if_positive(a * b, nearest, 0.0);
  } else {
    return fmax(fmin(third, fmax(fmin(a, b), Number(0))), fmin(fmax(a, b), Number(0)));
  }
}

/// The monotonised central one.
template <class Number>
HOST_DEVICE Number limited_slope(const Number& behind, const Number& ahead) {
  return 2.0 * minmod(behind, ahead, 0.25 * (behind + ahead));
}

}  // namespace eddyline
