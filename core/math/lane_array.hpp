/// A GPU has no vector registers. Its packs are plain arrays, which one thread loads and stores 16 bytes at a time.
#pragma once

#include "core/types.hpp"

namespace eddyline {

template <class T, int W>
struct alignas(W * sizeof(T) < 16 ? W * sizeof(T) : 16) LaneArray {
  T values[W];

  HOST_DEVICE T& operator[](int lane) { return values[lane]; }
  HOST_DEVICE const T& operator[](int lane) const { return values[lane]; }

  template <class Function>
  HOST_DEVICE static LaneArray of(const Function& function) {
    LaneArray array;
    UNROLL for (int lane = 0; lane < W; ++lane) array[lane] = function(lane);
    return array;
  }

  friend HOST_DEVICE LaneArray operator+(LaneArray a, LaneArray b) {
    return of([&](int i) { return a[i] + b[i]; });
  }
  friend HOST_DEVICE LaneArray operator-(LaneArray a, LaneArray b) {
    return of([&](int i) { return a[i] - b[i]; });
  }
  friend HOST_DEVICE LaneArray operator*(LaneArray a, LaneArray b) {
    return of([&](int i) { return a[i] * b[i]; });
  }
  friend HOST_DEVICE LaneArray operator/(LaneArray a, LaneArray b) {
    return of([&](int i) { return a[i] / b[i]; });
  }
  friend HOST_DEVICE LaneArray operator-(T a, LaneArray b) {
    return of([&](int i) { return a - b[i]; });
  }
  friend HOST_DEVICE LaneArray operator-(LaneArray a) {
    return of([&](int i) { return -a[i]; });
  }
};

}  // namespace eddyline
