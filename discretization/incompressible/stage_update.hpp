/// The part of a momentum kernel that is the same on every grid.
#pragma once

#include "discretization/incompressible/body_force.hpp"
#include "discretization/incompressible/operators.hpp"

namespace eddyline {

/// The body force, and the updates of a `Stage`.
template <int D>
struct StageUpdate {
  StageUpdate(const Stage& given, const BodyForce& body_force) : stage(given), force{1, body_force.field()} {
    for (int axis = 0; axis < D; ++axis) uniform_force[axis] = body_force.uniform()[axis];
  }

  Stage stage;
  FieldTerm force;
  Vec<Real, D> uniform_force{};

  /// Of all the vectors of cells that a stage reads and writes, u among them.
  Cost cost_per_row() const {
    int vectors = stage.start.x.data == stage.u.data ? 1 : 2;
    for (const FieldTerm& term : {force, stage.start, stage.earlier_rates, stage.pressure, stage.pressure_change}) {
      if (term.x.data != nullptr) ++vectors;
    }
    if (stage.rate_sum.data != nullptr) vectors += stage.kept_rates == 0 ? 1 : 2;
    return {.bytes = 1.0 * D * vectors * sizeof(Real), .flops = 2.0 * D * vectors};
  }

  template <class Row>
  HOST_DEVICE Vec<Lanes<Real, Row>, D> force_at(Row row) const {
    Vec<Lanes<Real, Row>, D> sum{};
    UNROLL for (int i = 0; i < D; ++i) sum[i] = uniform_force[i];
    add(force, row, sum);
    return sum;
  }

  template <class Row>
  HOST_DEVICE void finish(Row row, const Vec<Lanes<Real, Row>, D>& rate) const {
    auto next = stage.rate_weight * rate;
    add(stage.start, row, next);
    add(stage.earlier_rates, row, next);
    add(stage.pressure, row, next);
    add(stage.pressure_change, row, next);
    if (stage.rate_sum.data != nullptr) {
      auto sum = stage.added_rate * rate;
      if (stage.kept_rates != 0) add({stage.kept_rates, stage.rate_sum}, row, sum);
      VectorView<Real, D>(stage.rate_sum).store(row, sum);
    }
    VectorView<Real, D>(stage.next).store(row, next);
  }

  template <class Row>
  HOST_DEVICE static void add(const FieldTerm& term, Row row, Vec<Lanes<Real, Row>, D>& sum) {
    if (term.x.data != nullptr) sum += term.a * VectorView<const Real, D>(term.x)[row];
  }
};

/// Calls `action` with the kind of a stage's flux as a constant.
template <class Action>
void with_flux_kind(const Stage& stage, const Action& action) {
  switch (stage.flux_kind) {
    case StageFlux::given: return action(std::integral_constant<StageFlux, StageFlux::given>());
    case StageFlux::leading: return action(std::integral_constant<StageFlux, StageFlux::leading>());
    case StageFlux::following: return action(std::integral_constant<StageFlux, StageFlux::following>());
  }
}

/// Adds a cell's Gershgorin bounds to the totals of `FastestRates`, and to `rates` if that is given.
template <class Row, class Sums>
HOST_DEVICE void note_rates(Row row, const Lanes<Real, Row>& convection, const Lanes<Real, Row>& diffusion,
                            const RateWeights& weights, const FieldView<Real>& rates, Sums& totals) {
  totals.raise(0, weights.convection * convection + weights.diffusion * diffusion);
  totals.raise(1, convection);
  if (rates.data == nullptr) return;
  rates.component(0).store(row, weights.convection * convection);
  rates.component(1).store(row, weights.diffusion * diffusion);
}

}  // namespace eddyline
