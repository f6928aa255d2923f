/// What the subgrid models need of a tensor. Their powers of the gradient would leave the range of a float, so they
/// take its size out first.
#pragma once

#include "core/math/pack.hpp"

namespace eddyline {

/// Stands for the size of what is zero. Its inverse is finite.
template <class T>
constexpr T least_size = std::is_same_v<T, float> ? 1e-37 : 1e-200;

/// A = size shape, and the magnitudes of the shape's entries sum to one, unless all are zero.
template <class T, int D>
struct ScaledTensor {
  T size = least_size<Scalar<T>>;
  Tensor<T, D> shape;

  HOST_DEVICE explicit ScaledTensor(const Tensor<T, D>& A) : shape(A) {
    UNROLL for (int i = 0; i < D; ++i) {
      T of_row = fabs(A[i][0]);
      UNROLL for (int j = 1; j < D; ++j) of_row += fabs(A[i][j]);
      size += of_row;
    }
    shape *= T(1) / size;
  }
};

template <class T>
HOST_DEVICE Tensor<T, 3> cofactors(const Tensor<T, 3>& A) {
  Tensor<T, 3> C;
  UNROLL for (int i = 0; i < 3; ++i) {
    UNROLL for (int j = 0; j < 3; ++j) {
      C[i][j] = A[(i + 1) % 3][(j + 1) % 3] * A[(i + 2) % 3][(j + 2) % 3] -
                A[(i + 1) % 3][(j + 2) % 3] * A[(i + 2) % 3][(j + 1) % 3];
    }
  }
  return C;
}

}  // namespace eddyline
