#pragma once

#include <string_view>

#include "core/math/pack.hpp"

namespace eddyline {

/// nu_t = c width^2 sqrt(B / g:g), where B is the second invariant of g g^T. Vreman, Phys. Fluids 16 (2004).
struct Vreman {
  static constexpr std::string_view name = "vreman";
  Real c = 0.08;

  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& g, const T& width) const {
    const Tensor<T, D> b = product(g, transpose(g));
    const T B = fmax(T(0), 0.5 * (square(trace(b)) - contract(b, b)));
    return c * square(width) * sqrt(B / (trace(b) + least_divisor<Real>));
  }
};

}  // namespace eddyline
