#pragma once

#include <string_view>

#include "core/math/pack.hpp"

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
  HOST_DEVICE T operator()(const Tensor<T, 3>& g, const T& width) const {
    const T squared_s1 = largest_eigenvalue(product(g, transpose(g))) + least_divisor<Real>;
    const T s1 = sqrt(squared_s1);
    const Tensor<T, 3> minors = cofactors(g);
    const T s2_s3 = fabs(dot(g[0], minors[0])) / s1;
    const T squares = (contract(minors, minors) - square(s2_s3)) / squared_s1;  // s2^2 + s3^2
    const T gap = sqrt(fmax(T(0), squares - 2.0 * s2_s3));                      // s2 - s3
    const T s2 = 0.5 * (gap + sqrt(fmax(T(0), squares + 2.0 * s2_s3)));
    return square(c * width) * s2_s3 * fmax(T(0), s1 - s2) * gap / (s2 * squared_s1 + least_divisor<Real>);
  }

  template <class T>
  HOST_DEVICE static Tensor<T, 3> cofactors(const Tensor<T, 3>& A) {
    Tensor<T, 3> C;
    UNROLL for (int i = 0; i < 3; ++i) {
      UNROLL for (int j = 0; j < 3; ++j) {
        C[i][j] = A[(i + 1) % 3][(j + 1) % 3] * A[(i + 2) % 3][(j + 2) % 3] -
                  A[(i + 1) % 3][(j + 2) % 3] * A[(i + 2) % 3][(j + 1) % 3];
      }
    }
    return C;
  }

  /// Of a symmetric tensor: mean + (1 + y) p, with y = 2 cos(acos(x) / 3) - 1. Packs have no such functions, so
  /// Newton's method solves y sqrt(y + 3) = sqrt(2 + 2 x), from within 0.3%.
  template <class T>
  HOST_DEVICE static T largest_eigenvalue(Tensor<T, 3> A) {
    const T mean = (1.0 / 3) * trace(A);
    UNROLL for (int i = 0; i < 3; ++i) A[i][i] -= mean;
    const T p = sqrt((1.0 / 6) * contract(A, A));
    const T twice_x = dot(A[0], cofactors(A)[0]) / (p * p * p + least_divisor<Real>);
    const T r = sqrt(fmin(T(4), fmax(T(0), 2.0 + twice_x)));
    T y = r / sqrt(3.0 + 0.5 * r);
    UNROLL for (int i = 0; i < 2; ++i) y -= (y * (y + 3.0) - r * sqrt(y + 3.0)) / (1.5 * y + 3.0);
    return mean + (1.0 + y) * p;
  }
};

}  // namespace eddyline
