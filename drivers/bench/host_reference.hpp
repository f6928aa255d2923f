/// Plain loops on the host, which the benchmarks' results are checked against. Every call is collective.
#pragma once

#include <cmath>
#include <numeric>
#include <vector>

#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

inline std::vector<Real> host_product(const CsrMatrix& A, const Distribution& rows, const std::vector<Real>& x) {
  const std::vector<Real> of_column = values_at(rows, x, A.column_ids);
  std::vector<Real> y(A.rows(), 0);
  for (Index row = 0; row < A.rows(); ++row) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) y[row] += A.value[k] * of_column[A.column[k]];
  }
  return y;
}

inline Real host_dot(const std::vector<Real>& x, const std::vector<Real>& y, const Communicator& communicator) {
  return communicator.sum(std::inner_product(x.begin(), x.end(), y.begin(), 0.0));
}

/// |x - reference| / |reference| in the 2-norm; zero if they are equal.
inline Real relative_difference(std::vector<Real> x, const std::vector<Real>& reference,
                                const Communicator& communicator) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= reference[i];
  const Real squared = host_dot(x, x, communicator);
  return squared == 0 ? 0 : std::sqrt(squared / host_dot(reference, reference, communicator));
}

}  // namespace eddyline
