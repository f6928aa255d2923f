/// Takes lines of cells to their modes, c = V^T b, or back, q = V c. A team holds a tile of lines in shared memory or
/// in its cache, so each pass reads and writes a vector once.
#pragma once

#include "core/device/kernel.hpp"
#include "kernels/direct/butterflies.hpp"
#include "kernels/direct/host_lines.hpp"

/// The head of a lambda for a team's `for_each`.
#define VISIT_ITEM [&](Index item, int column) __attribute__((always_inline))

namespace eddyline::direct {

/// A launch has a multiple of this many rows, and no tile has more lines.
constexpr int most_tile_lines = 32;
/// Two lines must fit into the shared memory of any GPU.
constexpr int most_tile_bytes = 64 * 1024;
/// The rows of a dense matrix are padded to a multiple of it.
constexpr int dense_padding = 8;

template <class T>
struct ModePair {
  alignas(2 * sizeof(Index)) Index places[2];
  Complex<T> weights[2];
};

/// `FourierModes` or `DenseModes`.
template <class T>
struct ModesView {
  Index length = 1;
  int stages = 0;
  std::uint64_t radices = 0;  ///< Four bits for each stage.
  Index pair_count = 0;
  View<const Complex<T>> roots;  ///< exp(-2 pi i k / length)
  View<const Complex<T>> twists;
  View<const ModePair<T>> pairs;
  View<const T> matrix;  ///< Of dense modes: for each input, its factors in all outputs.

  HOST_DEVICE int radix(int stage) const { return static_cast<int>(radices >> 4 * stage & 15); }
};

/// The eigenvalues of A, as the sum of a line's part and a mode's.
template <class T>
struct Spectrum {
  View<const T> of_lines;
  View<const T> of_modes;
  View<Real> net;  ///< If it is there, it takes the first mode of the first line.
};

enum class Direction {
  forward,
  inverse,
  both  ///< With the division by the eigenvalues in between. Only for Fourier modes.
};

/// Its rows are lines.
template <class T>
struct Transform {
  static constexpr std::string_view name = "transform";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = 64 / sizeof(T);
  Direction direction;
  ModesView<T> modes;
  Index line_count;
  Passage<const T> from;
  Passage<T> to;
  bool adds = false;  ///< To what is there.
  Spectrum<T> spectrum;

  Cost cost_per_row() const {
    const double flops = modes.matrix ? 2.0 * modes.length : 7.0 * (modes.stages + 1);
    return {.bytes = (adds ? 3.0 : 2.0) * sizeof(T) * modes.length,
            .flops = (direction == Direction::both ? 2 : 1) * flops * modes.length};
  }

  void operator()(Rows<lanes> rows) const { run_on_host<Pack<T, lanes / 2>>(static_cast<Index>(rows.first)); }
  void operator()(Index row) const {
    if (row % lanes == 0) run_on_host<T>(row);
  }

  /// `tile` has room for two, if the modes are dense.
  template <class Team>
  HOST_DEVICE void run(const Team& team, T* tile) const {
    team.load(from, tile);
    if (modes.matrix) {
      multiply(team, tile, tile + modes.length * team.pitch);
      tile += modes.length * team.pitch;
    } else {
      if (direction != Direction::inverse) pass_stages<Direction::forward>(team, tile);
      if (direction == Direction::forward) mix_pairs<Direction::forward>(team, tile);
      if (direction == Direction::both) mix_pairs<Direction::both>(team, tile);
      if (direction == Direction::inverse) mix_pairs<Direction::inverse>(team, tile);
      if (direction != Direction::forward) pass_stages<Direction::inverse>(team, tile);
    }
    adds ? team.add(tile, to) : team.store(tile, to);
  }

 private:
  template <class Number>
  __attribute__((noinline)) void run_on_host(Index first) const {
    if (first >= line_count) return;
    const HostLines<Number, lanes> team{first, std::min(lanes, line_count - first), modes.length};
    const Transform kernel = *this;  // No store can touch this copy.
    kernel.run(team, team.tiles());
  }

  template <class Team>
  HOST_DEVICE void multiply(const Team& team, const T* in, T* out) const {
    using Z = Complex<typename Team::Number>;
    constexpr int K = Team::modes_at_once;
    struct alignas(16) Factors {
      T of[K];
    };
    const Index n = modes.length;
    const Index padded = (n + dense_padding - 1) / dense_padding * dense_padding;
    team.for_each((n + K - 1) / K, VISIT_ITEM {
      Z sums[K];
      UNROLL for (int k = 0; k < K; ++k) sums[k] = {T(0), T(0)};
      const T* factors = modes.matrix.data + item * K;
      for (Index j = 0; j < n; ++j, factors += padded) {
        const Z x = Z::load(in + j * team.pitch + column);
        if constexpr (on_gpu) {
          const Factors all = *reinterpret_cast<const Factors*>(factors);
          UNROLL for (int k = 0; k < K; ++k) sums[k] = sums[k] + x * all.of[k];
        } else {
          UNROLL for (int k = 0; k < K; ++k) sums[k] = sums[k] + x * factors[k];
        }
      }
      UNROLL for (int k = 0; k < K; ++k) {
        if (item * K + k < n) sums[k].store(out + (item * K + k) * team.pitch + column);
      }
    });
  }

