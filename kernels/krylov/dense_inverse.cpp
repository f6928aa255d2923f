#include "kernels/krylov/dense_inverse.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <numeric>
#include <utility>

namespace eddyline {

std::vector<Real> pseudo_inverse(const std::vector<Real>& matrix, int size, Real cutoff) {
  if (size == 0) return {};
  const Eigen::MatrixXd A = Eigen::Map<const Eigen::MatrixXd>(matrix.data(), size, size);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> modes(A);
  const Real smallest = std::max(cutoff * modes.eigenvalues()[size - 1], 0.0);
  Eigen::MatrixXd half = modes.eigenvectors();
  for (int j = 0; j < size; ++j) {
    const Real lambda = modes.eigenvalues()[j];
    half.col(j) *= lambda > smallest ? 1 / std::sqrt(lambda) : 0;
  }
  const Eigen::MatrixXd inverse = half * half.transpose();
  return {inverse.data(), inverse.data() + inverse.size()};
}

std::vector<Real> pinned_inverse(const std::vector<Real>& matrix, int size, Real cutoff) {
  std::vector<Real> inverse = matrix;
  Eigen::Map<Eigen::MatrixXd> M(inverse.data(), size, size);
  const Eigen::VectorXd diagonal = M.diagonal();
  // The last pivot of a singular region holds the round-off of all its rows, which only the largest diagonal dwarfs.
  std::vector<int> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int row) { return std::fmax(diagonal[row], 0); });
  for (const int j : order) {
    const Real pivot = M(j, j);
    const Real factor = pivot > cutoff * diagonal[j] && pivot > 0 ? 1 / pivot : 0;
    M(j, j) = 1;
    M.col(j) *= factor;
    for (int i = 0; i < size; ++i) {
      if (i != j) M.col(i) -= std::exchange(M(j, i), 0) * M.col(j);
    }
  }
  return inverse;
}

Real largest_eigenvalue(const std::vector<Real>& diagonal, const std::vector<Real>& squares) {
  const auto size = static_cast<Eigen::Index>(diagonal.size());
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> modes;
  modes.computeFromTridiagonal(Eigen::Map<const Eigen::VectorXd>(diagonal.data(), size),
                               Eigen::Map<const Eigen::VectorXd>(squares.data(), size - 1).cwiseSqrt(),
                               Eigen::EigenvaluesOnly);
  return modes.eigenvalues()[size - 1];
}

CsrMatrix invert_level(const Distribution& rows, const CsrMatrix& A, decltype(pseudo_inverse) invert) {
  const auto size = static_cast<Index>(rows.total());
  std::vector<Real> dense(static_cast<std::size_t>(size) * size, 0);
  for (Index row = 0; row < A.rows(); ++row) {
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      dense[(rows.first() + row) * size + rows.original(A.column_ids[A.column[k]])] += A.value[k];
    }
  }
  rows.communicator().sum(dense);
  dense = invert(dense, size, 1e-10);

  CsrMatrix inverse;
  inverse.column_ids.resize(A.rows() > 0 ? size : 0);
  std::iota(inverse.column_ids.begin(), inverse.column_ids.end(), 0);
  for (Index row = 0; row < A.rows(); ++row) {
    for (Index column = 0; column < size; ++column) inverse.add(column, dense[(rows.first() + row) * size + column]);
    inverse.close_row();
  }
  return inverse;
}

}  // namespace eddyline
