/// How one kernel source serves a GPU and a vector unit. A kernel is a template on its row. On a GPU the row is an
/// `Index` and its numbers are scalars; on the CPU it is `Rows<W>`, and its numbers are packs of W lanes.
#pragma once

#include <cmath>
#include <concepts>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/math/tensor.hpp"
#include "core/types.hpp"

namespace eddyline {

// The global ones would widen a float.
using std::fabs;
using std::fmax;
using std::fmin;
using std::sqrt;

/// W numbers in one vector register.
template <class T, int W>
struct Pack {
  typedef T Register __attribute__((vector_size(W * sizeof(T))));  // An alias declaration would lose the attribute.
  Register lanes;

  Pack() = default;
  HOST_INLINE Pack(T value) : lanes(value - Register{}) {}
  HOST_INLINE static Pack of(Register lanes) {
    Pack pack;
    pack.lanes = lanes;
    return pack;
  }

  HOST_INLINE static Pack load(const T* first) {
    Pack pack;
    std::memcpy(&pack.lanes, first, sizeof(Register));
    return pack;
  }
  HOST_INLINE void store(T* first) const { std::memcpy(first, &lanes, sizeof(Register)); }

  /// Lane by lane: the gather instructions are slower than this on AMD's processors, and on Intel's since 2023.
  HOST_INLINE static Pack gather(const T* values, const Index* indices) {
    return gather(values, indices, std::make_index_sequence<W>());
  }

  /// The lanes from the one before the first, or up to the one after the last.
  HOST_INLINE Pack preceded_by(T value) const { return shifted<-1>(value, std::make_index_sequence<W>()); }
  HOST_INLINE Pack followed_by(T value) const { return shifted<1>(value, std::make_index_sequence<W>()); }

  HOST_INLINE Pack& operator+=(const Pack& b) { return *this = of(lanes + b.lanes); }
  HOST_INLINE Pack& operator-=(const Pack& b) { return *this = of(lanes - b.lanes); }
  HOST_INLINE Pack& operator*=(const Pack& b) { return *this = of(lanes * b.lanes); }
  friend HOST_INLINE Pack operator+(const Pack& a, const Pack& b) { return of(a.lanes + b.lanes); }
  friend HOST_INLINE Pack operator-(const Pack& a, const Pack& b) { return of(a.lanes - b.lanes); }
  friend HOST_INLINE Pack operator*(const Pack& a, const Pack& b) { return of(a.lanes * b.lanes); }
  friend HOST_INLINE Pack operator/(const Pack& a, const Pack& b) { return of(a.lanes / b.lanes); }
  friend HOST_INLINE Pack operator-(const Pack& a) { return of(-a.lanes); }
  friend HOST_INLINE Pack fmax(const Pack& a, const Pack& b) { return of(a.lanes > b.lanes ? a.lanes : b.lanes); }
  friend HOST_INLINE Pack fmin(const Pack& a, const Pack& b) { return of(a.lanes < b.lanes ? a.lanes : b.lanes); }
  friend HOST_INLINE Pack if_positive(const Pack& test, const Pack& then, const Pack& otherwise) {
    return of(test.lanes > 0 ? then.lanes : otherwise.lanes);
  }
  friend HOST_INLINE bool any_positive(const Pack& a) {
#if defined(__AVX__) && !defined(__CUDACC__)  // g++ 12 would test the lanes one by one.
    if constexpr (std::is_same_v<T, double> && W == 4) return __builtin_ia32_movmskpd256(Register(a.lanes > 0)) != 0;
#endif
    bool found = false;
    for (int lane = 0; lane < W; ++lane) found |= a.lanes[lane] > 0;
    return found;
  }
  friend HOST_INLINE Pack fabs(const Pack& a) { return fmax(a, -a); }
  friend HOST_INLINE Pack sqrt(const Pack& a) { return a.roots(std::make_index_sequence<W>()); }

