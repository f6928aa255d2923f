/// Sines and cosines of several angles at once, in a form that the compiler turns into vector instructions.
#pragma once

#include <cmath>

#include "core/types.hpp"

namespace eddyline {
namespace detail {

/// Rounds to the nearest whole number, below 2^51.
HOST_DEVICE Real rounded(Real x) { return (x + 0x1.8p52) - 0x1.8p52; }

/// 1 / First! - s / (First + 2)! + ..., up to the term of Last!
template <int First, int Last>
HOST_DEVICE Real taylor_series(Real s) {
  constexpr Real coefficient = [] {
    Real factorial = 1;
    for (int n = 2; n <= First; ++n) factorial *= n;
    return 1 / factorial;
  }();
  if constexpr (First == Last) {
    return coefficient;
  } else {
    return coefficient - s * taylor_series<First + 2, Last>(s);
  }
}

/// Up to here, the products with the first two parts of pi / 2 below are exact (Cody and Waite, 1980).
constexpr Real largest_reduced_angle = 1e6;

/// sin(x + quarters pi / 2), within two units in the last place.
HOST_DEVICE Real reduced_sine(Real x, Real quarters) {
  const Real k = rounded(x * 0x1.45f306dc9c883p-1);
  const Real r = x - k * 0x1.921fb544p0 - k * 0x1.0b4611a6p-34 - k * 0x1.3198a2e037073p-69;
  const Real s = r * r;
  const Real quadrant = k + quarters - 4 * rounded((k + quarters - 0.5) / 4);  // From -1 to 2.
  const Real size = std::fabs(quadrant);
  // One weight is zero, and the other is 1 or -1. A choice between the two would not be vectorized.
  return (1 - size) * (r - r * s * taylor_series<3, 17>(s)) + quadrant * (2 - size) * taylor_series<0, 16>(s);
}

}  // namespace detail

enum class Wave { sine, cosine };

/// `values` may be `angles`.
template <Wave Kind, int Lanes>
HOST_DEVICE void wave_of(const Real (&angles)[Lanes], Real (&values)[Lanes]) {
  if constexpr (Lanes > 1) {
    Real reduced[Lanes];
    Offset large = 0;
    for (int i = 0; i < Lanes; ++i) large += std::fabs(angles[i]) > detail::largest_reduced_angle ? 1 : 0;
    for (int i = 0; i < Lanes; ++i) reduced[i] = detail::reduced_sine(angles[i], Kind == Wave::sine ? 0 : 1);
    if (large == 0) {
      for (int i = 0; i < Lanes; ++i) values[i] = reduced[i];
      return;
    }
  }
  for (int i = 0; i < Lanes; ++i) values[i] = Kind == Wave::sine ? std::sin(angles[i]) : std::cos(angles[i]);
}

}  // namespace eddyline
