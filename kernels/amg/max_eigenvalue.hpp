/// The largest eigenvalue of a level, from below. Both estimates bring out a single eigenvalue that lies 20% above
/// those of 10^7 other rows; a smoother would amplify one much further out. They use the level's x and r, and are
/// collective.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/amg/device_level.hpp"
#include "kernels/amg/update_kernels.hpp"

namespace eddyline {

/// By the power method. It is at least one, the diagonal.
template <class T>
Real estimate_max_eigenvalue(Device& device, DeviceLevel<T>& level) {
  constexpr int iterations = 45;
  const Range all{0, level.rows.owned()};
  View<T> x = level.x.view();
  View<T> y = level.r.view();
  const auto norm = [&](View<T> v) {
    return std::sqrt(reduce(device, level.rows.communicator(), all, Dot<T>{v, v}).sum(0));
  };
  launch(device, all, FillRandomly<T>{level.rows.first(), x, y});
  Real length = norm(x);
  for (int i = 0; i < iterations && length > 0; ++i, std::swap(x, y)) {
    multiply(level.A, x, {.c = static_cast<T>(1 / length), .y = y});
    length = norm(y);
  }
  return std::max(length, 1.0);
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
  const auto squares = reduce(device, level.rows.communicator(), all, TwoNorms<T>{x, y});
  return std::fmax(level.max_eigenvalue, std::sqrt(squares.sum(1) / squares.sum(0)));
}

}  // namespace eddyline
