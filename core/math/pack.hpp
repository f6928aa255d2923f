/// How one kernel source serves a GPU and a vector unit. A kernel is a template on its row. That is an `Index`, whose
/// numbers are scalars, or `Rows<W>`, whose numbers are packs of W lanes. The CPU takes packs wherever it can, and a
/// GPU where one row moves too few bytes to pay for its addresses.
#pragma once

#include <cmath>
#include <concepts>
#include <cstring>
#include <type_traits>
#include <utility>

#include "core/math/lane_array.hpp"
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
#ifdef __CUDACC__
  using Register = LaneArray<T, W>;
#else
  typedef T Register __attribute__((vector_size(W * sizeof(T))));  // An alias declaration would lose the attribute.
#endif
  Register lanes;

  Pack() = default;
  HOST_DEVICE Pack(T value) : lanes(value - Register{}) {}
  HOST_DEVICE static Pack of(Register lanes) {
    Pack pack;
    pack.lanes = lanes;
    return pack;
  }

  /// On a GPU, the first must have a pack's alignment if it is said to.
  HOST_DEVICE static Pack load(const T* first, [[maybe_unused]] bool is_aligned = false) {
#ifdef __CUDA_ARCH__
    return of(is_aligned ? *reinterpret_cast<const Register*>(first) : Register::of([&](int i) { return first[i]; }));
#else
    Pack pack;
    std::memcpy(&pack.lanes, first, sizeof(Register));
    return pack;
#endif
  }
  HOST_DEVICE void store(T* first, [[maybe_unused]] bool is_aligned = false) const {
#ifdef __CUDA_ARCH__
    if (is_aligned) *reinterpret_cast<Register*>(first) = lanes;
    UNROLL for (int lane = 0; lane < W && !is_aligned; ++lane) first[lane] = lanes[lane];
#else
    std::memcpy(first, &lanes, sizeof(Register));
#endif
  }

  /// Lane by lane: the gather instructions are slower than this on AMD's processors, and on Intel's since 2023.
  HOST_DEVICE static Pack gather(const T* values, const Index* indices) {
    return gather(values, indices, std::make_index_sequence<W>());
  }

  /// The lanes from the one before the first, or up to the one after the last.
  HOST_DEVICE Pack preceded_by(T value) const { return shifted<-1>(value, std::make_index_sequence<W>()); }
  HOST_DEVICE Pack followed_by(T value) const { return shifted<1>(value, std::make_index_sequence<W>()); }

  /// The first lanes, or the last. One lane is a scalar.
  template <int Which>
  HOST_DEVICE auto half() const {
    if constexpr (W == 2) {
      return lanes[Which];
    } else {
      return lanes_from<Which * W / 2>(std::make_index_sequence<W / 2>());
    }
  }

  HOST_DEVICE Pack& operator+=(const Pack& b) { return *this = of(lanes + b.lanes); }
  HOST_DEVICE Pack& operator-=(const Pack& b) { return *this = of(lanes - b.lanes); }
  HOST_DEVICE Pack& operator*=(const Pack& b) { return *this = of(lanes * b.lanes); }
  friend HOST_DEVICE Pack operator+(const Pack& a, const Pack& b) { return of(a.lanes + b.lanes); }
  friend HOST_DEVICE Pack operator-(const Pack& a, const Pack& b) { return of(a.lanes - b.lanes); }
  friend HOST_DEVICE Pack operator*(const Pack& a, const Pack& b) { return of(a.lanes * b.lanes); }
  friend HOST_DEVICE Pack operator/(const Pack& a, const Pack& b) { return of(a.lanes / b.lanes); }
  friend HOST_DEVICE Pack operator-(const Pack& a) { return of(-a.lanes); }
#ifdef __CUDACC__
  friend HOST_DEVICE Pack fmax(const Pack& a, const Pack& b) {
    return of(Register::of([&](int i) { return std::fmax(a.lanes[i], b.lanes[i]); }));
  }
  friend HOST_DEVICE Pack fmin(const Pack& a, const Pack& b) {
    return of(Register::of([&](int i) { return std::fmin(a.lanes[i], b.lanes[i]); }));
  }
  friend HOST_DEVICE Pack fabs(const Pack& a) {
    return of(Register::of([&](int i) { return std::fabs(a.lanes[i]); }));
  }
  friend HOST_DEVICE Pack if_positive(const Pack& test, const Pack& then, const Pack& otherwise) {
    return of(Register::of([&](int i) { return test.lanes[i] > 0 ? then.lanes[i] : otherwise.lanes[i]; }));
  }
#else
  friend HOST_DEVICE Pack fmax(const Pack& a, const Pack& b) { return of(a.lanes > b.lanes ? a.lanes : b.lanes); }
  friend HOST_DEVICE Pack fmin(const Pack& a, const Pack& b) { return of(a.lanes < b.lanes ? a.lanes : b.lanes); }
  friend HOST_DEVICE Pack fabs(const Pack& a) { return fmax(a, -a); }
  friend HOST_DEVICE Pack if_positive(const Pack& test, const Pack& then, const Pack& otherwise) {
    return of(test.lanes > 0 ? then.lanes : otherwise.lanes);
  }
#endif
  friend HOST_DEVICE bool any_positive(const Pack& a) {
#if defined(__AVX__) && !defined(__CUDACC__)  // g++ 12 would test the lanes one by one.
    if constexpr (std::is_same_v<T, double> && W == 4) return __builtin_ia32_movmskpd256(Register(a.lanes > 0)) != 0;
#endif
    bool found = false;
    for (int lane = 0; lane < W; ++lane) found |= a.lanes[lane] > 0;
    return found;
  }
  friend HOST_DEVICE Pack sqrt(const Pack& a) { return a.roots(std::make_index_sequence<W>()); }

 private:
  template <std::size_t... Lane>
  HOST_DEVICE static Pack gather(const T* values, const Index* indices, std::index_sequence<Lane...> /*lanes*/) {
    return of(Register{values[indices[Lane]]...});
  }
  template <int First, std::size_t... Lane>
  HOST_DEVICE Pack<T, W / 2> lanes_from(std::index_sequence<Lane...> /*lanes*/) const {
    return Pack<T, W / 2>::of(typename Pack<T, W / 2>::Register{lanes[First + Lane]...});
  }
  template <int Shift, std::size_t... Lane>
  HOST_DEVICE Pack shifted(T value, std::index_sequence<Lane...> /*lanes*/) const {
    const Pack moved = of(Register{lanes[(Lane + (W + Shift)) % W]...});
    const Pack is_outer = of(Register{T{Lane == (Shift < 0 ? 0 : W - 1)}...});
    return if_positive(is_outer, Pack(value), moved);
  }
  template <std::size_t... Lane>
  HOST_DEVICE Pack roots(std::index_sequence<Lane...> /*lanes*/) const {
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
  bool is_aligned = true;  ///< Whether `first` is a multiple of W. It matters to a GPU.
};

/// W positions that an array of indices gives. If they are `consecutive`, only the first is stored.
template <int W>
struct Columns {
  const Index* indices;
  bool consecutive;
  int shift;  ///< Added to the stored one, if they are consecutive.
};

/// W aligned positions that a pass through the array does not lead to, moved along by `shift`, which is from -2
/// to 2. The lanes that the shift takes beyond them are at `outer` and `outermost` instead.
template <int W>
struct Nearby {
  Offset first;
  int shift = 0;
  Offset outer = 0;
  Offset outermost = 0;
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
HOST_DEVICE Pack<To, W> as(const Pack<From, W>& pack) {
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
