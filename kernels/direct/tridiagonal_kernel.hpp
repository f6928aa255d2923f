/// Solves (K + lambda H) x = b along each line, in place, by Gaussian elimination.
///
/// A pivot is kept as the link to the next cell plus the rest of the diagonal. That rest is then a sum of positive
/// terms, so nothing cancels even where lambda is below the round-off of K.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline::direct {

/// Its rows are lines, which lie side by side.
template <class T>
struct SolveLines {
  static constexpr std::string_view name = "tridiagonal";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = 32 / sizeof(T);
  Index length;
  Index line_count;
  bool is_periodic;
  View<const T> widths;
  View<const T> links;
  T total_width;
  View<const T> eigenvalues;  ///< Of each line.
  View<T> x;
  View<T> ratios;  ///< Scratch.
  View<Real> net;  ///< If it is there, the first line is singular, and this takes its sum.

  Cost cost_per_row() const {
    return {.bytes = (is_periodic ? 7.0 : 6.0) * sizeof(T) * length, .flops = (is_periodic ? 28.0 : 16.0) * length};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<T, Row>;
    const Index last = length - 1;
    const Number lambda = eigenvalues[row];
    const bool has_singular_line = net && first_of(row) == 0;
    const Number mean = has_singular_line ? if_positive(lambda, Number(0), Number(mean_of_first())) : Number(0);
    const auto next_cell = [&](Index j) __attribute__((always_inline)) {
      return Cell<Number>{at(x, j + 1)[row], widths[j + 1], links[j + 1]};
    };

    Number rest = lambda * widths[0];
    Number b = x[row] - mean * widths[0];
    Number solution = 0;
    if (is_periodic) {
      solution = solve_last_cell(lambda, mean, rest, b, next_cell);
      b += links[0] * solution;
    }
    rest += links[0];
    sweep(
        last, next_cell, [&](Index j, const Cell<Number>& next) __attribute__((always_inline)) {
          const Number inverse = T(1) / (rest + next.link);
          const Number ratio = next.link * inverse;
          at(x, j).store(row, b * inverse);
          at(ratios, j).store(row, ratio);
          b = next.b - mean * next.width + ratio * b;
          rest = lambda * next.width + ratio * rest;
        });
    if (!is_periodic) solution = quotient(b, rest + links[length]);

    at(x, last).store(row, solution);
    const auto eliminated = [&](Index k) __attribute__((always_inline)) {
      return Vec<Number, 2>{at(x, last - 1 - k)[row], at(ratios, last - 1 - k)[row]};
    };
    sweep(
        last, eliminated, [&](Index k, const Vec<Number, 2>& own) __attribute__((always_inline)) {
          solution = own[0] + own[1] * solution;
          at(x, last - 1 - k).store(row, solution);
        });
    if (has_singular_line) remove_mean_of_first();
  }

 private:
  template <class Number>
  struct Cell {
    Number b;
    T width;
    T link;  ///< To the cell before.
  };

  HOST_DEVICE static Offset first_of(Index row) { return row; }
  HOST_DEVICE static Offset first_of(Rows<lanes> rows) { return rows.first; }
  HOST_DEVICE View<T> at(View<T> array, Index j) const { return array.from(Offset{j} * line_count); }

  template <class Number>
  HOST_DEVICE static Number quotient(const Number& b, const Number& pivot) {
    return if_positive(pivot, b / pivot, Number(0));
  }

  /// Calls `step(j, load(j))` in order. A GPU has few lines for its threads, so each loads many cells at once.
  template <class Load, class Step>
  HOST_DEVICE static void sweep(Index count, const Load& load, const Step& step) {
    constexpr int batch = on_gpu ? 64 / sizeof(T) : 1;
    for (Index first = 0; first < count; first += batch) {
      decltype(load(0)) loaded[batch];
      UNROLL for (int k = 0; k < batch; ++k) loaded[k] = load(first + k < count ? first + k : first);
      UNROLL for (int k = 0; k < batch; ++k) {
        if (first + k < count) step(first + k, loaded[k]);
      }
    }
  }

  /// Of a periodic line, whose other cells then have it as their boundary at both ends.
  template <class Number, class Load>
  HOST_DEVICE Number solve_last_cell(const Number& lambda, const Number& mean, Number rest, Number b,
                                     const Load& next_cell) const {
    const T least_link = T(1e-15) * links[0];  // It keeps the links from underflowing, which is slow.
    Number to_last = links[0];
    Number last_rest = 0;
    Number last_b = 0;
    sweep(
        length - 1, next_cell, [&](Index /*j*/, const Cell<Number>& next) __attribute__((always_inline)) {
          const Number inverse = T(1) / (rest + (to_last + next.link));
          const Number ratio = next.link * inverse;
          last_rest += to_last * inverse * rest;
          last_b += to_last * inverse * b;
          to_last = ratio * to_last + least_link;
          b = next.b - mean * next.width + ratio * b;
          rest = lambda * next.width + ratio * rest;
        });
    return quotient(last_b + b, last_rest + rest);
  }

  HOST_DEVICE T mean_of_first() const {
    Real sum = 0;
    sweep(
        length, [&](Index j) { return at(x, j)[0]; }, [&](Index /*j*/, T b) { sum += b; });
    net.store(0, sum);
    return static_cast<T>(sum / total_width);
  }

  HOST_DEVICE void remove_mean_of_first() const {
    Real sum = 0;
    sweep(
        length, [&](Index j) { return widths[j] * at(x, j)[0]; }, [&](Index /*j*/, T part) { sum += part; });
    const auto mean = static_cast<T>(sum / total_width);
    sweep(
        length, [&](Index j) { return at(x, j)[0]; }, [&](Index j, T own) { at(x, j).store(0, own - mean); });
  }
};

}  // namespace eddyline::direct