 private:
  template <std::size_t... Lane>
  HOST_INLINE static Pack gather(const T* values, const Index* indices, std::index_sequence<Lane...> /*lanes*/) {
    return of(Register{values[indices[Lane]]...});
  }
  template <int Shift, std::size_t... Lane>
  HOST_INLINE Pack shifted(T value, std::index_sequence<Lane...> /*lanes*/) const {
    const Pack moved = of(Register{lanes[(Lane + W + Shift) % W]...});
    const Pack is_outer = of(Register{T{Lane == (Shift < 0 ? 0 : W - 1)}...});
    return of(is_outer.lanes > 0 ? Pack(value).lanes : moved.lanes);
  }
  template <std::size_t... Lane>
  HOST_INLINE Pack roots(std::index_sequence<Lane...> /*lanes*/) const {
    return of(Register{std::sqrt(lanes[Lane])...});
  }
};

/// A choice without a branch. What is not a number is not positive.
HOST_DEVICE Real if_positive(Real test, Real then, Real otherwise) { return test > 0 ? then : otherwise; }
template <std::same_as<float> T>
HOST_DEVICE T if_positive(T test, T then, T otherwise) {
  return test > 0 ? then : otherwise;
}
HOST_DEVICE bool any_positive(Real a) { return a > 0; }

template <class T, int D>
HOST_DEVICE Vec<T, D> if_positive(const T& test, Vec<T, D> then, const Vec<T, D>& otherwise) {
  UNROLL for (int i = 0; i < D; ++i) then[i] = if_positive(test, then[i], otherwise[i]);
  return then;
}

/// Keeps a quotient zero where its numerator and its denominator both vanish.
template <class T>
constexpr T least_divisor = std::is_same_v<T, float> ? 1e-30 : 1e-200;

/// W consecutive rows, or positions in an array.
template <int W>
struct Rows {
  Offset first;
};

/// W positions that an array of indices gives. If they are `consecutive`, only the first is stored.
template <int W>
struct Columns {
  const Index* indices;
  bool consecutive;
  int shift;  ///< Added to the stored one, if they are consecutive.
};

/// W consecutive positions that a pass through the array does not lead to, moved along by `shift`, which is -1, 0 or 1.
/// The lane that the shift takes beyond them is at `outer` instead.
template <int W>
struct Nearby {
  Offset first;
  int shift = 0;
  Offset outer = 0;
};

namespace detail {
template <class T, class Position>
struct LanesOf {
  using Type = T;
};
template <class T, int W, template <int> class Position>
struct LanesOf<T, Position<W>> {
  using Type = Pack<T, W>;
};
}  // namespace detail

/// The type that holds a `T` for each lane of a row.
template <class T, class Row>
using Lanes = typename detail::LanesOf<std::remove_const_t<T>, Row>::Type;

/// The type of one lane of a number.
template <class Number>
struct ScalarOf {
  using Type = Number;
};
template <class T, int W>
struct ScalarOf<Pack<T, W>> {
  using Type = T;
};
template <class Number>
using Scalar = typename ScalarOf<Number>::Type;

/// A scalar, pack or vector in another precision.
template <class To, class From>
requires std::is_arithmetic_v<From> HOST_DEVICE To as(From value) { return static_cast<To>(value); }

template <class To, class From, int W>
HOST_INLINE Pack<To, W> as(const Pack<From, W>& pack) {
  using Result = Pack<To, W>;
  // Written lane by lane, this becomes one instruction; g++ 12 makes four of __builtin_convertvector.
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...> /*lanes*/) __attribute__((always_inline)) {
    return Result::of(typename Result::Register{static_cast<To>(pack.lanes[Lane])...});
  }
  (std::make_index_sequence<W>());
}

template <class To, class From, int D>
HOST_DEVICE auto as(const Vec<From, D>& vector) {
  Vec<decltype(as<To>(vector[0])), D> result{};
  UNROLL for (int i = 0; i < D; ++i) result[i] = as<To>(vector[i]);
  return result;
}

}  // namespace eddyline
