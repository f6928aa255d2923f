#pragma once

#include <memory>

#include "kernels/krylov/null_space.hpp"
#include "kernels/krylov/solution_history.hpp"
#include "kernels/solvers/device_krylov_space.hpp"
#include "kernels/solvers/solve_report.hpp"

namespace eddyline {

template <class T>
class FusedCg;

/// Solves A x = b on a device. Every call is collective.
class LinearSolver {
 public:
  LinearSolver(Device& device, const Communicator& communicator, const LinearSystem& system,
               const SolverSettings& settings);
  /// For a matrix that is on the device already, in the place of that of `system`.
  LinearSolver(Device& device, const std::shared_ptr<StoredOperator>& A, const LinearSystem& system,
               const SolverSettings& settings);
  /// For an operator that is not stored. The weights are those of `LinearSystem`.
  LinearSolver(Device& device, std::shared_ptr<LinearOperator> A, std::unique_ptr<Preconditioner> preconditioner,
               NullSpace null_space, const std::vector<float>& weights, SolverSettings settings);
  ~LinearSolver();

  const Distribution& rows() const { return A_->rows(); }
  /// The length that x needs: its rows and room for the ghosts.
  Index vector_size() const { return A_->columns(); }
  int singular_regions() const { return null_space_.region_count(); }

  /// Improves x until the residual's norm is at most `target`. Where A is singular, b loses its sum and x its mean.
  SolveReport solve(View<Real> b, Real target, View<Real> x) { return solve_from(nullptr, b, target, x); }
  /// The same, from the first guess of `history`, to which the solution is then added.
  SolveReport solve(View<Real> b, Real target, SolutionHistory<Real>& history, View<Real> x) {
    return solve_from(&history, b, target, x);
  }
  /// For b of any size, any rule whose unit is absolute, and A whose diagonal is of the order of `diagonal`. The
  /// residual is that of b as it is given, so a sum that no x can meet may be a failure. It costs a few more passes.
  SolveReport refine(View<const Real> b, const StoppingRule& rule, Real diagonal, View<Real> x);

  /// New values for a stored matrix, as `LinearOperator::update` takes them. Its singular regions must stay the same.
  void update_operator(View<const Real> values) { A_->update(values); }
  /// Follows the operator. It may lag behind, at the cost of iterations.
  void update_preconditioner() { preconditioner_->update(); }

  NormWeights norm_weights() const { return {norm_weights_.view()}; }
  /// b - A x, after `solve`.
  const Array<Real>& residual() const { return residual_; }

 private:
  friend class SingleSolver;

  SolveReport solve_from(SolutionHistory<Real>* history, View<Real> b, Real target, View<Real> x);
  /// With `spent` of the allowed iterations gone.
  SolveReport iterate(View<const Real> b, Real target, int spent, View<Real> x);
  KrylovOutcome correct(Norm kind, Real norm, Real aim, int max_iterations, Real diagonal, View<Real> x);
  KrylovOutcome run_method(const KrylovTask& task, Norm norm);
  Real residual_norm(Norm norm);

  Device& device_;
  SolverSettings settings_;
  std::shared_ptr<LinearOperator> A_;
  std::unique_ptr<Preconditioner> preconditioner_;
  NullSpace null_space_;
  Array<float> norm_weights_;
  Array<Real> residual_;
  DeviceKrylovSpace space_;
  std::unique_ptr<FusedCg<Real>> fused_;  ///< From its first run on.
};

}  // namespace eddyline
