/// Spalding's law of the wall (J. Appl. Mech. 28, 1961), with kappa = 0.41 and B = 5.2:
///
///     y+ = u+ + exp(-kappa B) (exp(k) - 1 - k - k^2 / 2 - k^3 / 6),   k = kappa u+
#pragma once

#include <cmath>

#include "core/types.hpp"

namespace eddyline {

/// Both are one in the viscous sublayer.
struct WallLaw {
  Real friction = 1;  ///< The wall's shear over nu u / y, which is y+ / u+.
  Real slope = 1;     ///< du/dy over u / y.
};

/// For u y / nu. Newton's method on the logarithms falls steadily from an upper bound of u+.
template <class T>
HOST_DEVICE WallLaw wall_law(T reynolds) {
  constexpr T kappa = 0.41;
  constexpr T intercept = 5.2;
  constexpr int iterations = std::is_same_v<T, float> ? 4 : 5;
  if (!(reynolds > T(1e-3))) return {};
  const T scale = std::exp(-kappa * intercept);
  T u = std::fmin(std::sqrt(reynolds), intercept + std::log1p(reynolds) / kappa);
  T slope = 1;
  for (int i = 0; i < iterations; ++i) {
    const T k = kappa * u;
    const T rest = std::expm1(k) - k - k * k / 2;
    const T y = u + scale * (rest - k * k * k / 6);
    slope = y / (u + scale * k * rest);
    u *= std::pow(reynolds / (u * y), slope / (1 + slope));
  }
  return {std::fmax(T(1), reynolds / (u * u)), slope};
}

}  // namespace eddyline
