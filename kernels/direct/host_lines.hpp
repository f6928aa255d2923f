/// What works on a tile of lines on the host. The tile has a row for each place along the lines, and a column for each
/// line. Two real lines make a complex one.
#pragma once

#include <algorithm>
#include <vector>

#include "kernels/direct/lines.hpp"

namespace eddyline::direct {

/// With packs, a row is one complex pack. With scalars it takes the columns in pairs, as the threads of a GPU do.
template <class Lane, int Columns>
struct HostLines {
  using Number = Lane;
  using T = Scalar<Number>;
  static constexpr int pitch = Columns;
  static constexpr int modes_at_once = 4;

  Index first;
  Index count;  ///< Of the lines that exist. The other columns hold zeros.
  Index length;

  /// Room for two tiles, which belongs to the calling thread.
  T* tiles() const {
    struct alignas(64) Row {
      T values[Columns];
    };
    thread_local std::vector<Row> rows;
    if (std::ssize(rows) < 2 * length) rows.resize(2 * length);
    return reinterpret_cast<T*>(rows.data());
  }

  /// Calls `visit(item, column)` for each complex column.
  template <class Visit>
  HOST_INLINE void for_each(Index items, const Visit& visit) const {
    constexpr int step = std::is_same_v<Number, T> ? 2 : Columns;
    for (Index item = 0; item < items; ++item) {
      for (int column = 0; column < Columns; column += step) visit(item, column);
    }
  }

  void load(const Passage<const T>& from, T* tile) const {
    if (count < Columns) std::fill_n(tile, length * pitch, T(0));
    for_each_cell(from, tile, [](const T& cell, T& entry) { entry = cell; });
  }
  void store(T* tile, const Passage<T>& to) const {
    for_each_cell(to, tile, [](T& cell, T entry) { cell = entry; });
  }
  void add(T* tile, const Passage<T>& to) const {
    for_each_cell(to, tile, [](T& cell, T entry) { cell += entry; });
  }

 private:
  template <class Value, class Move>
  HOST_INLINE void for_each_cell(const Passage<Value> passage, T* __restrict tile, const Move& move) const {
    constexpr int run = 8;
    const Lines& lines = passage.lines;
    Value* __restrict const values = passage.values.data;
    const Index n = length;
    if (!lines.starts && lines.are_interleaved() && first % lines.across + Columns <= lines.across &&
        count == Columns) {
      const Lines::Line line = lines[first];
      for (Index j = 0; j < n; ++j) {
        Value* const cells = values + lines.position(line, j);
        T* const entries = tile + passage.place_of(j, n) * pitch;
        UNROLL for (int column = 0; column < Columns; ++column) move(cells[column], entries[column]);
      }
      return;
    }
    const Index in_runs = lines.shifts[0] >= 3 ? n - n % run : 0;
    const Offset step = lines.steps[0];
    for (int column = 0; column < count; ++column) {
      const Lines::Line line = lines[first + column];
      for (Index j = 0; j < in_runs; j += run) {
        Value* const cells = values + lines.position(line, j);
        T* const even = tile + column + passage.place_of(j, n) * pitch;
        T* const odd = tile + column + passage.place_of(j + 1, n) * pitch;
        if (passage.is_folded) {
          UNROLL for (int k = 0; k < run; ++k)
              move(cells[k * step], k % 2 == 0 ? even[k / 2 * pitch] : odd[-(k / 2) * pitch]);
        } else {
          UNROLL for (int k = 0; k < run; ++k) move(cells[k * step], even[k * pitch]);
        }
      }
      for (Index j = in_runs; j < n; ++j)
        move(values[lines.position(line, j)], tile[passage.place_of(j, n) * pitch + column]);
    }
  }
};

}  // namespace eddyline::direct
