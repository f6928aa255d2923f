#pragma once

#include "core/math/pack.hpp"
#include "discretization/physics/two_phase/phase_settings.hpp"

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

}  // namespace eddyline::blocks
