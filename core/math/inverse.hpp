#pragma once

#include "core/math/tensor.hpp"

namespace eddyline {

HOST_DEVICE Tensor<Real, 3> symmetric_inverse(const Tensor<Real, 3>& A) {
  const Tensor<Real, 3> cofactors{cross(A[1], A[2]), cross(A[2], A[0]), cross(A[0], A[1])};
  return cofactors / dot(A[0], cofactors[0]);
}

}  // namespace eddyline
