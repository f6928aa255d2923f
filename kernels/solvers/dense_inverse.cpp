#include "kernels/solvers/dense_inverse.hpp"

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

}  // namespace eddyline
