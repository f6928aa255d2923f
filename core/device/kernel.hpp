/// What a kernel is: a small named struct of views and numbers, with a call operator that handles one row.
#pragma once

#include <concepts>
#include <limits>
#include <string_view>
#include <type_traits>

#include "core/device/profile.hpp"
#include "core/math/pack.hpp"

namespace eddyline {

template <class K>
concept Kernel = std::is_trivially_copyable_v<K> && requires(const K kernel) {
  { K::name } -> std::convertible_to<std::string_view>;
  { K::family } -> std::convertible_to<Family>;
  { kernel.cost_per_row() } -> std::same_as<Cost>;
};

/// What a reducing kernel adds its row to: some sums, then some maxima of quantities that are not negative.
template <int Sums, int Maxima = 0, class T = Real>
struct Totals {
  static constexpr int sums = Sums;
  static constexpr int count = Sums + Maxima;
  template <class Other>
  using Of = Totals<Sums, Maxima, Other>;

  T values[count]{};

  HOST_DEVICE void add(int i, const T& term) { values[i] += term; }
  HOST_DEVICE void raise(int i, const T& candidate) { values[Sums + i] = fmax(values[Sums + i], candidate); }
  /// Of two factors in any precision, whose product need not be within the range of theirs.
  template <class Number>
  HOST_DEVICE void add_product(int i, const Number& a, const Number& b) {
    add(i, as<Real>(a) * as<Real>(b));
  }

  // A pack with more lanes than the totals is halved until it fits. On the CPU they have four, since g++ would compare
  // wider ones lane by lane.

  template <class Lane, int W>
  requires(W * sizeof(Real) > sizeof(T)) HOST_DEVICE void add(int i, const Pack<Lane, W>& terms) {
    add(i, widened(terms.template half<0>() + terms.template half<1>()));
  }
  template <class Lane, int W>
  requires(W * sizeof(Real) > sizeof(T)) HOST_DEVICE void raise(int i, const Pack<Lane, W>& candidates) {
    raise(i, widened(fmax(candidates.template half<0>(), candidates.template half<1>())));
  }
  template <class Lane, int W>
  requires(W * sizeof(Real) > sizeof(T))
      HOST_DEVICE void add_product(int i, const Pack<Lane, W>& a, const Pack<Lane, W>& b) {
    add_product(i, a.template half<0>(), b.template half<0>());
    add_product(i, a.template half<1>(), b.template half<1>());
  }
  template <class Number>
  HOST_DEVICE static auto widened(const Number& x) {
    if constexpr (sizeof(as<Real>(x)) == sizeof(T)) {
      return as<Real>(x);
    } else {
      return x;
    }
  }

  HOST_DEVICE T sum(int i) const { return values[i]; }
  HOST_DEVICE T maximum(int i) const { return values[Sums + i]; }

  /// Takes in entry `i` of the totals of other rows.
  HOST_DEVICE void merge(int i, const T& other) { values[i] = i < Sums ? values[i] + other : fmax(values[i], other); }
};

/// A kernel that names its `Totals` as `Result`, and takes them as a second argument.
template <class K>
concept Reduction = Kernel<K> && requires {
  typename K::Result;
};

/// A reduction that the host does not wait for. It leaves its totals for a later kernel, and those of a
/// launch on the halo stream behind them.
template <Reduction K>
struct Kept : K {
  Real* kept_totals;
};

template <class K>
concept Awaited = Reduction<K> && !requires {
  &K::kept_totals;
};

/// A kernel whose row is one long sum. A GPU may share that among `threads_per_row()` threads: thread t of T takes
/// `partial_sum(row, t, T)`, and one of them passes the total to `finish`.
template <class K>
concept Divisible = Kernel<K> && requires(const K kernel) {
  { kernel.threads_per_row() } -> std::same_as<int>;
  kernel.finish(Index{}, kernel.partial_sum(Index{}, 0, 1));
};

}  // namespace eddyline
