/// C++17, for the Trilinos adapters.
#pragma once

#include <vector>

#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

/// A symmetric matrix that is positive definite, or semi-definite with constants as its null space, and what is known
/// of its rows. All but the matrix may be empty.
struct LinearSystem {
  CsrMatrix matrix;
  int dimension = 0;
  std::vector<Real> coordinates;  ///< `dimension` for each row. Some of MueLu's options need them.
  std::vector<Real> volumes;      ///< The weights of the mean that is zero in each region where the matrix is singular.
  std::vector<float> norm_weights;  ///< Residuals are measured as sqrt(sum (w r)^2).
};

}  // namespace eddyline
