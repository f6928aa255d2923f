#include "kernels/krylov/stored_operator.hpp"

#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/matrices/product_kernels.hpp"

namespace eddyline {
namespace {

SellMatrix<Real> store(Device& device, const CsrMatrix& matrix, const Distribution& rows, bool needs_sources) {
  if (!needs_sources) return {device, matrix, rows};
  CsrMatrix with_sources = matrix;
  with_sources.source = sources_of(matrix);
  return {device, with_sources, rows};
}

}  // namespace

StoredOperator::StoredOperator(Device& device, const Communicator& communicator, const CsrMatrix& matrix,
                               const SolverSettings& settings)
    : device_(device),
      takes_new_values_(settings.takes_new_values || !matrix.source.empty()),
      rows_(communicator, matrix.rows()),
      A_(store(device, matrix, rows_, takes_new_values_ && matrix.source.empty())) {}

Real StoredOperator::multiply(View<Real> x, View<Real> y) {
  return rows_.communicator().sum(A_.run(x, MultiplyDot{A_.view(), x, y}).sum(0));
}

Real StoredOperator::residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) {
  return rows_.communicator().sum(A_.run(x, Residual{A_.view(), x, b, weights, r}).sum(0));
}

void StoredOperator::update(View<const Real> values) {
  if (!takes_new_values_ && A_.pattern().slots() > 0) return LinearOperator::update(values);
  launch(device_, A_.slots(), A_.gather_from(values));
}

}  // namespace eddyline
