/// Brings new values into a matrix whose pattern stays.
#pragma once

#include "core/device/kernel.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

/// A sliced pattern whose values lie elsewhere, in any order.
struct SourcedRows {
  PatternView pattern;
  View<const Index> source;  ///< Of each slot; `no_index` for padding.
  View<const Real> values;

  double bytes() const { return pattern.bytes(sizeof(Index) + sizeof(Real)); }

  /// Calls `visit(slot, value)` for the entries of a row: for all, or for every `step`th from the `first`.
  template <class Visit>
  HOST_DEVICE void for_each_slot(Index row, const Visit& visit, int first = 0, int step = 1) const {
    const Slots<Index> slots = pattern.slots_of(row);
    for (int k = first; k < slots.count; k += step) {
      const Slot<Index> slot = slots[k];
      const Index place = source[slot.at];
      const Real value = values[place == no_index ? 0 : place];
      if (place != no_index) visit(slot, value);
    }
  }

  /// Likewise `visit(column, value)`.
  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit, int first = 0, int step = 1) const {
    const auto visit_slot = [&](Slot<Index> slot, Real value) { visit(slot.column, value); };
    for_each_slot(row, visit_slot, first, step);
  }

  HOST_DEVICE Real diagonal(Index row) const {
    Real sum = 0;
    for_each(row, [&](Index column, Real value) { sum += column == row ? value : 0; });
    return sum;
  }
};

/// to[i] = values[source[i]], or zero without a source.
template <class T>
struct GatherValues {
  static constexpr std::string_view name = "gather_values";
  static constexpr Family family = Family::axpy;
  View<const Index> source;
  View<const Real> values;
  View<T> to;

  Cost cost_per_row() const { return {.bytes = sizeof(Index) + sizeof(Real) + sizeof(T)}; }

  HOST_DEVICE void operator()(Index i) const {
    const Index place = source.read_once(i);
    const Real value = values[place == no_index ? 0 : place];
    to.store(i, place == no_index ? 0 : static_cast<T>(value));
  }
};

/// 1 / diag(A), or zero where that is zero.
struct InvertDiagonal {
  static constexpr std::string_view name = "invert_diagonal";
  static constexpr Family family = Family::spmv;
  SourcedRows A;
  View<float> inverse;

  Cost cost_per_row() const { return {.bytes = A.bytes() + sizeof(float), .flops = 1}; }

  HOST_DEVICE void operator()(Index row) const {
    const Real diagonal = A.diagonal(row);
    inverse.store(row, static_cast<float>(diagonal != 0 ? 1 / diagonal : 0));
  }
};

}  // namespace eddyline
