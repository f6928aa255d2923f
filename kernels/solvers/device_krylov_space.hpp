#pragma once

#include <deque>
#include <vector>

#include "core/memory/array.hpp"
#include "kernels/krylov/linear_operator.hpp"
#include "kernels/krylov/preconditioner.hpp"
#include "kernels/trilinos/belos_krylov.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// Gives a Krylov method our kernels. Its vectors come from a pool, so only the first solve allocates, and two of the
/// three sums of a CG iteration are fused into the kernels that produce their terms.
class DeviceKrylovSpace final : public KrylovSpace {
 public:
  DeviceKrylovSpace(Device& device, LinearOperator& A, Preconditioner& M, NormWeights weights)
      : device_(device), rows_(A.rows()), A_(A), M_(M), weights_(weights) {}

  GlobalIndex length() const override { return rows_.total(); }
  /// Collective.
  Real* borrow_vector() override;
  void return_vector(Real* vector) override { idle_.push_back(vector); }

  void combine(Real a, const Real* x, Real b, const Real* y, Real* z) override;
  Real dot(const Real* x, const Real* y) override;
  void multiply(Real* x, Real* y) override;
  void precondition(const Real* r, Real* z) override;

  void watch(const Real* residual, Real target) override { watch_ = {residual, target}; }
  bool watch_is_over() const override { return watch_.is_over; }
  void end_watch() override { watch_ = {}; }

  /// For the watch and for `measure`.
  void set_norm(Norm norm) { norm_ = norm; }
  /// Runs `update`, and returns the norm of its result.
  Real measure(const Axpy<Real>& update);

 private:
  /// x . A x, from the last call if that was a product.
  struct KnownDot {
    const Real* x = nullptr;
    const Real* y = nullptr;
    Real value = 0;
  };

  struct Watch {
    const Real* residual = nullptr;
    Real target = 0;
    bool is_over = false;
  };

  Device& device_;
  Distribution rows_;
  LinearOperator& A_;
  Preconditioner& M_;
  NormWeights weights_;
  Norm norm_ = Norm::two;
  std::deque<Array<Real>> pool_;
  std::vector<Real*> idle_;
  KnownDot known_;
  Watch watch_;
};

}  // namespace eddyline
