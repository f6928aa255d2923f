#include "kernels/solvers/linear_solver.hpp"

#include <fmt/core.h>

#include <cmath>

#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {
namespace {

class StoredOperator final : public LinearOperator {
 public:
  StoredOperator(Device& device, const Communicator& communicator, const CsrMatrix& matrix)
      : rows_(communicator, matrix.rows()), A_(device, matrix, rows_) {}

  const Distribution& rows() const override { return rows_; }
  Index columns() const override { return A_.columns(); }
  Real multiply(View<Real> x, View<Real> y) override {
    return rows_.communicator().sum(A_.run(x, MultiplyDot{A_.view(), x, y}).sum(0));
  }
  Real residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) override {
    return rows_.communicator().sum(A_.run(x, Residual{A_.view(), x, b, weights, r}).sum(0));
  }

 private:
  Distribution rows_;
  SellMatrix<Real> A_;
};

}  // namespace

LinearSolver::LinearSolver(Device& device, const Communicator& communicator, const LinearSystem& system,
                           const SolverSettings& settings)
    : device_(device),
      settings_(settings),
      A_(std::make_shared<StoredOperator>(device, communicator, system.matrix)),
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
  return std::sqrt(A_->residual(x, b, norm_weights(), residual_.view()));
}

}  // namespace eddyline
