#pragma once

#include <string_view>

#include "discretization/subgrid/tensor_algebra.hpp"

namespace eddyline {

/// nu_t = (c width)^2 s3 (s1 - s2) (s2 - s3) / s1^2, where s1 >= s2 >= s3 are the singular values of g. It vanishes in
/// plane flows, in pure shear and rotation, and in axisymmetric strain, and grows as y^3 from a wall. Nicoud, Baya
/// Toda, Cabrit, Bose and Lee, Phys. Fluids 23 (2011).
struct Sigma {
  static constexpr std::string_view name = "sigma";
  Real c = 1.5;

  template <class T>
  HOST_DEVICE T operator()(const Tensor<T, 2>& /*g*/, const T& /*width*/) const {
    return 0;
  }

  /// The two smaller values come from the determinant and the cofactors, which keep their digits where they are tiny.
  template <class T>
  HOST_DEVICE T operator()(const Tensor<T, 3>& gradient, const T& width) const {
    using R = Scalar<T>;
    const ScaledTensor<T, 3> scaled(gradient);
    const Tensor<T, 3>& g = scaled.shape;
    const T s1 = sqrt(largest_eigenvalue(product(g, transpose(g))) + least_divisor<R>);
    const T inverse_s1 = T(1) / s1;
    const Tensor<T, 3> minors = cofactors(g);
    const T s2_s3 = fabs(dot(g[0], minors[0])) * inverse_s1;
    const T squares = (contract(minors, minors) - square(s2_s3)) * square(inverse_s1);  // s2^2 + s3^2
    const T gap = sqrt(fmax(T(0), squares - T(2) * s2_s3));                             // s2 - s3
    const T s2 = R(0.5) * (gap + sqrt(fmax(T(0), squares + T(2) * s2_s3)));
    const T s3 = s2_s3 / (s2 + least_divisor<R>);
    const T rate = scaled.size * (s3 * fmax(T(0), s1 - s2) * gap * square(inverse_s1));
    return square(static_cast<R>(c) * width) * rate;
  }

  /// Of a symmetric tensor: mean + (1 + y) p, with y = 2 cos(acos(x) / 3) - 1. Packs have no such functions, so
  /// Newton's method solves y sqrt(y + 3) = sqrt(2 + 2 x), from within 0.3%.
  template <class T>
  HOST_DEVICE static T largest_eigenvalue(Tensor<T, 3> A) {
    using R = Scalar<T>;
    const T mean = R(1.0 / 3) * trace(A);
    UNROLL for (int i = 0; i < 3; ++i) A[i][i] -= mean;
    const T p = sqrt(R(1.0 / 6) * contract(A, A));
    const T twice_x = dot(A[0], cofactors(A)[0]) / (p * p * p + least_divisor<R>);
    const T r = sqrt(fmin(T(4), fmax(T(0), T(2) + twice_x)));
    T y = r / sqrt(T(3) + R(0.5) * r);
    constexpr int iterations = std::is_same_v<R, float> ? 1 : 2;
    UNROLL for (int i = 0; i < iterations; ++i) y -= (y * (y + T(3)) - r * sqrt(y + T(3))) / (R(1.5) * y + T(3));
    return mean + (T(1) + y) * p;
  }
};

}  // namespace eddyline
