/// Kernels whose row is a tile of cells. A team works on it in phases, which hand their results on in the kernel's
/// `Scratch`: a block of threads and its shared memory on a GPU, and a vector unit and its cache on the CPU.
///
///     team.for_each(Region<...>{}, VISIT_SITE { scratch.slope.store(at, ...); });
///     team.sync();
#pragma once

#include "core/device/kernel.hpp"

/// The head of a lambda for `for_each`.
#define VISIT_SITE [&](const Site<typename Team::Number>& at) __attribute__((always_inline))

namespace eddyline {

/// Its call operator takes the row, a team, the scratch and the totals. `team_size` is the threads on a GPU.
template <class K>
concept Tiled = Reduction<K> && requires {
  typename K::Scratch;
  K::team_size;
};

/// A place in a tile, and for a pack those that follow it along x.
template <class Number>
struct Site {
  static constexpr int lanes = sizeof(Number) / sizeof(Real);  // NOLINT(bugprone-sizeof-expression)
  Vec<int, 3> place;

  HOST_DEVICE Site moved(int axis, int steps) const {
    return {
        {place[0] + (axis == 0 ? steps : 0), place[1] + (axis == 1 ? steps : 0), place[2] + (axis == 2 ? steps : 0)}};
  }

  HOST_DEVICE static Number load(const Real* first) {
    if constexpr (lanes == 1) {
      return *first;
    } else {
      return Number::load(first);
    }
  }
  HOST_DEVICE static void store(const Number& value, Real* first) {
    if constexpr (lanes == 1) {
      *first = value;
    } else {
      value.store(first);
    }
  }
};

/// X by Y by Z places, from (X0, Y0, Z0) on.
template <int X, int Y, int Z, int X0, int Y0, int Z0>
struct Region {
  static constexpr int size = X * Y * Z;

  HOST_DEVICE static int number_of(const Vec<int, 3>& place) {
    return place[0] - X0 + X * (place[1] - Y0 + Y * (place[2] - Z0));
  }
  HOST_DEVICE static Vec<int, 3> place_of(unsigned number) {
    return {X0 + static_cast<int>(number % X), Y0 + static_cast<int>(number / X % Y),
            Z0 + (Z > 1 ? static_cast<int>(number / (X * Y)) : 0)};
  }
};

/// N numbers for each place of a region.
template <class Where, int N>
struct Patch {
  Real values[N][Where::size];

  template <class Number>
  HOST_DEVICE Number operator()(const Site<Number>& at, int component = 0) const {
    return at.load(&values[component][Where::number_of(at.place)]);
  }
  template <class Number>
  HOST_DEVICE Vec<Number, N> operator[](const Site<Number>& at) const {
    Vec<Number, N> vector;
    UNROLL for (int i = 0; i < N; ++i) vector[i] = (*this)(at, i);
    return vector;
  }
  template <class Number>
  HOST_DEVICE void store(const Site<Number>& at, const Vec<Number, N>& vector) {
    UNROLL for (int i = 0; i < N; ++i) at.store(vector[i], &values[i][Where::number_of(at.place)]);
  }
};

/// The team on the host. If the packs do not fill a line, its last one overlaps the one before: a phase that sums needs
/// whole packs.
template <class T>
struct HostTeam {
  using Number = T;
  Index next_row;  ///< The tile that it will do next, or at the end the present one.

  template <int X, int Y, int Z, int X0, int Y0, int Z0, class Visit>
  HOST_INLINE void for_each(Region<X, Y, Z, X0, Y0, Z0> /*where*/, const Visit& visit) const {
    constexpr int lanes = Site<T>::lanes;
    for (int z = Z0; z < Z0 + Z; ++z) {
      for (int y = Y0; y < Y0 + Y; ++y) {
        if constexpr (lanes == 1) {
          for (int x = X0; x < X0 + X; ++x) visit(Site<T>{{x, y, z}});
        } else {
          UNROLL for (int x = 0; x < X; x += lanes) visit(Site<T>{{X0 + (x + lanes > X ? X - lanes : x), y, z}});
        }
      }
    }
  }
  /// Waits until all have done their phase. The second also tells whether any has raised its flag.
  void sync() const {}
  bool any(bool flag) const { return flag; }
};

}  // namespace eddyline
