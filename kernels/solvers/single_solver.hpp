#pragma once

#include <memory>
#include <optional>

#include "kernels/matrices/sell_matrix.hpp"
#include "kernels/solvers/fused_cg.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

/// A `LinearSolver` for b and x in single precision. The fused CG with a `SingleCycle` and a fixed matrix iterates in
/// that precision too. Where no x of floats meets the target, or with any other method, the solve ends in double
/// precision, and x is the rounded result. A solve only ever fails there. Every call is collective.
class SingleSolver {
 public:
  /// `wide` must outlive it.
  SingleSolver(LinearSolver& wide, ValueUse values);

  /// As those of `LinearSolver`.
  SolveReport solve(View<float> b, Real target, View<float> x) { return solve_from(nullptr, b, target, x); }
  SolveReport solve(View<float> b, Real target, SolutionHistory<float>& history, View<float> x) {
    return solve_from(&history, b, target, x);
  }

 private:
  SolveReport solve_from(SolutionHistory<float>* history, View<float> b, Real target, View<float> x);
  bool iterate_in_single(View<const float> b, Real target, View<float> x, SolveReport& report);
  void finish_in_double(View<const float> b, Real target, View<float> x, SolveReport& report);

  LinearSolver& wide_;
  Device& device_;
  Range rows_;
  std::unique_ptr<Products<float>> A_;
  std::optional<FusedCg<float>> cg_;
  Array<float> own_residual_;  ///< Empty if the cycle's input serves.
  View<float> residual_;
  Field<Real> widened_;  ///< b and x, from their first use on.
};

}  // namespace eddyline
