/// Chooses the length of each step of one phase, and the scheme that takes it. Every call is collective.
///
/// With `TimeScheme::automatic` the length decides: Runge-Kutta 4 takes a step that is within its stability limit, and
/// the implicit scheme any other.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "discretization/time/implicit_scheme.hpp"
#include "discretization/time/integrator.hpp"
#include "discretization/time/rate_distribution.hpp"

namespace eddyline {

template <class T>
class TimeStepper final : public Stateful {
 public:
  /// `upwind` is the largest share of upwind differences in the explicit terms.
  TimeStepper(const SchemeSettings& settings, Real upwind, std::optional<Real> damping_time, Equations<T>& equations,
              OnePhaseMomentum<T>& momentum, Projection<T>& projection);

  /// Those of the explicit scheme, which the `radii` below must have.
  RateWeights weights() const { return weights_; }
  /// That which resolves the flow.
  Real courant_number() const { return courant_; }
  Field<T>& spare_velocity() { return explicit_->spare_velocity(); }
  /// The velocity from which the next step takes the terms that stay fixed through it.
  FieldView<T> lagged_velocity() { return was_implicit_ ? implicit_->midpoint_velocity() : equations_.state.u.view(); }
  /// The largest rate of decay at which such a term is stable, if the next step is like the last.
  Real fastest_lagged_rate() const;
  /// Of the last step. Left out if that was explicit.
  View<const T> upwind() const { return was_implicit_ ? implicit_->upwind() : View<const T>{}; }
  bool was_implicit() const { return was_implicit_; }

  bool may_be_implicit() const {
    return settings_.scheme == TimeScheme::automatic || settings_.scheme == TimeScheme::implicit;
  }
  /// The step that resolves the flow in the bulk of the cells.
  Real bulk_step(const SpectralRadii& radii);
  /// The one that reaches the end sooner, of that and the explicit limit. No step can be longer than `limit`.
  Real longest_step(const SpectralRadii& radii, Real limit);
  /// The scheme that a step would take, and the cells' own explicit limits.
  std::string describe(const SpectralRadii& radii, Real dt);

  /// As `Integrator::advance`.
  StepTally advance(const Clock& begin, const SpectralRadii& radii);

  /// What does not belong to one grid, and what does.
  void save_choice(Snapshot& snapshot) const;
  void save(Snapshot& snapshot) const override;
  void restore(const Snapshot& snapshot) override;

 private:
  enum class Bound { explicit_step, convection };

  /// The longest that is stable, and resolves the flow in a typical cell.
  Real explicit_step(const SpectralRadii& radii) const;
  bool is_implicit(const SpectralRadii& radii, Real nominal_dt) const;
  /// Of the bounds that the explicit scheme has, or of plain convection.
  RateDistribution distribution(Bound bound, const SpectralRadii& radii);
  void find_steady_step(const SpectralRadii& radii);
  ImplicitScheme<T>& implicit_scheme();

  SchemeSettings settings_;
  std::optional<Real> damping_time_;
  Real rhie_chow_share_;
  Equations<T>& equations_;
  OnePhaseMomentum<T>& momentum_;
  Projection<T>& projection_;
  std::unique_ptr<Integrator<T>> explicit_;
  std::optional<ImplicitScheme<T>> implicit_;  ///< Made when it is first needed.
  Array<float> volumes_;                       ///< Likewise.
  RateWeights weights_;
  Real courant_;
  bool has_steady_step_ = false;  ///< Of the present state.
  Real steady_step_ = 0;          ///< `bulk_step`, if the flow as a whole did not change.
  bool was_implicit_ = false;
  bool announced_implicit_ = false;
  bool takes_long_steps_ = false;
  long next_look_ = 0;  ///< The step at which long steps are next considered.
  long patience_ = 16;  ///< The steps between two looks. It doubles whenever long steps are given up.
};

}  // namespace eddyline
