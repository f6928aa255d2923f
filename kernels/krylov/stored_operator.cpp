#include "kernels/krylov/stored_operator.hpp"

#include "kernels/krylov/difference_kernels.hpp"
#include "kernels/matrices/product_kernels.hpp"

namespace eddyline {
namespace {

class SingleOperator final : public Products<float> {
 public:
  explicit SingleOperator(const SellMatrix<Real>& A) : A_(A.device(), A.layout()), row_sums_(A.device(), A.rows()) {
    launch(A.device(), {0, A.rows()}, NarrowRows{rows_of(A), A_.values(), row_sums_.view()});
  }

  const Distribution& rows() const override { return A_.layout()->columns; }
  Index columns() const override { return A_.columns(); }

  void queue_multiply(View<float> x, View<float> y, Real* totals) override {
    A_.run(x, Kept<MultiplyDifferences>{{A_.view(), row_sums_.view(), x, {}, {}, y}, totals});
  }
  Real residual(View<float> x, View<const float> b, NormWeights weights, View<float> r) override {
    const MultiplyDifferences kernel{A_.view(), row_sums_.view(), x, b, weights, r};
    return rows().communicator().sum(A_.run(x, kernel).sum(0));
  }

 private:
  SellMatrix<float> A_;
  Array<float> row_sums_;
};

}  // namespace

StoredOperator::StoredOperator(Device& device, const Communicator& communicator, const CsrMatrix& matrix,
                               const SolverSettings& settings)
    : A_(device, matrix, {communicator, matrix.rows()}, Slicing::sliced,
         settings.takes_new_values || !matrix.source.empty() ? ValueUse::changing : ValueUse::fixed) {}

Real StoredOperator::multiply(View<Real> x, View<Real> y) {
  return rows().communicator().sum(A_.run(x, MultiplyDot{A_.view(), x, y}).sum(0));
}

void StoredOperator::queue_multiply(View<Real> x, View<Real> y, Real* totals) {
  A_.run(x, Kept<MultiplyDot>{{A_.view(), x, y}, totals});
}

std::unique_ptr<Products<float>> StoredOperator::in_single_precision() { return std::make_unique<SingleOperator>(A_); }

Real StoredOperator::residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) {
  return rows().communicator().sum(A_.run(x, Residual{A_.view(), x, b, weights, r}).sum(0));
}

}  // namespace eddyline
