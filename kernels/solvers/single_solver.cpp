#include "kernels/solvers/single_solver.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "kernels/krylov/collective_allocate.hpp"

namespace eddyline {
namespace {

/// The residual that a run carries follows the true one to this share of the first at best.
constexpr Real single_round_off = 1e-6;
/// A true residual within this factor of the target is worth a second run.
constexpr Real near_miss = 1.5;
/// The iterations without a gain after which round-off is taken to have stopped a run.
constexpr int single_patience = 5;
/// Once the residual has grown this much, zero is a better first guess than x.
constexpr Real divergence_factor = 1e3;

}  // namespace

SingleSolver::SingleSolver(LinearSolver& wide, ValueUse values)
    : wide_(wide), device_(wide.device_), rows_{0, wide.rows().owned()} {
  const bool may_iterate = wide.settings_.method == KrylovMethod::fused_cg && values == ValueUse::fixed;
  const std::optional<SingleCycle> cycle = may_iterate ? wide.preconditioner_->single_cycle() : std::nullopt;
  collective_allocate(wide.rows().communicator(), [&] {
    if (cycle) A_ = wide.A_->in_single_precision();
    if (!cycle || cycle->scale) own_residual_ = {device_, rows_.size()};
  });
  residual_ = cycle && !cycle->scale ? cycle->b : own_residual_.view();
  if (cycle) cg_.emplace(device_, *A_, *wide.preconditioner_, wide.norm_weights());
}

SolveReport SingleSolver::solve_from(SolutionHistory<float>* history, View<float> b, Real target, View<float> x) {
  const Profile::Scope scope(device_.profile(), "solver");
  SolveReport report{.incompatibility = wide_.null_space_.make_compatible(b)};
  if (history != nullptr) history->guess(b, x);
  if (cg_ && iterate_in_single(b, target, x, report)) {
    wide_.null_space_.remove_mean(x);
  } else {
    finish_in_double(b, target, x, report);
  }
  if (history != nullptr && report.converged() && report.iterations > 0) history->remember(x, b, residual_);
  return report;
}

/// Returns whether the true residual has met the target. If the rounding of x has left it a little above, a second run
/// starts from it.
bool SingleSolver::iterate_in_single(View<const float> b, Real target, View<float> x, SolveReport& report) {
  const auto recompute_residual = [&] { return std::sqrt(A_->residual(x, b, wide_.norm_weights(), residual_)); };
  const auto run = [&](Real aim) {
    const int left = wide_.settings_.max_iterations - report.iterations;
    if (left <= 0) return;
    report.iterations += cg_->run(residual_, {Norm::two, aim, left, single_patience}, x).iterations;
    report.residual = recompute_residual();
  };
  report.initial_residual = report.residual = recompute_residual();
  if (report.residual > target) run(std::max(target, single_round_off * report.residual));
  if (report.residual > target && report.residual < near_miss * target) run(target / 2);
  if (report.residual <= target) return true;
  const bool has_diverged = !(report.residual < divergence_factor * report.initial_residual);
  if (has_diverged) launch(device_, rows_, Axpy<float>{{}, {}, x});
  return false;
}

void SingleSolver::finish_in_double(View<const float> b, Real target, View<float> x, SolveReport& report) {
  if (widened_.components() == 0) {
    widened_ =
        collective_allocate(wide_.rows().communicator(), [&] { return Field<Real>(device_, wide_.vector_size(), 2); });
  }
  const View<Real> wide_b = widened_.view().component(0);
  const View<Real> wide_x = widened_.view().component(1);
  launch(device_, rows_, Convert<float, Real>{b, wide_b});
  launch(device_, rows_, Convert<float, Real>{x, wide_x});
  wide_.null_space_.make_compatible(wide_b);
  const SolveReport last = wide_.iterate(wide_b, target, report.iterations, wide_x);
  report = {last.iterations, last.residual, report.incompatibility, last.failure,
            cg_ ? report.initial_residual : last.initial_residual};
  launch(device_, rows_, Convert<Real, float>{wide_x, x});
  launch(device_, rows_, Convert<Real, float>{wide_.residual_.view(), residual_});
}

}  // namespace eddyline
