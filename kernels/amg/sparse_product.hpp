/// The product of sparse matrices, on a pattern that is known.
///
/// A matrix calls `visit(column, value)` for the entries of a row: for all, or for every `step`th from the `first`.
#pragma once

#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

/// Compressed sparse rows.
struct CompressedRows {
  View<const Index> start;
  View<const Index> column;
  View<Real> value;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit, int first = 0, int step = 1) const {
    for (Index k = start[row] + first, end = start[row + 1]; k < end; k += step) visit(column[k], value[k]);
  }
};

/// The transpose of compressed rows, which shares their values.
struct TransposedRows {
  struct alignas(8) Entry {
    Index column;
    Index place;
  };
  View<const Index> start;
  View<const Entry> entries;
  View<const Real> value;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit, int first = 0, int step = 1) const {
    for (Index k = start[row] + first, end = start[row + 1]; k < end; k += step) {
      const Entry entry = entries[k];
      visit(entry.column, value[entry.place]);
    }
  }
};

/// R A, term by term: a column may come several times.
struct RestrictedRows {
  TransposedRows R;
  SourcedRows A;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit, int first = 0, int step = 1) const {
    const auto visit_row = [&](Index k, Real r) { A.for_each(k, [&](Index column, Real a) { visit(column, r * a); }); };
    R.for_each(row, visit_row, first, step);
  }
};

/// Some consecutive entries of one row, or on the CPU all. They end where the next chunk begins.
struct alignas(8) Chunk {
  Index row;
  Index first;
};

/// How a GPU shares out a chunk. Each team takes some entries of the left row, and its threads those of the right rows.
struct ChunkShape {
  int width = 0;  ///< The most entries of a chunk.
  int teams = 1;
  int team_size = 1;
};

/// Where a column is among ascending ones, or `no_index`.
HOST_DEVICE Index place_among(const Index* columns, Index count, Index column) {
  Index place = 0;
  for (; count > 1; count -= count / 2) place += columns[place + count / 2] <= column ? count / 2 : 0;
  return columns[place] == column ? place : no_index;
}

/// result = left right, a chunk at a time. The columns of the result's rows ascend.
template <class Left>
struct SparseProduct {
  static constexpr std::string_view name = "sparse_product";
  static constexpr Family family = Family::spmv;
  Left left;
  CompressedRows right;
  View<const Chunk> chunks;
  ChunkShape shape;
  CompressedRows result;
  View<Index> place;  ///< Of each column in the present row. Only the CPU, which does one row at a time, is given it.
  Cost cost;          ///< Of a chunk.

  Cost cost_per_row() const { return cost; }

  HOST_DEVICE void operator()(Index number) const {
    const auto [row, first] = chunks[number];
    const Index count = chunks[number + 1].first - first;
    for (Index k = 0; k < count; ++k) {
      if (place) place.store(result.column[first + k], k);
      result.value.store(first + k, 0);
    }
    left.for_each(row, [&, first = first](Index middle, Real a) {
      right.for_each(middle, [&](Index column, Real b) {
        const Index k = place ? place[column] : place_among(result.column.data + first, count, column);
        if (k != no_index) result.value.data[first + k] += a * b;
      });
    });
  }
};

}  // namespace eddyline
