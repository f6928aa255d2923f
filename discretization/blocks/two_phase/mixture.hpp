#pragma once

#include "core/math/pack.hpp"
#include "discretization/flow/flow_settings.hpp"

namespace eddyline::blocks {

/// The two phases, with all that has a mass in its unit over the liquid's density. A cell without fluid has a negative
/// fraction, and counts as gas.
struct Mixture {
  explicit Mixture(const TwoPhaseSettings& phases)
      : gas_density(phases.gas.density / phases.liquid.density),
        liquid_viscosity(phases.liquid.viscosity),
        gas_viscosity(gas_density * phases.gas.viscosity),
        surface_tension(phases.surface_tension / phases.liquid.density) {}

  Real gas_density;
  Real liquid_viscosity;  ///< Dynamic.
  Real gas_viscosity;
  Real surface_tension;

  template <class Number>
  HOST_DEVICE Number density(const Number& fraction) const {
    return gas_density + (1 - gas_density) * fmax(fraction, Number(0));
  }
  template <class Number>
  HOST_DEVICE Number viscosity(const Number& fraction) const {
    return gas_viscosity + (liquid_viscosity - gas_viscosity) * fmax(fraction, Number(0));
  }
};

/// x > 0 ? a : b, for packs too.
HOST_DEVICE Real if_positive(Real x, Real a, Real b) { return x > 0 ? a : b; }
template <int W>
HOST_INLINE Pack<Real, W> if_positive(const Pack<Real, W>& x, const Pack<Real, W>& a, const Pack<Real, W>& b) {
  return Pack<Real, W>::of(x.lanes > 0 ? a.lanes : b.lanes);
}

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

}  // namespace eddyline::blocks
