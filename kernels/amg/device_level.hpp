#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/amg/level_kernels.hpp"
#include "kernels/krylov/dense_inverse.hpp"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {

/// A level on the device, with what its part of a cycle needs. With S = diag(A)^(-1/2) on each level, the matrices are
/// S A S, S^-1 P S_coarse and its transpose R. The cycle is the same as before, but its smoothers are plain polynomials
/// that read no diagonal, and floats hold it in any units. A row that is one sealed region has no diagonal; its S is
/// zero.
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

// The largest eigenvalue of a level, from below. Both estimates bring out a single eigenvalue that lies 20% above
// those of 10^7 other rows; a smoother would amplify one much further out. They use the level's x and r, and are
// collective.

/// By Lanczos's method. It is at least one, the diagonal; and once it comes close to a known `bound`, it is that.
template <class T>
Real estimate_max_eigenvalue(Device& device, DeviceLevel<T>& level, Real bound = INFINITY) {
  constexpr int most_steps = 12;
  constexpr Real close = 0.93;
  const Range all{0, level.rows.owned()};
  View<T> v = level.x.view();
  View<T> w = level.r.view();
  launch(device, all, FillRandomly<T>{level.rows.first(), v, w});
  std::vector<Real> diagonal;
  std::vector<Real> squares;  // Beside the diagonal.
  Real largest = 1;
  for (int step = 0; step < most_steps; ++step, std::swap(v, w)) {
    // v is not normalised. w holds the vector before it, and becomes the next.
    multiply(level.A, v, {.bv = {static_cast<T>(step > 0 ? -squares.back() : 0), w}, .y = w});
    const auto sums = reduce(device, level.rows.communicator(), all, PairProducts<T>{v, w});
    if (!(sums.sum(0) > 0)) break;
    diagonal.push_back(sums.sum(1) / sums.sum(0));
    largest = std::fmax(largest, largest_eigenvalue(diagonal, squares));
    if (largest >= close * bound) return std::max(bound, 1.0);
    squares.push_back(sums.sum(2) / sums.sum(0) - square(diagonal.back()));
    if (!(squares.back() > 1e-4)) break;
    launch(device, all, Axpy<T>{{1, w}, {static_cast<T>(-diagonal.back()), v}, w});
  }
  return largest;
}

/// The larger of `level.max_eigenvalue` and that of the present A, with a quarter of the products and a single sum:
/// Chebyshev's recurrence stays bounded up to the former, and grows fast beyond.
template <class T>
Real revise_max_eigenvalue(Device& device, DeviceLevel<T>& level) {
  constexpr int degree = 10;
  const Range all{0, level.rows.owned()};
  View<T> x = level.x.view();
  View<T> y = level.r.view();
  launch(device, all, FillRandomly<T>{level.rows.first(), x, y});
  for (int i = 0; i < degree; ++i, std::swap(x, y)) {
    multiply(level.A, x, {.c = static_cast<T>(4 / level.max_eigenvalue), .au = {-2, x}, .bv = {-1, y}, .y = y});
  }
  multiply(level.A, x, {.y = y});
  const auto squares = reduce(device, level.rows.communicator(), all, PairProducts<T>{x, y});
  return std::fmax(level.max_eigenvalue, std::sqrt(squares.sum(2) / squares.sum(0)));
}

}  // namespace eddyline
