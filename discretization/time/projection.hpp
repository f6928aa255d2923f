/// The projection, which makes fluxes free of divergence. Every call is collective.
#pragma once

#include <algorithm>
#include <string>

#include "discretization/time/equations.hpp"

namespace eddyline {

/// Rhie-Chow interpolation with the time scale tau, over a stage of length dt, prevents pressure checkerboarding:
///
///     f* = Gamma u* - theta (G p - Gamma Gc p) + beta (f - Gamma u)
///
/// With these weights a steady state depends on tau, and not on dt.
struct RhieChow {
  RhieChow(Real dt, Real tau) : theta(std::min(dt, tau)), beta(dt < tau ? 1 - dt / tau : 0) {}

  Real theta;
  Real beta;
};

/// What the projections of a step leave. The sums are over this rank's cells, after the last projection.
struct StepTally {
  Real energy = 0;              ///< Of V |u|^2 / 2.
  Real squared_divergence = 0;  ///< Of V (M f / V)^2.
  Real top_speed = 0;
  int pressure_solves = 0;
  int pressure_iterations = 0;
  int momentum_iterations = 0;  ///< Of an implicit step.
};

template <class T>
class Projection {
 public:
  Projection(Equations<T>& equations, Real tolerance);

  /// A vector of faces that holds nothing from one projection to the next.
  View<T> spare_flux() { return predicted_.view(); }

  /// The pressure is the correction over dt, and so is its error. A step far below the stable one therefore needs a
  /// tighter solve.
  void tighten_for(Real share_of_stable_step) { share_of_stable_step_ = share_of_stable_step; }

  /// Projects the initial velocity, and leaves the pressure to `find_pressure`.
  void project_start(StepTally& tally);

  /// Sets f to the flux of u, made free of divergence. The cells stay as they are.
  void rebuild_flux();

  /// Sets the pressure that keeps an acceleration free of divergence. `spare_flux` holds that on the faces.
  void find_pressure(FieldView<T> acceleration, StepTally& tally);

  /// Adds to the pressure what balances the sources' `balanced_change`, if they give one.
  void follow_force(FieldView<T> scratch);

  /// Begins a projection. Turns f into f - Gamma u, if the interpolation keeps any of that. The equations' time must be
  /// that of u.
  void keep_flux_difference(const RhieChow& rhie_chow);

  /// f += weight b, for the balanced force.
  void add_balanced_force(Real weight, View<T> f);

  /// Ends a stage of length dt, whose prediction is v = u* + theta (Gc p - b). The equations' time must be its end.
  void project(FieldView<T> v, Real dt, const RhieChow& rhie_chow, StepTally& tally);

  /// The same, if f already holds the flux of v.
  void project_flux(FieldView<T> v, Real dt, Real theta, StepTally& tally);

 private:
  Real tolerance() const;
  View<T> spare_pressure();
  void add(View<const T> change, View<T> x) const;
  /// For the acceleration in `spare_flux`. `squared_slack` is the rank's part of what is added to the squared target.
  void solve_for_force(FieldView<T> v, Real squared_slack, StepTally& tally, View<T> q);
  FluxBalance set_poisson_rhs(View<const T> f);

  /// Solves -M G q = poisson_rhs, if `v`, whose fluxes have this balance, has not blown up.
  SolveReport solve(const FluxBalance& balance, FieldView<T> v, FirstGuess guess, StepTally& tally, View<T> q);
  void correct(FieldView<T> v, Real dt, Real theta, StepTally& tally);
  /// From the predicted flux and its balance on.
  void finish(const FluxBalance& balance, FieldView<T> v, Real dt, Real theta, StepTally& tally);

  /// What is wrong if more flows into a sealed region than out of it; else empty.
  std::string imbalance_text(const SolveReport& solved) const;

  Equations<T>& equations_;
  Operators<T>& operators_;
  State<T>& s_;
  Real given_tolerance_;
  Real share_of_stable_step_ = 1;
  /// In a step that is cut short, the share of M f that stays. Removing all that the last solve left over would add
  /// that over dt to the pressure.
  Real kept_share_ = 0;
  Array<T> kept_divergence_;
  Array<T> predicted_;
  Array<T> poisson_rhs_;
  Array<T> spare_pressure_;  ///< Made when it is first needed.
};

}  // namespace eddyline
