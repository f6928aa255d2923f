/// Sliced ELLPACK, as kernels see it.
///
/// Rows are grouped into slices. A slice has as many slots as its longest row, and stores slot after slot, each for all
/// of its rows, so neighbouring threads or lanes read neighbouring memory. Padding holds a zero and a valid column.
/// Where all the slots of a slice have consecutive columns, as in the structured parts of a mesh, only the first
/// column of each is stored: that saves a third of the traffic, and turns the CPU's gathers into plain loads.
#pragma once

#include <cstdint>
#include <functional>

#include "core/memory/view.hpp"

namespace eddyline {

struct alignas(8) SliceStart {
  std::uint32_t slot;    ///< The slots in all earlier slices.
  std::uint32_t column;  ///< The column numbers stored for them.
};

/// An entry of one row, or of a pack of rows. It indexes arrays of entries itself, and vectors through `column`.
template <class Row>
struct Slot {
  Offset at;
  Index column;
};

template <int W>
struct Slot<Rows<W>> {
  Rows<W> at;
  Columns<W> column;
};

/// The slots of a row, for a range-based loop or by number.
template <class Row>
struct Slots {
  Offset first;
  View<const Index> columns;
  int count;
  int height;
  int lane;
  bool consecutive;

  HOST_DEVICE Slot<Row> operator[](int k) const {
    const int stored = k * (consecutive ? 1 : height);
    if constexpr (std::is_integral_v<Row>) {
      return {first + k * height, columns.read_once(stored) + (consecutive ? lane : 0)};
    } else {
      if (!consecutive) prefetch_beyond<1024, CacheLevel::first>(columns.data + stored);
      return {{first + k * height}, {columns.data + stored, consecutive, lane}};
    }
  }

  struct Iterator {
    const Slots& slots;
    int k;
    HOST_DEVICE Slot<Row> operator*() const { return slots[k]; }
    HOST_DEVICE void operator++() { ++k; }
    HOST_DEVICE bool operator!=(int end) const { return k < end; }
  };
  HOST_DEVICE Iterator begin() const { return {*this, 0}; }
  HOST_DEVICE int end() const { return count; }
};

/// Where a matrix has entries. Several arrays of entries may share one pattern.
struct PatternView {
  const SliceStart* slices;
  View<const Index> columns;
  int height;
  float entries_per_row;  ///< Without padding.
  float bytes_per_row;    ///< Of the slices and column numbers.

  /// The traffic of a row, if each of its entries has `bytes_per_entry` of data.
  double bytes(double bytes_per_entry) const { return bytes_per_row + entries_per_row * bytes_per_entry; }

  HOST_DEVICE Index slice_of(Index row) const { return static_cast<Index>(unsigned(row) / (on_gpu ? 32U : height)); }
  template <int W>
  HOST_INLINE Index slice_of(Rows<W> rows) const {
    return static_cast<Index>(rows.first >> 3);
  }

  HOST_DEVICE Slots<Index> slots_of(Index row) const { return locate<Index>(row, on_gpu ? 32 : height); }
  template <int W>
  HOST_INLINE Slots<Rows<W>> slots_of(Rows<W> rows) const {
    return locate<Rows<W>>(rows.first, 8);
  }

 private:
  template <class Row>
  HOST_DEVICE Slots<Row> locate(unsigned row, unsigned rows_in_slice) const {
    const SliceStart start = slices[row / rows_in_slice];
    const SliceStart next = slices[row / rows_in_slice + 1];
    const unsigned lane = row % rows_in_slice;
    const bool consecutive = next.column - start.column == next.slot - start.slot;
    return {.first = Offset{start.slot} * rows_in_slice + lane,
            .columns = columns.from(start.column + (consecutive ? 0 : lane)),
            .count = static_cast<int>(next.slot - start.slot),
            .height = static_cast<int>(rows_in_slice),
            .lane = static_cast<int>(lane),
            .consecutive = consecutive};
  }
};

template <class T>
struct SellView {
  PatternView pattern;
  View<const T> value;
  float columns_per_row;
  int threads_per_row;  ///< That a GPU should use.

  /// Of the matrix and of the vector that it multiplies.
  double bytes() const { return pattern.bytes(sizeof(T)) + columns_per_row * sizeof(T); }
  double flops() const { return 2 * pattern.entries_per_row; }

  /// (A x)[row], or the part of it from every `step`th slot.
  template <class Row, class... Part>
  HOST_DEVICE Lanes<T, Row> times(View<const T> x, Row row, Part... first_and_step) const {
    return sum_over(x, row, std::identity(), first_and_step...);
  }

  /// (A f(x))[rows]
  template <int W, class Function>
  HOST_INLINE Pack<T, W> sum_over(View<const T> x, Rows<W> rows, const Function& f) const {
    const Slots<Rows<W>> slots = pattern.slots_of(rows);
    const auto product = [&]() __attribute__((always_inline)) {
      Pack<T, W> sum = 0;
      for (const auto slot : slots) sum += value.read_once(slot.at) * f(x[slot.column]);
      return sum;
    };
    // With two copies of the loop, neither asks for each slot whether the columns are consecutive.
    if (!slots.consecutive || slots.count == 0) return product();
    prefetch_beyond<1024>(x.data + slots.columns[0]);  // The outermost diagonals have left the cache.
    prefetch_beyond<1024>(x.data + slots.columns[slots.count - 1]);
    return product();
  }

  /// Slots are taken in batches and without branches, so that a GPU has all their loads in flight at once.
  template <class Function>
  HOST_DEVICE T sum_over(View<const T> x, Index row, const Function& f, int first = 0, int step = 1) const {
    constexpr int batch = 8;
    const Slots<Index> slots = pattern.slots_of(row);
    T sum = 0;
    for (int k = first; k < slots.count; k += batch * step) {
      Index column[batch];
      T entry[batch];
      UNROLL for (int j = 0; j < batch; ++j) {
        const bool exists = k + j * step < slots.count;
        column[j] = exists ? slots[k + j * step].column : 0;
        entry[j] = exists ? value.read_once(slots.first + (k + j * step) * slots.height) : 0;
      }
      UNROLL for (int j = 0; j < batch; ++j) sum += entry[j] * f(x[column[j]]);
    }
    return sum;
  }
};

}  // namespace eddyline
