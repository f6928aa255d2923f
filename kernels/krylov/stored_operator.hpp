#pragma once

#include "kernels/krylov/linear_operator.hpp"
#include "kernels/krylov/solver_settings.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {

/// A matrix in sliced ELLPACK.
class StoredOperator final : public LinearOperator {
 public:
  StoredOperator(Device& device, const Communicator& communicator, const CsrMatrix& matrix,
                 const SolverSettings& settings);
  /// Of a square matrix.
  explicit StoredOperator(SellMatrix<Real> A) : A_(std::move(A)) {}

  const Distribution& rows() const override { return A_.layout()->columns; }
  Index columns() const override { return A_.columns(); }
  Real multiply(View<Real> x, View<Real> y) override;
  void queue_multiply(View<Real> x, View<Real> y, Real* totals) override;
  std::unique_ptr<Products<float>> in_single_precision() override;
  Real residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) override;
  void update(View<const Real> values) override { A_.take(values); }

  SellMatrix<Real>& matrix() { return A_; }

 private:
  SellMatrix<Real> A_;
};

}  // namespace eddyline
