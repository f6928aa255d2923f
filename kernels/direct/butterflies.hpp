/// Discrete Fourier transforms of a few complex numbers, X_k = sum x_j exp(-2 pi i j k / R), in registers.
#pragma once

#include "core/math/pack.hpp"

namespace eddyline::direct {

template <class Number>
struct alignas(std::is_arithmetic_v<Number> ? 2 * sizeof(Number) : alignof(Number)) Complex {
  Number re;
  Number im;

  /// From two numbers or packs that follow each other.
  HOST_DEVICE static Complex load(const Scalar<Number>* first) {
    if constexpr (!std::is_arithmetic_v<Number>) {
      return {Number::load(first), Number::load(first + sizeof(Number) / sizeof(*first))};
    } else if constexpr (on_gpu) {
      return *reinterpret_cast<const Complex*>(first);
    } else {
      return {first[0], first[1]};
    }
  }
  HOST_DEVICE void store(Scalar<Number>* first) const {
    if constexpr (!std::is_arithmetic_v<Number>) {
      re.store(first);
      im.store(first + sizeof(Number) / sizeof(*first));
    } else if constexpr (on_gpu) {
      *reinterpret_cast<Complex*>(first) = *this;
    } else {
      first[0] = re;
      first[1] = im;
    }
  }

  HOST_DEVICE Complex conjugate() const { return {re, -im}; }
  HOST_DEVICE Complex swapped() const { return {im, re}; }
  HOST_DEVICE Complex over_i() const { return {im, -re}; }
  HOST_DEVICE Complex operator+(const Complex& b) const { return {re + b.re, im + b.im}; }
  HOST_DEVICE Complex operator-(const Complex& b) const { return {re - b.re, im - b.im}; }
  HOST_DEVICE Complex operator*(Scalar<Number> b) const { return {re * b, im * b}; }
  HOST_DEVICE Complex operator*(const Complex<Scalar<Number>>& b) const {
    return {re * b.re - im * b.im, re * b.im + im * b.re};
  }
};

template <class Z>
HOST_DEVICE void butterfly_of_four(Z& a, Z& b, Z& c, Z& d) {
  const Z even = a + c;
  const Z odd = b + d;
  const Z first = a - c;
  const Z second = (b - d).over_i();
  a = even + odd;
  b = first + second;
  c = even - odd;
  d = first - second;
}

/// An odd radix takes exp(-2 pi i k / R) from `roots[k * step]`.
template <int R, class Number, class T>
HOST_DEVICE void butterfly(const Complex<T>* roots, int step, Complex<Number> (&x)[R]) {
  using Z = Complex<Number>;
  if constexpr (R == 2) {
    const Z sum = x[0] + x[1];
    x[1] = x[0] - x[1];
    x[0] = sum;
  } else if constexpr (R == 4) {
    butterfly_of_four(x[0], x[1], x[2], x[3]);
  } else if constexpr (R == 8) {
    constexpr T root_of_half = 0.70710678118654752440;
    butterfly_of_four(x[0], x[2], x[4], x[6]);
    butterfly_of_four(x[1], x[3], x[5], x[7]);
    const Z even[]{x[0], x[2], x[4], x[6]};
    const Z odd[]{x[1], (x[3] + x[3].over_i()) * root_of_half, x[5].over_i(), (x[7].over_i() - x[7]) * root_of_half};
    UNROLL for (int k = 0; k < 4; ++k) {
      x[k] = even[k] + odd[k];
      x[k + 4] = even[k] - odd[k];
    }
  } else {
    constexpr int half = R / 2;
    const Z first = x[0];
    Complex<T> w[half];
    Z sums[half];
    Z differences[half];
    UNROLL for (int j = 1; j <= half; ++j) {
      w[j - 1] = roots[j * step];
      sums[j - 1] = x[j] + x[R - j];
      differences[j - 1] = x[j] - x[R - j];
      x[0] = x[0] + sums[j - 1];
    }
    UNROLL for (int k = 1; k <= half; ++k) {
      Z cosines = first + sums[0] * w[k - 1].re;
      Z sines = differences[0] * w[k - 1].im;
      UNROLL for (int j = 2; j <= half; ++j) {
        const int turn = j * k % R;
        const Complex<T> root = turn <= half ? w[turn - 1] : w[R - turn - 1].conjugate();
        cosines = cosines + sums[j - 1] * root.re;
        sines = sines + differences[j - 1] * root.im;
      }
      x[k] = cosines - sines.over_i();
      x[R - k] = cosines + sines.over_i();
    }
  }
}

}  // namespace eddyline::direct
