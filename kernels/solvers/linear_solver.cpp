#include "kernels/solvers/linear_solver.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/matrices/product_kernels.hpp"

namespace eddyline {

LinearSolver::LinearSolver(Device& device, const Communicator& communicator, const LinearSystem& system,
                           const SolverSettings& settings)
    : device_(device),
      settings_(settings),
      rows_(communicator, system.matrix.rows()),
      A_(device, system.matrix, rows_),
      preconditioner_(make_preconditioner(device, rows_, system, settings)),
      null_space_(device, rows_, system),
      norm_weights_(device, system.norm_weights),
      residual_(device, rows_.owned()),
      space_(device, rows_, A_, *preconditioner_, {norm_weights_.view()}) {}

SolveReport LinearSolver::solve(View<Real> b, Real target, View<Real> x) {
  const Profile::Scope scope(device_.profile(), "solver");
  const Real incompatibility = null_space_.make_compatible(b);
  SolveReport report = iterate(b, target, x);
  report.incompatibility = incompatibility;
  return report;
}

SolveReport LinearSolver::solve(View<Real> b, Real target, SolutionHistory& history, View<Real> x) {
  const Profile::Scope scope(device_.profile(), "solver");
  const Real incompatibility = null_space_.make_compatible(b);
  history.guess(b, x);
  SolveReport report = iterate(b, target, x);
  report.incompatibility = incompatibility;
  if (report.converged() && report.iterations > 0) history.remember(x, b, residual_.view());
  return report;
}

/// The residual that a Krylov method carries along drifts from the true one, and GMRES measures it in another norm. So
/// the method is started again for as long as the true residual misses the target and still falls.
SolveReport LinearSolver::iterate(View<const Real> b, Real target, View<Real> x) {
  SolveReport report{.residual = recompute_residual(b, x)};
  while (report.failure.empty() && !(report.residual <= target)) {
    const Real before = report.residual;
    if (!std::isfinite(before)) return {report.iterations, before, 0, "the residual is not finite"};
    const Real aim = report.iterations == 0 ? target : std::min(target, before / 4);
    const KrylovTask task{b.data, residual_.data(), before, aim, settings_.max_iterations - report.iterations, x.data};
    const KrylovOutcome outcome = settings_.method == KrylovMethod::cg
                                      ? belos_cg(space_, task)
                                      : belos_gmres(space_, task, settings_.restart_length);
    const bool was_restarted = report.iterations > 0;
    report.iterations += std::max(outcome.iterations, 1);
    report.residual = recompute_residual(b, x);

    if (report.residual <= target) break;
    if (!outcome.breakdown.empty()) {
      report.failure = outcome.breakdown;
    } else if (report.iterations >= settings_.max_iterations) {
      report.failure = fmt::format("it reached its limit of {} iterations", settings_.max_iterations);
    } else if (was_restarted && report.residual >= 0.9 * before) {
      report.failure = "the residual no longer falls";
    }
  }
  null_space_.remove_mean(x);
  return report;
}

Real LinearSolver::recompute_residual(View<const Real> b, View<Real> x) {
  return std::sqrt(A_.run(x, Residual{A_.view(), x, b, {norm_weights_.view()}, residual_.view()}).sum(0));
}

}  // namespace eddyline
