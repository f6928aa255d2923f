#pragma once

#include <algorithm>

#include "meshes/forest/grading.hpp"

namespace eddyline {

/// How many times as long as wide the longest cell of a block grid is. A long graded axis is sampled by a shorter one.
inline Real aspect_ratio_of(const Box& box) {
  Box sample{.dimension = box.dimension, .grading = box.grading};
  for (int axis = 0; axis < box.dimension; ++axis)
    sample.upper[axis] = sample.cells[axis] = std::min(box.cells[axis], 64);
  const Grading over_mean(sample);
  const auto mean = [&](int axis) { return (box.upper[axis] - box.lower[axis]) / box.cells[axis]; };
  Real ratio = 1;
  for (int a = 0; a < box.dimension; ++a) {
    for (int b = 0; b < box.dimension; ++b) {
      if (a != b)
        ratio = std::max(ratio, mean(a) * over_mean.widths(a, 0).upper / (mean(b) * over_mean.widths(b, 0).lower));
    }
  }
  return ratio;
}

}  // namespace eddyline
