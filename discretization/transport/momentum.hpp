/// R, the acceleration by all but the pressure. Every call is collective, and sums and maxima are this rank's.
#pragma once

#include <memory>

#include "discretization/boundaries/wall_model.hpp"
#include "discretization/fields/flow_fields.hpp"
#include "discretization/fields/selection.hpp"
#include "discretization/operators/stage.hpp"
#include "discretization/transport/scalar_stage.hpp"
#include "discretization/transport/transport_settings.hpp"

namespace eddyline {

template <class T>
class Momentum {
 public:
  virtual ~Momentum() = default;

  /// Finds the eddy viscosity, and the viscous terms that R takes as constant until the next call.
  virtual void update_viscosity(FieldView<T> u) = 0;
  virtual void evaluate(const Stage<T>& stage) = 0;

  // These take the velocity that `update_viscosity` was last called with.

  /// If `rates` is given, it receives the weighted convective and diffusive rate of each cell.
  virtual SpectralRadii spectral_radii(FieldView<T> u, View<const T> f, RateWeights weights, FieldView<T> rates) = 0;
  virtual Vec3 force_on(Index boundary, FieldView<const T> u, View<const T> p) = 0;

  /// Appends the eddy viscosity and Q.
  virtual void add_outputs(FieldView<T> u, const Selection& selection, FlowFields& fields) = 0;
};

/// Rates of change of the kinetic energy: three losses and a gain.
struct EnergyRates {
  Real viscous = 0;
  Real subgrid = 0;
  Real numerical = 0;
  Real input = 0;
};

template <class T>
struct EnergyFields {
  FieldView<T> u;
  FieldView<T> earlier;  ///< The velocity before the step. It becomes u.
  T earlier_share;       ///< In the velocity that pressure and forces work on.
  FieldView<const T> grad_p;
  Acceleration<T> force;
  FieldView<const T> balanced_force;  ///< May be left out.
  View<const T> drag;                 ///< Likewise.
  View<const T> f;
  View<const T> upwind;  ///< The share of upwind differences in the last step, likewise.
};

/// What a fluid of one density has besides.
template <class T>
class OnePhaseMomentum : public Momentum<T> {
 public:
  /// Takes the place of `update_viscosity`, and of `spectral_radii`, and also finds the filter and the upwinding. What
  /// stays fixed through the next step comes from `lagged`, which may be u. The filter's rate is at most `fastest`.
  virtual SpectralRadii update_terms(FieldView<T> u, FieldView<T> lagged, View<const T> f, Real fastest,
                                     RateWeights weights) = 0;

  // After that, a step begins with one of these two, which add the filter.

  /// For `evaluate`.
  virtual void complete_terms(View<const T> f) = 0;
  /// For `take_stage`. They then also have b - Gc (pressure), where b may be left out.
  virtual void hold_terms(View<const T> f, const PressureTerm<T>& pressure, FieldView<const T> balanced) = 0;
  virtual void take_stage(StagePlace place, const RungeKuttaStage<T>& stage) = 0;
  /// A vector of cells with ghosts that is free from then on until the next `update_terms`.
  virtual FieldView<T> spare_field() = 0;

  /// After an `evaluate` with the same flux.
  virtual ImplicitSums multiply(const ImplicitProduct<T>& product) = 0;
  /// Integrals over the cells, after `update_terms`. The numerical one includes all the work against Gc p.
  virtual EnergyRates energy_rates(const EnergyFields<T>& fields) = 0;

  /// On each of the boundaries' faces, beyond its viscous link. May be left out.
  virtual FieldView<const Real> added_wall_forces() const = 0;
  virtual bool has_subgrid_model() const = 0;
  virtual const WallModel<T>& wall_model() const = 0;

  /// With the same eddy viscosity. They must not outlive the momentum.
  virtual std::unique_ptr<ScalarTerms<T>> make_scalar_terms(const ScalarSettings& settings) = 0;
};

}  // namespace eddyline
