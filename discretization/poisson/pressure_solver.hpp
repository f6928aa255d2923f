#pragma once

#include <vector>

#include "discretization/fields/snapshot.hpp"
#include "kernels/solvers/solve_report.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

enum class FirstGuess { zero, from_earlier_solutions };

/// Solves the pressure's Poisson equation, -M G q = b. Every call is collective. What it saves belongs to one grid.
template <class T>
class PressureSolver : public Stateful {
 public:
  /// Those in which it measures a residual, and so makes it a velocity.
  virtual NormWeights norm_weights() const = 0;

  /// Finds a q whose residual is at most `target`. In a region without an outflow, the sum of b is left out, and q
  /// has a mean of zero. It may change b.
  virtual SolveReport solve(View<T> b, Real target, FirstGuess guess, View<T> q) = 0;

  /// The next first guess is then zero.
  virtual void forget_solutions() {}

  /// Of a solve that has failed, for each cell.
  virtual std::vector<Real> residual() const = 0;
};

}  // namespace eddyline
