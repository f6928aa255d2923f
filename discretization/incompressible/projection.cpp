#include "discretization/incompressible/projection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/device/launch.hpp"
#include "discretization/incompressible/boundaries.hpp"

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

}  // namespace

Projection::Projection(Device& device, const Communicator& communicator, Operators& operators, Real tolerance,
                       View<Real> scratch_flux)
    : device_(device),
      operators_(operators),
      diagnosis_(communicator, operators),
      given_tolerance_(tolerance),
      tolerance_(tolerance),
      predicted_(scratch_flux),
      deficit_(device, operators.layout().cells),
      q_(device, operators.layout().cells_and_ghosts) {}

void Projection::tighten_for(Real share_of_stable_step) {
  const Real tightened = std::max(given_tolerance_ * std::min(1.0, 2 * share_of_stable_step), tightest_tolerance);
  tolerance_ = std::min(given_tolerance_, tightened);
}

void Projection::project_start(State& s, StepTally& tally) {
  operators_.map_to_faces(1, s.u.view(), BoundaryValues::given, 0, s.f.view());
  const FluxBalance balance = operators_.subtract_face_gradient(0, s.p.view(), s.f.view(), predicted_, deficit_.view());
  const std::string imbalance = imbalance_text(solve(balance, s.u, s.clock, nullptr, tally));
  if (!imbalance.empty()) throw InputError({}, imbalance, imbalance_hint);
  correct(s.u, 0, 0, s, tally);
}

void Projection::renew_flux(State& s) {
  StepTally uncounted;
  operators_.map_to_faces(1, s.u.view(), BoundaryValues::given, 0, predicted_);
  (void)solve(operators_.subtract_face_gradient(0, s.p.view(), predicted_, {}, deficit_.view()), s.u, s.clock, nullptr,
              uncounted);
  operators_.subtract_face_gradient(1, q_.view(), predicted_, s.f.view(), {});
}

void Projection::find_pressure(Field<Real>& rate, State& s, StepTally& tally) {
  operators_.map_to_faces(1, rate.view(), BoundaryValues::zero, 0, predicted_);
  add_face_force(1, s, predicted_);
  balance_scratch_flux(rate, s, tally);
}

void Projection::balance_scratch_flux(const Field<Real>& rate, State& s, StepTally& tally) {
  const FluxBalance balance = operators_.subtract_face_gradient(0, s.p.view(), predicted_, {}, deficit_.view());
  (void)solve(balance, rate, s.clock, nullptr, tally);
  std::swap(s.p, q_);
  operators_.cell_gradient(s.p.view(), s.grad_p.view());
}

void Projection::prepare(const Damping& damping, State& s) {
  if (damping.beta > 0) operators_.map_to_faces(-1, s.u.view(), BoundaryValues::given, 1, s.f.view());
}

void Projection::project(Field<Real>& v, Real dt, const Damping& damping, State& s, StepTally& tally) {
  // f* = Gamma u* - theta (G p - Gamma Gc p) + beta (f - Gamma u)
  operators_.map_to_faces(1, v.view(), BoundaryValues::given, damping.beta, s.f.view());
  add_face_force(damping.theta, s, s.f.view());
  project_flux(v, dt, damping.theta, s, tally);
}

void Projection::add_face_force(Real weight, const State& s, View<Real> f) {
  launch(device_, {0, static_cast<Index>(s.face_force.size())}, Axpy<Real>{{1, f}, {weight, s.face_force.view()}, f});
}

void Projection::project_flux(Field<Real>& v, Real dt, Real theta, State& s, StepTally& tally) {
  const NamedRange range("projection");
  const FluxBalance balance =
      operators_.subtract_face_gradient(theta, s.p.view(), s.f.view(), predicted_, deficit_.view());
  // M G q = M f*
  const std::string imbalance =
      imbalance_text(solve(balance, v, s.clock, s.corrections ? &*s.corrections : nullptr, tally));
  if (!imbalance.empty())
    throw ComputationError(fmt::format("in {} {}", step_text(s.clock), imbalance), imbalance_hint);
  correct(v, theta, 1 / dt, s, tally);
}

SolveReport Projection::solve(const FluxBalance& balance, const Field<Real>& v, const Clock& clock,
                              SolutionHistory* history, StepTally& tally) {
  LinearSolver& solver = operators_.pressure_solver();
  const Real throughflow = std::sqrt(solver.rows().communicator().sum(balance.squared_throughflow));
  if (!(throughflow < absurd_throughflow)) throw diagnosis_.blow_up(clock, v, operators_.layout().cells);
  const Real target = std::max(tolerance_ * throughflow, negligible_residual);
  if (history == nullptr) launch(device_, {0, operators_.layout().cells}, Axpy<Real>{{}, {}, q_.view()});
  SolveReport solved = history != nullptr ? solver.solve(deficit_.view(), target, *history, q_.view())
                                          : solver.solve(deficit_.view(), target, q_.view());
  if (!solved.converged()) throw diagnosis_.failed_solve(clock, solved, target, solver.residual());
  ++tally.pressure_solves;
  tally.pressure_iterations += solved.iterations;
  return solved;
}

void Projection::correct(const Field<Real>& v, Real theta, Real inverse_dt, State& s, StepTally& tally) {
  // f = f* - G q
  tally.squared_divergence =
      operators_.subtract_face_gradient(1, q_.view(), predicted_, s.f.view(), {}).squared_divergence;
  // u = u* - Gc q,  p += q / dt
  tally.energy = operators_.correct_cells({.v = v.view(),
                                           .q = q_.view(),
                                           .theta = theta,
                                           .inverse_dt = inverse_dt,
                                           .u = s.u.view(),
                                           .p = s.p.view(),
                                           .grad_p = s.grad_p.view(),
                                           .grad_p_change = s.grad_p_change.view()});
}

std::string Projection::imbalance_text(const SolveReport& solved) const {
  const Real given = operators_.drives().flow;
  const Real tolerated = has_outflow(operators_.boundaries().conditions()) ? tolerated_in_pockets : tolerated_imbalance;
  if (given == 0 || solved.incompatibility <= tolerated * given) return {};
  return fmt::format("the inflows of a region without an outflow do not balance: their net flow is {:.4g} m^{}/s",
                     solved.incompatibility, operators_.layout().dimension);
}

}  // namespace eddyline
