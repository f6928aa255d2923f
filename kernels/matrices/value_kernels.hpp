/// Reads the entries of matrices row by row, and brings new values into one whose pattern stays.
#pragma once

#include <cmath>

#include "core/device/kernel.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

/// Padding holds a negative zero, and an entry never does, so an entry that is zero for now keeps its place.
constexpr Real padding_value = -0.0;
HOST_DEVICE bool is_padding(Real value) { return __builtin_bit_cast(std::uint64_t, value) == std::uint64_t{1} << 63; }

/// The rows of a sliced matrix in double precision.
struct StoredRows {
  PatternView pattern;
  View<const Real> value;

  double bytes() const { return pattern.bytes(sizeof(Real)); }

  /// Calls `visit(column, value)` for the slots of a row, also those of the padding.
  template <class Visit>
  HOST_DEVICE void for_each_slot(Index row, const Visit& visit) const {
    const Slots<Index> slots = pattern.slots_of(row);
    const int stride = slots.consecutive ? 1 : slots.height;
    const int shift = slots.consecutive ? slots.lane : 0;
    const Real* own = value.data + slots.first;
    const Index* column = slots.columns.data;
    for (int k = 0; k < slots.count; ++k, own += slots.height, column += stride) visit(*column + shift, *own);
  }

  /// The same for its entries.
  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    for_each_slot(row, [&](Index column, Real a) {
      if (!is_padding(a)) visit(column, a);
    });
  }

  HOST_DEVICE Real diagonal(Index row) const {
    Real sum = 0;
    for_each_slot(row, [&](Index column, Real a) { sum += column == row ? a : 0; });
    return sum;
  }
};

template <class T>
struct alignas(2 * sizeof(T)) RowEntry {
  Index column;
  T value;
};

/// Rows whose entries lie side by side.
template <class T>
struct ListedRows {
  View<const Index> begin;
  View<const Index> end;
  View<RowEntry<T>> entries;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    for (Index k = begin[row], last = end[row]; k < last; ++k) {
      const RowEntry<T> entry = entries[k];
      visit(entry.column, entry.value);
    }
  }
};

/// Counts the entries of some rows; or, given where they start, copies them.
template <class Matrix>
struct PackRows {
  static constexpr std::string_view name = "pack_rows";
  static constexpr Family family = Family::halo;
  Matrix A;
  View<const Index> rows;
  View<Index> start;
  View<RowEntry<Real>> packed;

  static Cost cost_per_row() { return {.bytes = 16 * sizeof(RowEntry<Real>)}; }

  HOST_DEVICE void operator()(Index i) const {
    Index next = packed ? start[i] : 0;
    A.for_each(rows[i], [&](Index column, Real a) {
      if (packed) packed.store(next, {column, a});
      ++next;
    });
    if (!packed) start.store(i, next);
  }
};

/// to[i] = factor values[source[i]], or padding without a source.
template <class T>
struct GatherValues {
  static constexpr std::string_view name = "gather_values";
  static constexpr Family family = Family::axpy;
  View<const Index> source;
  View<const Real> values;
  Real factor;
  View<T> to;

  Cost cost_per_row() const { return {.bytes = sizeof(Index) + sizeof(Real) + sizeof(T), .flops = 2}; }

  HOST_DEVICE void operator()(Index i) const {
    const Index place = source.read_once(i);
    const Real value = factor * values[place == no_index ? 0 : place] + 0.0;  // The sum is no negative zero.
    to.store(i, static_cast<T>(place == no_index ? padding_value : value));
  }
};

/// 1 / diag(A), or zero where that is zero.
struct InvertDiagonal {
  static constexpr std::string_view name = "invert_diagonal";
  static constexpr Family family = Family::spmv;
  StoredRows A;
  View<float> inverse;

  Cost cost_per_row() const { return {.bytes = A.bytes() + sizeof(float), .flops = 1}; }

  HOST_DEVICE void operator()(Index row) const {
    const Real diagonal = A.diagonal(row);
    inverse.store(row, static_cast<float>(diagonal != 0 ? 1 / diagonal : 0));
  }
};

}  // namespace eddyline
