#include "kernels/solvers/linear_solver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/device/launch.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/connected_pieces.hpp"
#include "kernels/krylov/solver_kernels.hpp"
#include "kernels/krylov/stored_operator.hpp"
#include "kernels/solvers/fused_cg.hpp"

namespace eddyline {
namespace {

/// No run of a Krylov method aims below this share of its first residual. The residual that it carries would go on
/// falling without the true one, until a preconditioner in single precision underflows.
constexpr Real round_off = 1e-14;

constexpr const char* stagnation = "the residual no longer falls";

/// Whether a restart has gained next to nothing.
bool stagnates(Real before, Real after) { return after >= 0.9 * before; }

std::string failure_of(const SolveReport& report, Real target, const std::string& obstacle, int max_iterations) {
  if (!std::isfinite(report.residual)) return "the residual is not finite";
  if (report.residual <= target) return {};
  return obstacle.empty() ? fmt::format("it reached its limit of {} iterations", max_iterations) : obstacle;
}

/// A factor near `to` / `from` that rounds nothing, and neither does its inverse.
Real exact_factor(Real from, Real to) {
  return std::ldexp(1.0, std::clamp(std::ilogb(to) - std::ilogb(from), -1000, 1000));
}

/// Whether the squares that make up this 2-norm are far from overflow and underflow.
bool is_moderate(Real norm) { return norm > 1e-140 && norm < 1e140; }

}  // namespace

LinearSolver::LinearSolver(Device& device, const Communicator& communicator, const LinearSystem& system,
                           const SolverSettings& settings)
    : LinearSolver(device, std::make_shared<StoredOperator>(device, communicator, system.matrix, settings), system,
                   settings) {}

LinearSolver::LinearSolver(Device& device, const std::shared_ptr<StoredOperator>& A, const LinearSystem& system,
                           const SolverSettings& settings)
    : device_(device),
      settings_(settings),
      A_(A),
      preconditioner_(collective_allocate(rows().communicator(),
                                          [&] { return make_preconditioner(device, *A, settings, system); })),
      null_space_(collective_allocate(
          rows().communicator(),
          [&] { return NullSpace(device, rows(), find_singular_regions(device, A->matrix()), system.volumes); })),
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

LinearSolver::~LinearSolver() = default;

SolveReport LinearSolver::solve_from(SolutionHistory<Real>* history, View<Real> b, Real target, View<Real> x) {
  const Profile::Scope scope(device_.profile(), "solver");
  const Real incompatibility = null_space_.make_compatible(b);
  if (history != nullptr) history->guess(b, x);
  SolveReport report = iterate(b, target, 0, x);
  report.incompatibility = incompatibility;
  if (history != nullptr && report.converged() && report.iterations > 0) history->remember(x, b, residual_.view());
  return report;
}

/// The residual that a Krylov method carries along drifts from the true one, and GMRES measures it in another norm. So
/// the method is started again for as long as the true residual misses the target and still falls.
SolveReport LinearSolver::iterate(View<const Real> b, Real target, int spent, View<Real> x) {
  space_.end_watch();  // That of a solve that threw.
  space_.set_norm(Norm::two);
  const auto recompute_residual = [&] { return std::sqrt(A_->residual(x, b, norm_weights(), residual_.view())); };
  SolveReport report{.iterations = spent, .residual = recompute_residual()};
  report.initial_residual = report.residual;
  const int limit = settings_.max_iterations;
  const Real reachable = std::fmax(target, round_off * report.residual);

  std::string obstacle;
  while (std::isfinite(report.residual) && report.residual > target && obstacle.empty() && report.iterations < limit) {
    const Real before = report.residual;
    const bool is_restart = report.iterations > spent;
    const Real aim = is_restart ? std::min(reachable, before / 4) : reachable;
    const KrylovOutcome outcome =
        run_method({b.data, residual_.data(), before, aim, limit - report.iterations, x.data}, Norm::two);
    report.iterations += outcome.iterations;
    report.residual = recompute_residual();
    obstacle = outcome.breakdown;
    if (obstacle.empty() && is_restart && report.iterations < limit && stagnates(before, report.residual)) {
      obstacle = stagnation;
    }
  }
  report.failure = failure_of(report, target, obstacle, limit);
  if (std::isfinite(report.residual)) null_space_.remove_mean(x);
  return report;
}

/// Each round corrects x for the solvable part of the true residual: what is left of it without its sums over the
/// singular regions. No x can bring the residual below the difference of their norms.
SolveReport LinearSolver::refine(View<const Real> b, const StoppingRule& rule, Real diagonal, View<Real> x) {
  const Profile::Scope scope(device_.profile(), "solver");
  space_.end_watch();
  space_.set_norm(rule.norm);
  SolveReport report;
  Real solvable = 0;
  const auto measure = [&] {
    null_space_.remove_mean(x);
    const Real two_norm = std::sqrt(A_->residual(x, b, norm_weights(), residual_.view()));
    report.residual = rule.norm == Norm::two && is_moderate(two_norm) ? two_norm : residual_norm(rule.norm);
    report.incompatibility = null_space_.make_compatible(residual_.view());
    solvable = singular_regions() > 0 ? residual_norm(rule.norm) : report.residual;
  };
  measure();
  report.initial_residual = report.residual;
  const Real target = std::fmax(rule.absolute, rule.relative * report.residual);
  const auto is_hopeless = [&] { return solvable <= target && report.residual - solvable > target; };

  std::string obstacle;
  while (obstacle.empty()) {
    const bool is_short = report.residual > target && !is_hopeless() && report.iterations < rule.max_iterations;
    if (!is_short && report.iterations >= rule.min_iterations) break;
    const Real before = solvable;
    const Real least = round_off * report.residual;
    if (!std::isnormal(before) || !(before > least)) {
      obstacle = stagnation;
      break;
    }
    const bool is_restart = report.iterations > 0 || before <= target;
    const Real aim = !is_short ? 0 : is_restart ? std::min(target, before / 4) : target;
    const int limit = is_short ? rule.max_iterations : rule.min_iterations;
    const KrylovOutcome outcome =
        correct(rule.norm, before, std::max(aim, least), limit - report.iterations, diagonal, x);
    report.iterations += outcome.iterations;
    measure();
    obstacle = outcome.breakdown;
    if (obstacle.empty() && is_short && is_restart && report.iterations < limit && stagnates(before, solvable)) {
      obstacle = stagnation;
    }
  }
  if (report.residual - solvable > std::max(target, solvable)) {
    obstacle = fmt::format("the matrix is singular, and the right-hand side sums to {:g} in magnitude, not to zero",
                           report.incompatibility);
  }
  report.failure = failure_of(report, target, obstacle, rule.max_iterations);
  return report;
}

/// x += A^-1 r, for the residual r with this `norm`. It is scaled to the root of the diagonal, which keeps r, A^-1 r
/// and all between them in the range of a float.
KrylovOutcome LinearSolver::correct(Norm kind, Real norm, Real aim, int max_iterations, Real diagonal, View<Real> x) {
  const Range all{0, rows().owned()};
  const Real factor = exact_factor(norm, std::clamp(std::sqrt(diagonal), 1e-18, 1e18));
  const View<Real> r = residual_.view();
  const View<Real> change{space_.borrow_vector()};
  launch(device_, all, Axpy<Real>{{factor, r}, {}, r});
  launch(device_, all, Axpy<Real>{{}, {}, change});
  KrylovOutcome outcome = run_method({r.data, r.data, factor * norm, factor * aim, max_iterations, change.data}, kind);
  launch(device_, all, Axpy<Real>{{1, x}, {1 / factor, change}, x});
  space_.return_vector(change.data);
  return outcome;
}

/// The task's residual is `residual_`, which it may overwrite. A run counts as one iteration at least, so that restarts
/// come to an end.
KrylovOutcome LinearSolver::run_method(const KrylovTask& task, Norm norm) {
  KrylovOutcome outcome;
  switch (settings_.method) {
    case KrylovMethod::cg: outcome = belos_cg(space_, task); break;
    case KrylovMethod::gmres: outcome = belos_gmres(space_, task, settings_.restart_length); break;
    case KrylovMethod::fused_cg:
      if (!fused_) fused_ = std::make_unique<FusedCg<Real>>(device_, *A_, *preconditioner_, norm_weights());
      outcome = fused_->run(residual_.view(), {norm, task.target, task.max_iterations}, {task.x});
      break;
  }
  outcome.iterations = std::max(outcome.iterations, 1);
  return outcome;
}

/// Also where its squares overflow or underflow.
Real LinearSolver::residual_norm(Norm norm) {
  const Range all{0, rows().owned()};
  const auto times = [r = residual_.view()](Real factor) { return Axpy<Real>{{factor, r}, {}, r}; };
  const Real plain = space_.measure(times(1));
  if (norm != Norm::two || is_moderate(plain)) return plain;
  const Real largest = reduce(device_, rows().communicator(), all, AxpyMagnitudes{times(1)}).maximum(0);
  if (largest == 0 || !std::isfinite(largest)) return plain;
  const Real factor = exact_factor(largest, 1);
  const Real scaled = space_.measure(times(factor));
  launch(device_, all, times(1 / factor));
  return scaled / factor;
}

}  // namespace eddyline
