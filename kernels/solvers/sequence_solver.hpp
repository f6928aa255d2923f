#pragma once

#include <memory>

#include "kernels/krylov/solver_kernels.hpp"
#include "kernels/krylov/stored_operator.hpp"
#include "kernels/solvers/linear_solver.hpp"
#include "kernels/solvers/rebuild_rule.hpp"

namespace eddyline {

/// Solves one system after another on one pattern, and does no more for each than its values call for: it keeps the
/// preconditioner, updates it, or builds it anew. The matrices may be negative definite. Every call is collective.
class SequenceSolver {
 public:
  struct Counts {
    long set_ups = 0;
    long updates = 0;
  };

  /// The pattern takes `value_count` values.
  SequenceSolver(Device& device, SellMatrix<Real> pattern, Index value_count, SolverSettings settings);

  /// To be filled before each `take_values`. A large solver has them only until that ends.
  View<Real> values();
  /// Throws `InputError` if one is not finite.
  void take_values();

  Index vector_size() const { return A_->columns(); }
  /// It overwrites b. A right-hand side that no x can meet to the rule's bound is a failure.
  SolveReport solve(View<Real> b, StoppingRule rule, View<Real> x);

  /// With the last values, as they were given.
  CsrMatrix download_matrix() const;
  const Distribution& rows() const { return A_->rows(); }
  int singular_regions() const { return solver_->singular_regions(); }
  const Counts& counts() const { return counts_; }

 private:
  SurveyRows::Result store_values();
  void set_up();
  Real openfoam_unit(View<const Real> b, View<Real> x);

  Device& device_;
  SolverSettings settings_;
  std::shared_ptr<StoredOperator> A_;
  Range own_;
  Index value_count_;
  Array<Real> values_;
  Array<Real> reference_;  ///< The diagonal that the preconditioner was made for.
  Array<Real> spare_;
  Array<Real> row_sums_;
  Real sign_ = 1;  ///< The given matrix is this times `A_`.
  Real mean_diagonal_ = 1;
  Real structure_ = 0;  ///< The checksum of what decides the singular regions, at the last set-up.
  RebuildRule rebuild_rule_;
  std::unique_ptr<LinearSolver> solver_;
  Counts counts_;
};

}  // namespace eddyline
