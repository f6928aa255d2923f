#include "kernels/solvers/linear_solver.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/solvers/stored_operator.hpp"

namespace eddyline {

LinearSolver::LinearSolver(Device& device, const Communicator& communicator, const LinearSystem& system,
                           const SolverSettings& settings)
    : device_(device),
      settings_(settings),
      A_(std::make_shared<StoredOperator>(device, communicator, system.matrix, settings)),
      preconditioner_(make_preconditioner(device, rows(), system, settings)),
      null_space_(device, rows(), find_singular_regions(rows(), system.matrix), system.volumes),
      norm_weights_(device, system.norm_weights),
      residual_(device, rows().owned()),
      space_(device, *A_, *preconditioner_, norm_weights()) {}

LinearSolver::LinearSolver(Device& device, std::shared_ptr<LinearOperator> A,
                           std::unique_ptr<Preconditioner> preconditioner, NullSpace null_space,
                           const std::vector<float>& weights, SolverSettings settings)
    : device_(device),
      settings_(std::move(settings)),
      A_(std::move(A)),
      preconditioner_(std::move(preconditioner)),
      null_space_(std::move(null_space)),
      norm_weights_(device, weights),
      residual_(device, rows().owned()),
      space_(device, *A_, *preconditioner_, norm_weights()) {}

SolveReport LinearSolver::solve(View<Real> b, Real target, View<Real> x) {
  return solve(b, {.absolute = target, .max_iterations = settings_.max_iterations}, x);
}

SolveReport LinearSolver::solve(View<Real> b, const StoppingRule& rule, View<Real> x) {
  const Profile::Scope scope(device_.profile(), "solver");
  const Real incompatibility = null_space_.make_compatible(b);
  SolveReport report = iterate(b, rule, x);
  report.incompatibility = incompatibility;
  return report;
}

SolveReport LinearSolver::solve(View<Real> b, Real target, SolutionHistory& history, View<Real> x) {
  const Profile::Scope scope(device_.profile(), "solver");
  const Real incompatibility = null_space_.make_compatible(b);
  history.guess(b, x);
  SolveReport report = iterate(b, {.absolute = target, .max_iterations = settings_.max_iterations}, x);
  report.incompatibility = incompatibility;
  if (report.converged() && report.iterations > 0) history.remember(x, b, residual_.view());
  return report;
}

/// The residual that a Krylov method carries along drifts from the true one, and GMRES measures it in another norm. So
/// the method is started again for as long as the true residual misses the target and still falls.
SolveReport LinearSolver::iterate(View<const Real> b, const StoppingRule& rule, View<Real> x) {
  space_.end_watch();  // That of a solve that threw.
  space_.set_norm(rule.norm);
  SolveReport report{.residual = recompute_residual(b, rule.norm, x)};
  report.initial_residual = report.residual;
  const Real target = std::fmax(rule.absolute, rule.relative * report.residual);
  const auto advance = [&](Real aim, int until) {
    const KrylovTask task{b.data, residual_.data(), report.residual, aim, until - report.iterations, x.data};
    const KrylovOutcome outcome = settings_.method == KrylovMethod::cg
                                      ? belos_cg(space_, task)
                                      : belos_gmres(space_, task, settings_.restart_length);
    report.iterations += std::max(outcome.iterations, 1);
    report.residual = recompute_residual(b, rule.norm, x);
    return outcome.breakdown;
  };

  std::string obstacle;
  while (std::isfinite(report.residual) && report.residual > target && obstacle.empty() &&
         report.iterations < rule.max_iterations) {
    const Real before = report.residual;
    const bool is_restart = report.iterations > 0;
    obstacle = advance(is_restart ? std::min(target, before / 4) : target, rule.max_iterations);
    if (obstacle.empty() && is_restart && report.iterations < rule.max_iterations && report.residual >= 0.9 * before) {
      obstacle = "the residual no longer falls";
    }
  }
  constexpr Real round_off = 1e-15;
  while (report.iterations < rule.min_iterations && obstacle.empty() && std::isnormal(report.residual)) {
    obstacle = advance(round_off * report.residual, rule.min_iterations);
  }

  if (!std::isfinite(report.residual))
    return {report.iterations, report.residual, 0, "the residual is not finite", report.initial_residual};
  if (report.residual > target) {
    report.failure =
        obstacle.empty() ? fmt::format("it reached its limit of {} iterations", rule.max_iterations) : obstacle;
  }
  null_space_.remove_mean(x);
  return report;
}

Real LinearSolver::recompute_residual(View<const Real> b, Norm norm, View<Real> x) {
  const Real squared = A_->residual(x, b, norm_weights(), residual_.view());
  return norm == Norm::two ? std::sqrt(squared) : space_.measure({{1, residual_.view()}, {}, residual_.view()});
}

}  // namespace eddyline
