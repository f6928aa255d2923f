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
    if (stage.kept_rates != 0) kept = {stage.kept_rates, stage.rate_sum};
  }

  Stage stage;
  FieldTerm force;
  FieldTerm kept;
  Vec<Real, D> uniform_force{};

  /// Of all the vectors of cells that a stage reads and writes, u among them.
  Cost cost_per_row() const {
    int vectors = stage.start.x.data == stage.u.data ? 1 : 2;
    for (const FieldTerm& term :
         {force, kept, stage.start, stage.earlier_rates, stage.pressure, stage.pressure_change}) {
      if (term.x.data != nullptr) ++vectors;
    }
    if (stage.rate_sum.data != nullptr) ++vectors;
    return {.bytes = 1.0 * D * vectors * sizeof(Real), .flops = 2.0 * D * vectors};
  }

  template <class Row>
  HOST_DEVICE Vec<Lanes<Real, Row>, D> force_at(Row row) const {
    auto sum = load(force, row);
    UNROLL for (int i = 0; i < D; ++i) sum[i] += uniform_force[i];
    return sum;
  }

  /// The parts of the two updates that do not depend on R.
  template <class Number>
  struct Known {
    Vec<Number, D> next;
    Vec<Number, D> rate_sum;
  };

  template <class Row>
  HOST_DEVICE Known<Lanes<Real, Row>> known_at(Row row) const {
    const auto start = load(stage.start, row);
    const auto earlier = load(stage.earlier_rates, row);
    const auto pressure = load(stage.pressure, row);
    const auto change = load(stage.pressure_change, row);
    const auto sum = load(kept, row);
    return {stage.start.a * start + stage.earlier_rates.a * earlier + stage.pressure.a * pressure +
                stage.pressure_change.a * change,
            kept.a * sum};
  }

  template <class Row, class Number>
  HOST_DEVICE void finish(Row row, const Known<Number>& known, const Vec<Number, D>& rate) const {
    if (stage.rate_sum.data != nullptr)
      VectorView<Real, D>(stage.rate_sum).store(row, known.rate_sum + stage.added_rate * rate);
    VectorView<Real, D>(stage.next).store(row, known.next + stage.rate_weight * rate);
  }

  template <class Row>
  HOST_DEVICE static Vec<Lanes<Real, Row>, D> load(const FieldTerm& term, Row row) {
    Vec<Lanes<Real, Row>, D> x;
    UNROLL for (int i = 0; i < D; ++i) x[i] = term.x.data != nullptr ? term.x.component(i)[row] : Lanes<Real, Row>(0);
    return x;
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
