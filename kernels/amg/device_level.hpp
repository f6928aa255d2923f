#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {

/// A `ScaledLevel` on the device, with what its part of a cycle needs.
template <class T>
struct DeviceLevel {
  std::string name;
  std::string restrict_name = name + ".restrict";
  std::string prolong_name = name + ".prolong";
  std::string gather_name = name + ".gather";
  Distribution rows;
  SellMatrix<T> A;                      ///< On the coarsest level, its inverse.
  std::optional<SellMatrix<T>> P, R;    ///< From and to the next coarser level.
  std::optional<SellMatrix<T>> gather;  ///< After R, from `restricted`, if that level has fewer ranks.
  Array<T> scale;                       ///< S. The cycle reads that of the finest level only.
  Real max_eigenvalue = 0;              ///< Of A.
  std::vector<T> polynomial;
  Array<T> b, x, r, restricted;
  std::array<Array<T>, 2> spare;  ///< For smoothers of degree over two.
  std::function<void()> cycle;    ///< From b to x. On the finest level it lacks the last kernel.

  bool has_halo() const {
    return A.has_halo() || (P && (P->has_halo() || R->has_halo())) || (gather && gather->has_halo());
  }
};

/// Completes `kernel` with the matrix and x, and runs it.
template <class T>
void multiply(SellMatrix<T>& matrix, View<T> x, Multiply<T> kernel) {
  kernel.A = matrix.view();
  kernel.x = x;
  matrix.run(x, kernel);
}

}  // namespace eddyline
