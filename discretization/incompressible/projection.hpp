/// Makes fluxes free of divergence. Every call is collective.
#pragma once

#include "discretization/flow/diagnosis.hpp"
#include "discretization/incompressible/state.hpp"

namespace eddyline {

/// The weights with which a predicted flux remembers the last one, over a stage of length dt. With them the steady
/// state depends on the damping time tau, and not on dt.
struct Damping {
  Damping(Real dt, Real tau) : theta(std::min(dt, tau)), beta(dt < tau ? 1 - dt / tau : 0) {}

  Real theta;
  Real beta;
};

/// What the projections of a step leave. The sums are over this rank's cells, after the last projection.
struct StepTally {
  Real energy = 0;              ///< Of V |u|^2 / 2.
  Real squared_divergence = 0;  ///< Of V (M f / V)^2.
  int pressure_solves = 0;
  int pressure_iterations = 0;
};

class Projection {
 public:
  /// It overwrites `scratch_flux` in every projection.
  Projection(Device& device, const Communicator& communicator, Operators& operators, Real tolerance,
             View<Real> scratch_flux);

  /// The pressure is the correction over dt, and so is its error. A step far below the stable one therefore needs a
  /// tighter solve.
  void tighten_for(Real share_of_stable_step);

  /// Projects the initial velocity, and leaves the pressure zero.
  void project_start(State& s, StepTally& tally);
  /// Sets f to the flux of u, made free of divergence. The cells stay as they are.
  void renew_flux(State& s);
  /// Sets the pressure that keeps the acceleration `rate` free of divergence.
  void find_pressure(Field<Real>& rate, State& s, StepTally& tally);
  /// The same, if the scratch flux already holds that acceleration on the faces.
  void balance_scratch_flux(const Field<Real>& rate, State& s, StepTally& tally);

  /// Turns f into f - Gamma u, if `damping` keeps any of that. The operators' time must be that of u.
  void prepare(const Damping& damping, State& s);
  /// Ends a stage of length dt, whose prediction is v = u* + theta Gc p. The operators' time must be its end.
  void project(Field<Real>& v, Real dt, const Damping& damping, State& s, StepTally& tally);
  /// The same, if f already holds the flux of v.
  void project_flux(Field<Real>& v, Real dt, Real theta, State& s, StepTally& tally);

 private:
  /// Solves -M G q = deficit, if `v`, whose fluxes have this balance, has not blown up.
  SolveReport solve(const FluxBalance& balance, const Field<Real>& v, const Clock& clock, SolutionHistory* history,
                    StepTally& tally);
  void add_face_force(Real weight, const State& s, View<Real> f);
  void correct(const Field<Real>& v, Real theta, Real inverse_dt, State& s, StepTally& tally);
  /// What is wrong if more flows into a sealed region than out of it; else empty.
  std::string imbalance_text(const SolveReport& solved) const;

  Device& device_;
  Operators& operators_;
  Diagnosis diagnosis_;
  Real given_tolerance_;
  Real tolerance_;
  View<Real> predicted_;
  Array<Real> deficit_;
  Array<Real> q_;
};

}  // namespace eddyline
