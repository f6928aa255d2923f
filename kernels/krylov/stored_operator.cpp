#include "kernels/krylov/stored_operator.hpp"

#include "kernels/matrices/product_kernels.hpp"

namespace eddyline {

StoredOperator::StoredOperator(Device& device, const Communicator& communicator, const CsrMatrix& matrix,
                               const SolverSettings& settings)
    : A_(device, matrix, {communicator, matrix.rows()}, Slicing::sliced,
         settings.takes_new_values || !matrix.source.empty() ? ValueUse::changing : ValueUse::fixed) {}

Real StoredOperator::multiply(View<Real> x, View<Real> y) {
  return rows().communicator().sum(A_.run(x, MultiplyDot{A_.view(), x, y}).sum(0));
}

Real StoredOperator::residual(View<Real> x, View<const Real> b, NormWeights weights, View<Real> r) {
  return rows().communicator().sum(A_.run(x, Residual{A_.view(), x, b, weights, r}).sum(0));
}

}  // namespace eddyline
