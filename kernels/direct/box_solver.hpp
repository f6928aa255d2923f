/// The direct solver of a `BoxSystem`, by fast diagonalization (Lynch, Rice and Thomas 1964).
#pragma once

#include <memory>

#include "core/memory/array.hpp"
#include "kernels/direct/box_plan.hpp"

namespace eddyline {

/// Every call is collective.
template <class T>
class BoxSolver {
 public:
  struct Outcome {
    Real net = 0;        ///< The sum of b, if A is singular.
    Real magnitude = 0;  ///< The root mean square of the solution, from a sample.
  };

  BoxSolver(Device& device, const Communicator& communicator, const BoxSystem& system, const BoxPlan& plan);
  ~BoxSolver();

  /// x = A^-1 b. If A is singular, the sum of b is spread over the volume and left out, and x has a mean of zero.
  Outcome solve(View<const T> b, View<T> x);

  /// A vector of the rank's rows, which a solve overwrites.
  Array<T>& spare() const;
  /// x += A^-1 r, for the r in `spare`.
  void correct(View<T> x);

 private:
  class Passes;
  std::unique_ptr<Passes> passes_;
};

}  // namespace eddyline
