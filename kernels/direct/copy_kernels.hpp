/// The kernels of the direct solver that only move or sample values.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline::direct {

enum class Move { pack, unpack, add };

/// A row moves `run` cells of a vector that lie `step` apart, to or from consecutive ones of a buffer.
template <class T>
struct MoveRuns {
  static constexpr std::string_view name = "move_runs";
  static constexpr Family family = Family::halo;
  Move move;
  View<const Index> starts;
  Index run;
  Index step;
  View<const T> from;
  View<T> to;

  Cost cost_per_row() const { return {.bytes = sizeof(Index) + 2.0 * run * sizeof(T)}; }

  HOST_DEVICE void operator()(Index row) const {
    const Index start = starts[row];
    for (Index k = 0; k < run; ++k) {
      if (move == Move::pack) {
        to.store(row * run + k, from[start + k * step]);
      } else {
        to.store(start + k * step, from[row * run + k] + (move == Move::add ? to[start + k * step] : 0));
      }
    }
  }
};

/// Between planes of `columns` cells, and a buffer with `chunk` of them for each rank in turn. The rows are the
/// columns.
template <class T>
struct MoveColumns {
  static constexpr std::string_view name = "move_columns";
  static constexpr Family family = Family::halo;
  static constexpr int lanes = 32 / sizeof(T);
  Move move;
  Index planes;
  Index columns;
  Index chunk;  ///< A multiple of the lanes.
  View<const T> from;
  View<T> to;

  Cost cost_per_row() const { return {.bytes = 2.0 * planes * sizeof(T)}; }

  HOST_DEVICE void operator()(Index column) const { move_column(column, column); }
  HOST_INLINE void operator()(Rows<lanes> rows) const { move_column(static_cast<Index>(rows.first), rows); }

  template <class Row>
  HOST_DEVICE void move_column(Index column, Row row) const {
    const Offset first = column - column % chunk;
    const Offset width = columns - first < chunk ? columns - first : chunk;
    for (Offset plane = 0; plane < planes; ++plane) {
      const Offset in_planes = plane * columns;
      const Offset in_buffer = first * (planes - 1) + plane * width;
      const bool packs = move == Move::pack;
      to.from(packs ? in_buffer : in_planes).store(row, from.from(packs ? in_planes : in_buffer)[row]);
    }
  }
};

/// The sum of squares of every `stride`th line of `length` cells.
template <class T>
struct SampleLines {
  static constexpr std::string_view name = "sample_lines";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  Index length;
  Index stride;
  View<const T> x;

  static Cost cost_per_row() { return {.bytes = sizeof(T), .flops = 2}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    totals.add(0, square(Real{x[row + row / length * length * (stride - 1)]}));
  }
};

}  // namespace eddyline::direct
