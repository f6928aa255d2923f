#include "kernels/krylov/dense_inverse.hpp"

#include <Eigen/Eigenvalues>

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
  // Rows of L and of its inverse W are the columns of these.
  Eigen::MatrixXd L = Eigen::MatrixXd::Zero(size, size);
  Eigen::MatrixXd W = Eigen::MatrixXd::Zero(size, size);
  const Eigen::Map<const Eigen::MatrixXd> A(matrix.data(), size, size);
  for (int j = 0; j < size; ++j) {
    const Real pivot = A(j, j) - L.col(j).head(j).squaredNorm();
    if (!(pivot > cutoff * A(j, j))) continue;
    W(j, j) = 1 / std::sqrt(pivot);
    for (int i = j + 1; i < size; ++i) L(j, i) = (A(i, j) - L.col(i).head(j).dot(L.col(j).head(j))) * W(j, j);
    for (int k = 0; k < j; ++k) W.col(j).head(k + 1) -= W(j, j) * L(k, j) * W.col(k).head(k + 1);
  }
  Eigen::MatrixXd inverse = W.triangularView<Eigen::Upper>() * W.transpose();
  return {inverse.data(), inverse.data() + inverse.size()};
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
