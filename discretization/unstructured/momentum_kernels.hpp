/// Convection and viscosity.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/incompressible/stage_update.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

/// The viscous terms that stay fixed through a step. With nu_t and g = grad u as means of the face's two cells:
///
///     conductance = (nu + nu_t) a,   source = sum [(nu + nu_t) g (S - a d) + nu_t g^T S] / V
template <int D>
struct ViscousTerms {
  static constexpr std::string_view name = "viscous_terms";
  static constexpr Family family = Family::spmv;
  PatternView pattern;
  VectorView<const Real, D> S;
  View<const Real> a;
  VectorView<const float, D> non_orthogonal;  ///< Left out on a regular mesh.
  View<const Real> inverse_volume;
  Real viscosity;
  TensorView<const Real, D> gradient;
  View<const Real> eddy_viscosity;  ///< Left out without a model. Then the conductance never changes.
  View<Real> conductance;
  VectorView<Real, D> source;

  Cost cost_per_row() const {
    const double per_slot = (non_orthogonal ? D * sizeof(float) : 0) + (eddy_viscosity ? (D + 2) * sizeof(Real) : 0);
    return {.bytes = pattern.bytes(per_slot) + (D * D + D + (eddy_viscosity ? 2 : 1)) * sizeof(Real),
            .flops = pattern.entries_per_row * D * (D + 2 * (D + 1) * (non_orthogonal && eddy_viscosity ? 2 : 1))};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto own_gradient = gradient[row];
    const Number own_viscosity = eddy_viscosity ? eddy_viscosity[row] : Number(0);
    Vec<Number, D> sum{};
    for (const auto slot : pattern.slots_of(row)) {
      const auto twice_g = own_gradient + gradient[slot.column];
      const Number nu_t = eddy_viscosity ? 0.5 * (own_viscosity + eddy_viscosity[slot.column]) : Number(0);
      if (non_orthogonal) sum += (viscosity + nu_t) * dot(twice_g, as<Real>(non_orthogonal[slot.at]));
      if (!eddy_viscosity) continue;
      sum += nu_t * dot(transpose(twice_g), S[slot.at]);
      conductance.store(slot.at, (viscosity + nu_t) * a[slot.at]);
    }
    source.store(row, (0.5 * inverse_volume[row]) * sum);
  }
};

/// A `Stage`, with
///
///     R = (sum [conductance (u_N - u_P) - f (u_P + u_N) / 2] + kappa (M f) u_P) / V + source + force
template <int D, StageFlux Flux>
struct Momentum {
  static constexpr std::string_view name = "momentum";
  static constexpr Family family = Family::spmv;
  PatternView pattern;
  VectorView<const Real, D> S;
  View<const Real> conductance;
  View<const Real> inverse_volume;
  VectorView<const Real, D> source;  ///< May be left out.
  StageUpdate<D> update;

  Cost cost_per_row() const {
    constexpr int per_slot = Flux == StageFlux::given ? 2 : Flux == StageFlux::leading ? D + 3 : D + 2;
    const Cost vectors = update.cost_per_row();
    return {.bytes = pattern.bytes(per_slot * sizeof(Real)) + vectors.bytes + (source ? D + 1 : 1) * sizeof(Real),
            .flops = pattern.entries_per_row * (8 * D + 2) + vectors.flops};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    auto rate = inverse_volume[row] * transport(row);
    if (source) rate += source[row];
    rate += update.force_at(row);
    update.finish(row, update.known_at(row), rate);
  }

  template <class Row>
  HOST_DEVICE Vec<Lanes<Real, Row>, D> transport(Row row) const {
    using Number = Lanes<Real, Row>;
    const Stage& stage = update.stage;
    const VectorView<const Real, D> u(stage.u);
    const auto own = u[row];
    Vec<Number, D> sum{};
    Number outflow = 0;
    for (const auto slot : pattern.slots_of(row)) {
      const auto other = u[slot.column];
      const Number viscous = conductance[slot.at];
      Number f = Flux == StageFlux::following ? stage.excess[slot.at] : stage.flux[slot.at];
      if constexpr (Flux != StageFlux::given) {
        const Number mean_flux = 0.5 * dot(S[slot.at], own + other);
        if constexpr (Flux == StageFlux::leading) stage.excess.store(slot.at, f - mean_flux);
        if constexpr (Flux == StageFlux::following) f += mean_flux;
      }
      sum += (viscous - 0.5 * f) * (other - own);
      outflow += f;
    }
    return sum + ((stage.kappa - 1) * outflow) * own;
  }
};

/// The Gershgorin bounds of convection, sum |f| / 2V, and of diffusion, 2 sum conductance / V.
///
/// In sheared cells a rough velocity also changes the fluxes that carry it, faster than they carry it. So on an
/// irregular mesh the bound of convection is at least sum |S . (u_N - u_P)| / V, which is small where u is smooth.
template <int D>
struct StabilityRates {
  static constexpr std::string_view name = "stability_rates";
  static constexpr Family family = Family::dot;
  using Result = Totals<0, 2>;
  PatternView pattern;
  VectorView<const Real, D> S;  ///< Left out on a regular mesh.
  VectorView<const Real, D> u;
  View<const Real> f;
  View<const Real> conductance;
  View<const Real> inverse_volume;
  RateWeights weights;
  FieldView<Real> rates;  ///< May be left out.

  Cost cost_per_row() const {
    const double roughness = S ? pattern.bytes(D * sizeof(Real)) + D * sizeof(Real) : 0;
    return {.bytes = (2 * pattern.entries_per_row + 1) * sizeof(Real) + roughness,
            .flops = (S ? 4.0 + 3 * D : 3.0) * pattern.entries_per_row + 5};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    const auto own = S ? u[row] : Vec<Number, D>{};
    Number convection = 0;
    Number roughness = 0;
    Number diffusion = 0;
    for (const auto slot : pattern.slots_of(row)) {
      convection += fabs(f[slot.at]);
      diffusion += conductance[slot.at];
      if (S) roughness += fabs(dot(S[slot.at], u[slot.column] - own));
    }
    convection = fmax(0.5 * convection, roughness) * inverse_volume[row];
    diffusion *= 2.0 * inverse_volume[row];
    note_rates(row, convection, diffusion, weights, rates, totals);
  }
};

}  // namespace eddyline
