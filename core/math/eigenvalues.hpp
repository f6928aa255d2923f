#pragma once

#include <algorithm>

#include "core/math/tensor.hpp"

namespace eddyline {

/// Of a matrix whose eigenvalues are real. It is exact if two are equal, and otherwise too large by under 1% of their
/// spread: the root of the characteristic cubic, y^3 - 3 y = 2 r, is bounded without trigonometry.
HOST_DEVICE Real largest_eigenvalue(Tensor<Real, 3> A) {
  const Real mean = trace(A) / 3;
  UNROLL for (int i = 0; i < 3; ++i) A[i][i] -= mean;
  const Real squared_spread = contract(A, transpose(A)) / 6;
  if (!(squared_spread > 1e-20 * square(mean))) return mean;
  const Real spread = std::sqrt(squared_spread);
  const Real rise = std::clamp(2 + dot(A[0], cross(A[1], A[2])) / (spread * squared_spread), 0.0, 4.0);  // 2 + 2 r
  return mean + spread * (1 + std::sqrt(rise / (3 + std::sqrt(rise) / 2)));
}

}  // namespace eddyline
