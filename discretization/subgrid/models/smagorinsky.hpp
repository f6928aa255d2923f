#pragma once

#include <string_view>

#include "core/math/pack.hpp"

namespace eddyline {

/// nu_t = (c width)^2 sqrt(2 S:S). Smagorinsky, Mon. Weather Rev. 91 (1963).
struct Smagorinsky {
  static constexpr std::string_view name = "smagorinsky";
  Real c = 0.17;

  template <class T, int D>
  HOST_DEVICE T operator()(const Tensor<T, D>& g, const T& width) const {
    const Tensor<T, D> S = symmetric_part(g);
    return square(static_cast<Scalar<T>>(c) * width) * sqrt(T(2) * contract(S, S));
  }
};

}  // namespace eddyline
