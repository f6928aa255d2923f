#pragma once

#include <string_view>

#include "discretization/subgrid/tensor_algebra.hpp"

namespace eddyline {

/// nu_t = c width^2 sqrt(B / g:g), where B is the second invariant of g g^T. Vreman, Phys. Fluids 16 (2004).
struct Vreman {
  static constexpr std::string_view name = "vreman";
  Real c = 0.08;

  /// B is the sum of the squares of the minors of g, which keeps its digits in a nearly pure shear.
  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& g, const T& width) const {
    const T inverse = T(1) / (contract(g, g) + least_size<Scalar<T>>);
    const T factor = static_cast<Scalar<T>>(c) * square(width);
    if constexpr (D == 2) {
      return factor * (fabs(g[0][0] * g[1][1] - g[0][1] * g[1][0]) * sqrt(inverse));
    } else {
      const Tensor<T, 3> minors = cofactors(g);
      return factor * sqrt(contract(inverse * minors, minors));
    }
  }
};

}  // namespace eddyline
