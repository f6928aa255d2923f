/// cuSPARSE's products. The library is loaded when they are asked for, so that the program runs without it.
#pragma once

#include <functional>

#include "core/device/device.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

enum class CusparseFormat { csr, sliced_ellpack };

struct CusparseProduct {
  std::function<void(const Real* x, Real* y)> multiply;  ///< Queues y = A x on the main stream.
  double bytes = 0;                                      ///< The least traffic of the format, without its padding.
};

/// For a GPU, and a matrix of one rank whose `column` holds the global numbers. `multiply` is empty if cuSPARSE is not
/// installed, or if the matrix is too large for 32-bit offsets.
CusparseProduct cusparse_product(Device& device, const CsrMatrix& matrix, CusparseFormat format);

#ifndef EDDYLINE_WITH_CUDA
inline CusparseProduct cusparse_product(Device& /*device*/, const CsrMatrix& /*matrix*/, CusparseFormat /*format*/) {
  return {};
}
#endif

}  // namespace eddyline
