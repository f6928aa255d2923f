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
HOST_DEVICE WallLaw wall_law(Real reynolds) {
  constexpr Real kappa = 0.41;
  constexpr Real intercept = 5.2;
  constexpr int iterations = 5;
  WallLaw law;
  if (!(reynolds > 1e-3)) return law;
  const Real scale = exp(-kappa * intercept);
  Real u = fmin(sqrt(reynolds), intercept + log1p(reynolds) / kappa);
  for (int i = 0; i < iterations; ++i) {
    const Real k = kappa * u;
    const Real rest = expm1(k) - k - k * k / 2;
    const Real y = u + scale * (rest - k * k * k / 6);
    law.slope = y / (u + scale * k * rest);
    u *= pow(reynolds / (u * y), law.slope / (1 + law.slope));
  }
  law.friction = fmax(1.0, reynolds / (u * u));
  return law;
}

}  // namespace eddyline
