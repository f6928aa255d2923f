/// Belos's Krylov loops, run on vectors that Belos never looks into.
#pragma once

#include <string>

#include "core/types.hpp"

namespace eddyline {

/// All that a Krylov method does. A vector is the address of its device memory.
class KrylovSpace {
 public:
  virtual ~KrylovSpace() = default;

  virtual GlobalIndex length() const = 0;
  virtual Real* borrow_vector() = 0;
  virtual void return_vector(Real* vector) = 0;

  /// z = a x + b y. A vector whose factor is zero is not read.
  virtual void combine(Real a, const Real* x, Real b, const Real* y, Real* z) = 0;
  virtual Real dot(const Real* x, const Real* y) = 0;
  /// y = A x. It writes the ghosts of x.
  virtual void multiply(Real* x, Real* y) = 0;
  /// z = M^-1 r
  virtual void precondition(const Real* r, Real* z) = 0;

  /// Until `end_watch`, `combine` measures what it writes to `residual` in the norm of the stopping rule. Once that has
  /// met `target` or is not a number, the space does no more work: Belos prepares the next direction before it tests.
  virtual void watch(const Real* residual, Real target) = 0;
  virtual bool watch_is_over() const = 0;
  virtual void end_watch() = 0;
};

struct KrylovTask {
  const Real* b;
  const Real* residual;  ///< b - A x, for the first guess.
  Real residual_norm;
  Real target;
  int max_iterations;
  Real* x;
};

inline constexpr const char* cg_breakdown = "CG broke down: the matrix or its preconditioner is not positive definite";

struct KrylovOutcome {
  int iterations = 0;
  std::string breakdown;  ///< Empty unless the method could not go on.
};

/// Iterates until the residual that it carries along is at most the target.
KrylovOutcome belos_cg(KrylovSpace& space, const KrylovTask& task);

/// Flexible GMRES. It iterates until the 2-norm of the residual has fallen by the factor that the task asks for.
KrylovOutcome belos_gmres(KrylovSpace& space, const KrylovTask& task, int restart_length);

}  // namespace eddyline
