#include "discretization/time/projection.hpp"

#include <fmt/core.h>

#include <cmath>

#include "discretization/fields/diagnosis.hpp"

namespace eddyline {
namespace {

/// Profiles given at face centres miss their integrals a little, and that much is spread over the region.
constexpr Real tolerated_imbalance = 0.01;
/// Beside an outflow, a sealed region is a pocket that has only a part of the flow.
constexpr Real tolerated_in_pockets = 1e-4;
constexpr const char* imbalance_hint =
    "give the region an outflow that no solid seals off, or make its inflows sum to zero";

/// No flow has this norm of its velocities, in m/s, and a single-precision multigrid cycle would overflow on it.
constexpr Real absurd_throughflow = 1e20;
/// Nor does this residual matter to any, and the cycle would underflow.
constexpr Real negligible_residual = 1e-20;
/// As far as a short step tightens a solve. On stretched cells, round-off allows little more.
constexpr Real tightest_tolerance = 1e-10;
/// Below this share of its nominal length, a step counts as cut short.
constexpr Real short_step = 0.25;
/// A balanced force may be far stronger than what moves the fluid, so its first pressure is solved as for such a step.
constexpr Real hydrostatic_share = 1e-4;

ComputationError failed_solve(const Cells& cells, const Clock& clock, const SolveReport& report, Real target,
                              const std::vector<Real>& residual) {
  return ComputationError(
      fmt::format("the pressure solve failed in {}: {}. Its residual is {:.3g} times the target, and largest in {}",
                  step_text(clock), report.failure, report.residual / target, to_string(largest(cells, residual).cell)),
      "allow more iterations, or choose a stronger preconditioner, double for its precision, or a looser tolerance");
}

}  // namespace

template <class T>
Projection<T>::Projection(Equations<T>& equations, Real tolerance)
    : equations_(equations),
      operators_(*equations.operators),
      s_(equations.state),
      given_tolerance_(tolerance),
      predicted_(equations.cells.device(), s_.f.size()),
      poisson_rhs_(equations.cells.device(), equations.cells.count()) {}

template <class T>
void Projection<T>::project(FieldView<T> v, Real dt, const RhieChow& rhie_chow, StepTally& tally) {
  const NamedRange range("projection");
  // Gamma v holds Gamma u* and the cell gradient's half of the Rhie-Chow term.
  const FluxBalance balance = operators_.predict_fluxes(
      {v, T(rhie_chow.beta), s_.f.view(), T(rhie_chow.theta), s_.p(), equations_.sources.balanced_on_faces(),
       predicted_.view(), poisson_rhs_.view(), equations_.pressure_solver->norm_weights()});
  finish(balance, v, dt, rhie_chow.theta, tally);
}

template <class T>
void Projection<T>::project_flux(FieldView<T> v, Real dt, Real theta, StepTally& tally) {
  const NamedRange range("projection");
  // f* = f - theta G p
  const FluxBalance balance = operators_.subtract_face_gradient(
      theta, s_.p(), s_.f.view(), predicted_.view(), poisson_rhs_.view(), equations_.pressure_solver->norm_weights());
  finish(balance, v, dt, theta, tally);
}

template <class T>
void Projection<T>::finish(const FluxBalance& balance, FieldView<T> v, Real dt, Real theta, StepTally& tally) {
  // M G q = M f*
  if (kept_share_ > 0) add(kept_divergence_.view(), poisson_rhs_.view());
  const std::string imbalance =
      imbalance_text(solve(balance, v, FirstGuess::from_earlier_solutions, tally, s_.p_change()));
  kept_share_ = 0;
  if (!imbalance.empty())
    throw ComputationError(fmt::format("in {} {}", step_text(s_.clock), imbalance), imbalance_hint);
  correct(v, dt, theta, tally);
}

template <class T>
void Projection<T>::correct(FieldView<T> v, Real dt, Real theta, StepTally& tally) {
  // f = f* - G q,   u = u* - Gc q,   p += q / dt
  const CorrectionTotals totals = operators_.correct(
      {predicted_.view(), v, T(theta), T(dt), equations_.sources.balanced_in_cells(), s_.pressures.view(), s_.f.view(),
       s_.u.view(), s_.carried == Carried::nothing ? FieldView<T>{} : s_.grad_p.view(), s_.grad_p_change.view()});
  tally.energy = totals.sum(0);
  tally.squared_divergence = totals.sum(1);
  if (equations_.mass) tally.energy += equations_.mass->template solve_change_for_energy<T>(v, s_.u.view());
  tally.top_speed = std::sqrt(totals.maximum(0));
}

template <class T>
View<T> Projection<T>::spare_pressure() {
  if (spare_pressure_.size() == 0) spare_pressure_ = {equations_.cells.device(), s_.pressures.size()};
  return spare_pressure_.view();
}

template <class T>
void Projection<T>::keep_flux_difference(const RhieChow& rhie_chow) {
  if (s_.clock.dt < short_step * s_.nominal_dt) {
    kept_share_ = 1 - s_.clock.dt / s_.nominal_dt;
    if (kept_divergence_.size() == 0) kept_divergence_ = {equations_.cells.device(), equations_.cells.count()};
    operators_.divergence(kept_share_, s_.f.view(), kept_divergence_.view());
  }
  if (rhie_chow.beta > 0) operators_.interpolate(-1, s_.u.view(), BoundaryValues::given, 1, s_.f.view());
}

template <class T>
void Projection<T>::add_balanced_force(Real weight, View<T> f) {
  const View<const T> force = equations_.sources.balanced_on_faces();
  if (force)
    launch(equations_.cells.device(), {0, static_cast<Index>(s_.f.size())}, Axpy<T>{{1, f}, {T(weight), force}, f});
}

template <class T>
void Projection<T>::add(View<const T> change, View<T> x) const {
  launch(equations_.cells.device(), equations_.cells.rows(), Axpy<T>{{1, x}, {1, change}, x});
}

/// The floor falls with the right-hand side of a step that is cut short.
template <class T>
Real Projection<T>::tolerance() const {
  const Real floor = tightest_tolerance * std::max(1 - kept_share_, 1e-5);
  return std::min(given_tolerance_, std::max(2 * share_of_stable_step_ * given_tolerance_, floor));
}

template <class T>
void Projection<T>::follow_force(FieldView<T> scratch) {
  const FieldView<T> change = equations_.sources.balanced_change();
  if (change.data == nullptr) return;
  StepTally uncounted;
  // The step's own solve follows, so this one need not give a better pressure than that will.
  const Real squared_slack = square(tolerance() / s_.clock.dt) * set_poisson_rhs(s_.f.view()).squared_throughflow;
  operators_.balance(change, predicted_.view(), scratch);
  solve_for_force(s_.u.view(), squared_slack, uncounted, spare_pressure());
  add(spare_pressure(), s_.p());
  equations_.follow_pressure();
}

template <class T>
void Projection<T>::solve_for_force(FieldView<T> v, Real squared_slack, StepTally& tally, View<T> q) {
  const Real share = share_of_stable_step_;
  if (equations_.sources.balanced_on_faces()) share_of_stable_step_ = hydrostatic_share;
  FluxBalance balance = set_poisson_rhs(predicted_.view());
  balance.squared_throughflow += squared_slack / square(tolerance());
  (void)solve(balance, v, FirstGuess::zero, tally, q);
  share_of_stable_step_ = share;
}

template <class T>
void Projection<T>::project_start(StepTally& tally) {
  operators_.interpolate(1, s_.u.view(), BoundaryValues::given, 0, predicted_.view());
  const std::string imbalance =
      imbalance_text(solve(set_poisson_rhs(predicted_.view()), s_.u.view(), FirstGuess::zero, tally, s_.p_change()));
  if (!imbalance.empty()) throw InputError({}, imbalance, imbalance_hint);
  if (!equations_.mass) return correct(s_.u.view(), 1, 0, tally);
  Field<T> given = equations_.make_velocity();
  for (int i = 0; i < given.components(); ++i) add(s_.u.view().component(i), given.view().component(i));
  correct(given.view(), 1, 0, tally);
}

template <class T>
void Projection<T>::rebuild_flux() {
  StepTally uncounted;
  operators_.interpolate(1, s_.u.view(), BoundaryValues::given, 0, predicted_.view());
  (void)solve(set_poisson_rhs(predicted_.view()), s_.u.view(), FirstGuess::zero, uncounted, spare_pressure());
  operators_.subtract_face_gradient(1, spare_pressure(), predicted_.view(), s_.f.view(), {});
}

template <class T>
void Projection<T>::find_pressure(FieldView<T> acceleration, StepTally& tally) {
  solve_for_force(acceleration, 0, tally, s_.p());
  const auto clear = [&](View<T> x) { launch(equations_.cells.device(), equations_.cells.rows(), Axpy<T>{{}, {}, x}); };
  clear(s_.p_change());
  for (int i = 0; i < s_.grad_p_change.components(); ++i) clear(s_.grad_p_change.view().component(i));
  equations_.follow_pressure();
}

template <class T>
FluxBalance Projection<T>::set_poisson_rhs(View<const T> f) {
  return operators_.divergence(-1, f, poisson_rhs_.view(), equations_.pressure_solver->norm_weights());
}

template <class T>
SolveReport Projection<T>::solve(const FluxBalance& balance, FieldView<T> v, FirstGuess guess, StepTally& tally,
                                 View<T> q) {
  const Cells& cells = equations_.cells;
  PressureSolver<T>& solver = *equations_.pressure_solver;
  const Real throughflow = std::sqrt(cells.communicator().sum(balance.squared_throughflow));
  if (!(throughflow < absurd_throughflow)) throw blow_up(cells, s_.clock, v);
  const Real target = std::max(tolerance() * throughflow, negligible_residual);
  SolveReport solved = solver.solve(poisson_rhs_.view(), target, guess, q);
  if (!solved.converged()) throw failed_solve(cells, s_.clock, solved, target, solver.residual());
  ++tally.pressure_solves;
  tally.pressure_iterations += solved.iterations;
  return solved;
}

template <class T>
std::string Projection<T>::imbalance_text(const SolveReport& solved) const {
  const Real given = equations_.boundaries.scales().flow;
  const Real tolerated = has_outflow(equations_.boundaries.conditions()) ? tolerated_in_pockets : tolerated_imbalance;
  if (given == 0 || solved.incompatibility <= tolerated * given) return {};
  return fmt::format("the inflows of a region without an outflow do not balance: their net flow is {:.4g} m^{}/s",
                     solved.incompatibility, equations_.cells.dimension());
}

template class Projection<float>;
template class Projection<double>;

}  // namespace eddyline
