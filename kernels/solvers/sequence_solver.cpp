#include "kernels/solvers/sequence_solver.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "kernels/krylov/collective_allocate.hpp"

namespace eddyline {
namespace {

double cost_of_rebuild(DeviceKind device, const Distribution& rows, const SolverSettings& settings) {
  constexpr double of_aggregation = 30;
  if (settings.preconditioner != PreconditionerType::muelu) return of_aggregation;
  const double per_rank = static_cast<double>(rows.total()) / rows.communicator().size();
  return rebuild_cost(device, per_rank, per_rank);
}

}  // namespace

SequenceSolver::SequenceSolver(Device& device, SellMatrix<Real> pattern, Index value_count, SolverSettings settings)
    : device_(device),
      settings_(std::move(settings)),
      A_(std::make_shared<StoredOperator>(std::move(pattern))),
      own_{0, rows().owned()},
      value_count_(value_count),
      values_(device, value_count),
      reference_(device, own_.size()),
      spare_(device, own_.size()),
      row_sums_(device, own_.size()),
      rebuild_rule_(cost_of_rebuild(device.kind(), rows(), settings_)) {}

View<Real> SequenceSolver::values() {
  collective_allocate(rows().communicator(), [&] {
    if (values_.size() != value_count_) values_ = {device_, value_count_};
  });
  return values_.view();
}

SurveyRows::Result SequenceSolver::store_values() {
  A_->matrix().take(values_.view(), sign_);
  return reduce(device_, rows().communicator(), own_,
                SurveyRows{rows_of(A_->matrix()), reference_.view(), spare_.view(), row_sums_.view()});
}

void SequenceSolver::take_values() {
  SurveyRows::Result survey = store_values();
  if (!std::isfinite(survey.sum(0))) throw InputError({}, "the matrix has a value that is not finite");
  if (survey.sum(0) < 0) {
    sign_ = -sign_;
    survey = store_values();
  }
  constexpr Index many_values = 1 << 24;  // The time to allocate them is small beside that of their copy.
  if (value_count_ > many_values) values_ = {};
  mean_diagonal_ = survey.sum(0) / static_cast<Real>(rows().total());

  // CG is blind to a common factor, and loses the square root of this spread at most.
  constexpr Real harmless_spread = 1.3;
  const bool has_moved = survey.maximum(0) * survey.maximum(1) > harmless_spread;
  const bool has_new_null_space =
      solver_ && survey.sum(2) != structure_ && (singular_regions() > 0 || survey.sum(1) == 0);
  if (!solver_ || has_new_null_space || rebuild_rule_.pays() || (has_moved && !settings_.takes_new_values)) {
    set_up();
    structure_ = survey.sum(2);
  } else if (has_moved) {
    solver_->update_preconditioner();
    ++counts_.updates;
  } else {
    return;
  }
  std::swap(reference_, spare_);
}

CsrMatrix SequenceSolver::download_matrix() const {
  CsrMatrix matrix = collective_allocate(rows().communicator(), [&] { return download(device_, A_->matrix()); });
  for (Real& value : matrix.value) value *= sign_;
  return matrix;
}

void SequenceSolver::set_up() {
  solver_.reset();
  const Communicator& ranks = rows().communicator();
  const SellMatrix<Real>& A = A_->matrix();
  const Array<GlobalIndex> ghosts =
      collective_allocate(ranks, [&] { return Array(device_, A.layout()->map.received().values); });
  const auto survey = reduce(device_, ranks, own_, SurveySymmetry{rows_of(A), own_.end, rows().first(), ghosts.view()});
  if (survey.sum(2) > 0) {
    log::warning(
        "the diagonal has both signs, so the solve may fail: negate the rows of one sign, in the matrix and in b");
  }
  if (settings_.method != KrylovMethod::gmres && !(std::abs(survey.sum(0)) <= 1e-8 * std::sqrt(survey.sum(1)))) {
    log::warning("the matrix is not symmetric, so flexible GMRES takes the place of CG");
    settings_.method = KrylovMethod::gmres;
  }
  solver_ = collective_allocate(ranks,
                                [&] { return std::make_unique<LinearSolver>(device_, A_, LinearSystem{}, settings_); });
  rebuild_rule_.reset();
  ++counts_.set_ups;
}

Real SequenceSolver::openfoam_unit(View<const Real> b, View<Real> x) {
  constexpr Real least = 1e-20;  // OpenFOAM's own.
  const Communicator& ranks = rows().communicator();
  const Real mean = reduce(device_, ranks, own_, RegionSum<Real>{{}, x}).sum(0) / static_cast<Real>(rows().total());
  A_->residual(x, b, {}, spare_.view());
  return least + reduce(device_, ranks, own_, ResidualScale{b, spare_.view(), {mean, row_sums_.view()}}).sum(0);
}

SolveReport SequenceSolver::solve(View<Real> b, StoppingRule rule, View<Real> x) {
  if (sign_ < 0) launch(device_, own_, Axpy<Real>{{-1, b}, {}, b});
  const Real scale = rule.unit == ResidualUnit::openfoam ? openfoam_unit(b, x) : 1;
  rule.absolute *= scale;
  SolveReport report = solver_->refine(b, rule, mean_diagonal_, x);
  if (report.iterations > 0 && std::isfinite(report.residual)) {
    rebuild_rule_.count_by_gain(report.iterations, std::log10(report.initial_residual / report.residual));
  }
  report.initial_residual /= scale;
  report.residual /= scale;
  return report;
}

}  // namespace eddyline
