/// Vectors and tensors of two or three components, for host and device. A component is a number or a pack of them.
#pragma once

#include <cmath>

#include "core/types.hpp"

namespace eddyline {

template <class T, int D>
struct Vec {
  T component[D];

  HOST_DEVICE constexpr T& operator[](int i) { return component[i]; }
  HOST_DEVICE constexpr const T& operator[](int i) const { return component[i]; }

  HOST_DEVICE constexpr Vec& operator+=(const Vec& other) {
    UNROLL for (int i = 0; i < D; ++i) component[i] += other[i];
    return *this;
  }
  HOST_DEVICE constexpr Vec& operator-=(const Vec& other) {
    UNROLL for (int i = 0; i < D; ++i) component[i] -= other[i];
    return *this;
  }
  template <class Factor>
  HOST_DEVICE constexpr Vec& operator*=(const Factor& factor) {
    UNROLL for (int i = 0; i < D; ++i) component[i] *= factor;
    return *this;
  }

  friend HOST_DEVICE constexpr Vec operator+(Vec a, const Vec& b) { return a += b; }
  friend HOST_DEVICE constexpr Vec operator-(Vec a, const Vec& b) { return a -= b; }
  friend HOST_DEVICE constexpr Vec operator-(Vec a) { return a *= -1.0F; }
  friend HOST_DEVICE constexpr Vec operator/(Vec a, Real divisor) { return a *= 1 / divisor; }
  template <class Factor>
  friend HOST_DEVICE constexpr Vec operator*(const Factor& factor, Vec a) {
    return a *= factor;
  }
};

/// Rows first: entry [i][j] of a velocity gradient is du_i / dx_j.
template <class T, int D>
using Tensor = Vec<Vec<T, D>, D>;

/// A point or direction on the host. In 2D its third component is zero.
using Vec3 = Vec<Real, 3>;

template <class T, int D>
HOST_DEVICE constexpr T dot(const Vec<T, D>& a, const Vec<T, D>& b) {
  T sum = a[0] * b[0];
  UNROLL for (int i = 1; i < D; ++i) sum += a[i] * b[i];
  return sum;
}

/// A x
template <class T, int D>
HOST_DEVICE constexpr Vec<T, D> dot(const Tensor<T, D>& A, const Vec<T, D>& x) {
  Vec<T, D> y{};
  UNROLL for (int i = 0; i < D; ++i) y[i] = dot(A[i], x);
  return y;
}

/// a b^T
template <class T, int D>
HOST_DEVICE constexpr Tensor<T, D> outer(const Vec<T, D>& a, const Vec<T, D>& b) {
  Tensor<T, D> A{};
  UNROLL for (int i = 0; i < D; ++i) A[i] = a[i] * b;
  return A;
}

template <class T, int D>
HOST_DEVICE constexpr Tensor<T, D> transpose(const Tensor<T, D>& A) {
  Tensor<T, D> B{};
  UNROLL for (int i = 0; i < D; ++i) { UNROLL for (int j = 0; j < D; ++j) B[i][j] = A[j][i]; }
  return B;
}

/// A B
template <class T, int D>
HOST_DEVICE constexpr Tensor<T, D> product(const Tensor<T, D>& A, const Tensor<T, D>& B) {
  Tensor<T, D> C{};
  UNROLL for (int i = 0; i < D; ++i) { UNROLL for (int k = 0; k < D; ++k) C[i] += A[i][k] * B[k]; }
  return C;
}

/// A : B, the sum of the products of their entries.
template <class T, int D>
HOST_DEVICE constexpr T contract(const Tensor<T, D>& A, const Tensor<T, D>& B) {
  T sum = dot(A[0], B[0]);
  UNROLL for (int i = 1; i < D; ++i) sum += dot(A[i], B[i]);
  return sum;
}

template <class T, int D>
HOST_DEVICE constexpr T trace(const Tensor<T, D>& A) {
  T sum = A[0][0];
  UNROLL for (int i = 1; i < D; ++i) sum += A[i][i];
  return sum;
}

template <class T, int D>
HOST_DEVICE constexpr Tensor<T, D> symmetric_part(const Tensor<T, D>& A) {
  return 0.5F * (A + transpose(A));
}

constexpr Vec3 cross(const Vec3& a, const Vec3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline Real norm(const Vec3& a) { return std::sqrt(dot(a, a)); }

}  // namespace eddyline