  /// The inverse is the conjugate transpose: the same stages, from the last to the first.
  template <Direction Way, class Team>
  HOST_DEVICE void pass_stages(const Team& team, T* tile) const {
    constexpr bool is_forward = Way == Direction::forward;
    if (is_forward && modes.twists) twist<Way>(team, tile);
    unsigned stride = is_forward ? modes.length : 1;
    for (int stage = 0; stage < modes.stages; ++stage) {
      const int radix = modes.radix(is_forward ? stage : modes.stages - 1 - stage);
      if (is_forward) stride /= radix;
      switch (radix) {
        case 8: pass_stage<8, Way>(team, stride, tile); break;
        case 4: pass_stage<4, Way>(team, stride, tile); break;
        case 2: pass_stage<2, Way>(team, stride, tile); break;
        case 3: pass_stage<3, Way>(team, stride, tile); break;
        case 5: pass_stage<5, Way>(team, stride, tile); break;
        default: pass_stage<7, Way>(team, stride, tile);
      }
      if (!is_forward) stride *= radix;
    }
    if (!is_forward && modes.twists) twist<Way>(team, tile);
  }

  /// Swapping the real and imaginary parts before and after conjugates all factors in between.
  template <int R, Direction Way, class Team>
  HOST_DEVICE void pass_stage(const Team& team, unsigned stride, T* tile) const {
    using Z = Complex<typename Team::Number>;
    constexpr bool is_forward = Way == Direction::forward;
    const Index count = modes.length / R;
    const Index groups = count / stride;
    const Index step = stride * team.pitch;
    const Complex<T>* const roots = modes.roots.data;
    team.for_each(
        count, VISIT_ITEM {
          const Index j = item % stride;
          T* const first = tile + ((item - j) * R + j) * team.pitch + column;
          Z x[R];
          UNROLL for (int k = 0; k < R; ++k) x[k] =
              is_forward ? Z::load(first + k * step) : Z::load(first + k * step).swapped();
          if (is_forward) butterfly(roots, count, x);
          if (stride > 1) {
            UNROLL for (int k = 1; k < R; ++k) x[k] = x[k] * roots[k * j * groups];
          }
          if (!is_forward) butterfly(roots, count, x);
          UNROLL for (int k = 0; k < R; ++k)(is_forward ? x[k] : x[k].swapped()).store(first + k * step);
        });
  }

  template <Direction Way, class Team>
  HOST_DEVICE void twist(const Team& team, T* tile) const {
    using Z = Complex<typename Team::Number>;
    team.for_each(
        modes.length, VISIT_ITEM {
          T* const entry = tile + item * team.pitch + column;
          const Complex<T> factor = modes.twists[item];
          (Z::load(entry) * (Way == Direction::forward ? factor : factor.conjugate())).store(entry);
        });
  }

  /// Between the complex transform and the real modes of its two lines.
  template <Direction Way, class Team>
  HOST_DEVICE void mix_pairs(const Team& team, T* tile) const {
    using Z = Complex<typename Team::Number>;
    team.for_each(
        modes.pair_count, VISIT_ITEM {
          const ModePair<T> pair = modes.pairs[item];
          T* const first = tile + pair.places[0] * team.pitch + column;
          T* const second = tile + pair.places[1] * team.pitch + column;
          const Complex<T> v = pair.weights[0];
          const Complex<T> w = pair.weights[1];
          Z a = Z::load(first);
          Z b = Z::load(second);
          if constexpr (Way != Direction::inverse) {
            const Z sum = a + b;
            const Z difference = (b - a).over_i();
            a = sum * v.re + difference * v.im;
            b = sum * w.re - difference * w.im;
          }
          if constexpr (Way == Direction::both) {
            if (item + column + team.first == 0 && spectrum.net) spectrum.net.store(0, *first);
            const Z of_lines = Z::load(spectrum.of_lines.data + team.first + column);
            a = divided(a, of_lines, spectrum.of_modes[pair.places[0]]);
            b = divided(b, of_lines, spectrum.of_modes[pair.places[1]]);
          }
          if constexpr (Way != Direction::forward) {
            const Z sum = a * v.re + b * w.re;
            const Z difference = (a * v.im - b * w.im).over_i();
            a = sum + difference;
            b = sum - difference;
          }
          a.store(first);
          b.store(second);
        });
  }

  /// The null space gets zero.
  template <class Number>
  HOST_DEVICE static Complex<Number> divided(const Complex<Number>& z, const Complex<Number>& of_lines, T of_mode) {
    const auto over = [](const Number& value, const Number& eigenvalue) __attribute__((always_inline)) {
      return if_positive(eigenvalue, value * (T(1) / eigenvalue), Number(0));
    };
    return {over(z.re, of_lines.re + of_mode), over(z.im, of_lines.im + of_mode)};
  }
};

}  // namespace eddyline::direct
