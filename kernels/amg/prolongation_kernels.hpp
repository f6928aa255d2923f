/// The kernels that make the smoothed prolongation P from aggregates, and the restriction R = P^T.
#pragma once

#include <cmath>

#include "core/device/atomics.hpp"
#include "core/math/bits.hpp"
#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

/// The rank's rows of P, followed by some of other ranks. Their lengths vary at random, so kernels read a whole `batch`
/// of entries instead of asking where a row ends. Each array has that much room after its last row.
struct Prolongation {
  static constexpr int batch = 8;
  static constexpr int longest_row = 2 * batch;
  Index rows;
  ListedRows<float> own;
  ListedRows<float> imported;

  struct Row {
    const RowEntry<float>* entries;
    int length;
  };

  HOST_DEVICE Row operator[](Index row) const {
    const auto of = [](const ListedRows<float>& part, Index i) {
      return Row{part.entries.data + part.begin[i], part.end[i] - part.begin[i]};
    };
    return row < rows ? of(own, row) : of(imported, row - rows);
  }

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    const Row found = (*this)[row];
    for (int k = 0; k < found.length; ++k) {
      const RowEntry<float> entry = found.entries[k];
      visit(entry.column, entry.value);
    }
  }

  /// Of an entry that exists.
  HOST_DEVICE float at(Index row, Index column) const {
    for (const RowEntry<float>* entries = (*this)[row].entries;; entries += batch) {
      unsigned matches = 0;
      UNROLL for (int k = 0; k < batch; ++k) matches |= static_cast<unsigned>(entries[k].column == column) << k;
      if (matches != 0) return entries[lowest_bit(matches)].value;
    }
  }
};

/// Lists in the slots of each row the aggregates that it takes a part of its correction from: its own, and those behind
/// a coupling that matters to either of the two rows. So P crosses a jump of the coefficients, but not the long way of
/// a stretched cell, which would fill the coarse matrices in.
struct ListNearAggregates {
  static constexpr std::string_view name = "list_near_aggregates";
  static constexpr Family family = Family::spmv;
  StoredRows A;
  Index rows;
  View<const Real> strongest;
  View<const Index> aggregate;
  Real threshold;
  bool keeps_zeros;  ///< Couplings that are zero may open with new values.
  View<Index> listed;
  View<Index> length;

  Cost cost_per_row() const { return {.bytes = A.bytes() + 40, .flops = 4 * A.pattern.entries_per_row}; }

  HOST_DEVICE void operator()(Index row) const {
    const Slots<Index> slots = A.pattern.slots_of(row);
    if (aggregate[row] == no_index || slots.count == 0) return;
    const int most = slots.count < Prolongation::longest_row ? slots.count : Prolongation::longest_row;
    const View<Index> own = listed.from(slots.first);
    const Real of_row = strongest[row];
    Index known[Prolongation::longest_row];  // The places beyond `count` hold `no_index`.
    for (Index& place : known) place = no_index;
    known[0] = aggregate[row];
    own.store(0, known[0]);
    int count = 1;
    A.for_each_slot(row, [&](Index column, Real a) {
      if (count == most) return;
      const Real of_column = strongest[column < rows ? column : row];
      const bool matters = a == 0 ? keeps_zeros && !is_padding(a)
                                  : std::fabs(a) >= threshold * (of_row < of_column ? of_row : of_column);
      const Index other = aggregate[column] | -static_cast<Index>(!matters);
      int is_known = 0;
      UNROLL for (int k = 0; k < Prolongation::batch; ++k) is_known |= known[k] == other;
      if (count >= Prolongation::batch) {
        UNROLL for (int k = Prolongation::batch; k < Prolongation::longest_row; ++k) is_known |= known[k] == other;
      }
      known[count] = other | -is_known;
      own.store(count * slots.height, other);
      count += 1 - is_known;
    });
    length.store(row, count);
  }
};

/// Copies the columns of P from the slots of a pattern, or to them. A `table` renumbers those from `first_changed` on.
struct CopyColumns {
  static constexpr std::string_view name = "copy_columns";
  static constexpr Family family = Family::spmv;
  enum class Way { from_slots, to_slots, in_place };
  Way way;
  ListedRows<float> P;
  PatternView pattern;
  View<const Index> from;
  View<const Index> table;
  Index first_changed = 0;
  View<Index> to;

  static Cost cost_per_row() { return {.bytes = 64}; }

  HOST_DEVICE void operator()(Index row) const {
    Offset slot = way == Way::in_place ? 0 : pattern.slots_of(row).first;
    for (Index k = P.begin[row], end = P.end[row]; k < end; ++k, slot += pattern.height) {
      Index column = way == Way::from_slots ? from[slot] : P.entries[k].column;
      if (table && column >= first_changed) column = table[column - first_changed];
      way == Way::to_slots ? to.store(slot, column) : P.entries.store(k, {column, 0});
    }
  }
};

/// P = (1 - damping diag(A)^-1 A) T, where T has a one for each row's aggregate. A coupling to an aggregate that the
/// row of P has no entry for counts for the row's own. Weights are multiples of 2^-22 and below 4, which floats hold
/// and add exactly, so where a row of A sums to zero, that of P sums to one.
struct SmoothProlongation {
  static constexpr std::string_view name = "smooth_prolongation";
  static constexpr Family family = Family::spmv;
  static constexpr Real most_given_away = 1.5;
  StoredRows A;
  View<const Index> aggregate;
  Real damping;  ///< 4/3 at most.
  ListedRows<float> P;
  View<std::int16_t> row_exponent;  ///< If given, that of the sum of the magnitudes in each row of A.

  Cost cost_per_row() const { return {.bytes = A.bytes() + 64, .flops = 8 * A.pattern.entries_per_row}; }

  HOST_DEVICE static float rounded(float weight) { return rintf(weight * 0x1p22F) * 0x1p-22F; }

  HOST_DEVICE void operator()(Index row) const {
    constexpr int batch = Prolongation::batch;
    const Index own = aggregate[row];
    const Index end = P.end[row];
    Index own_place = P.begin[row];
    if (own_place == end) return;
    Real diagonal = 0;
    Real magnitude = 0;
    Real sum = 0;
    A.for_each_slot(row, [&](Index column, Real a) {
      diagonal += column == row ? a : 0;
      magnitude += std::fabs(a);
      sum += aggregate[column] != no_index ? a : 0;
    });
    if (row_exponent) row_exponent.store(row, static_cast<std::int16_t>(std::ilogb(std::fmax(magnitude, 1e-300))));
    const Real least = damping * (magnitude - diagonal) / most_given_away;
    const Real factor = diagonal > 0 ? -damping / (diagonal > least ? diagonal : least) : 0;
    float rest = rounded(static_cast<float>(1 + factor * sum));

    for (Index first = P.begin[row]; first < end; first += batch) {
      Index other[batch];
      float weight[batch] = {};
      UNROLL for (int j = 0; j < batch; ++j) other[j] = P.entries.data[first + j].column;
      A.for_each_slot(row, [&](Index column, Real a) {
        const Index behind = aggregate[column];
        const auto term = static_cast<float>(factor * a);
        UNROLL for (int j = 0; j < batch; ++j) weight[j] += kept_if(behind == other[j], term);
      });
      UNROLL for (int j = 0; j < batch; ++j) weight[j] = rounded(kept_if(other[j] != own, weight[j]));
      UNROLL for (int j = 0; j < batch; ++j) {
        if (first + j >= end) break;
        own_place = other[j] == own ? first + j : own_place;
        P.entries.data[first + j].value = weight[j];
        rest -= weight[j];
      }
    }
    P.entries.data[own_place].value = rest;
  }
};

/// Counts for each coarse row the fine ones that it corrects; and, given the slots of R, lists them in any order.
struct ListFineRows {
  static constexpr std::string_view name = "list_fine_rows";
  static constexpr Family family = Family::spmv;
  Prolongation P;
  Index coarse_rows;
  View<Index> length;
  PatternView R;
  View<Index> columns;

  static Cost cost_per_row() { return {.bytes = 64}; }

  HOST_DEVICE void operator()(Index row) const {
    P.for_each(row, [&](Index coarse, float /*p*/) {
      if (coarse >= coarse_rows) return;
      const Index k = atomic_add(length.data + coarse, 1);
      if (columns) columns.store(R.slots_of(coarse).first + k * R.height, row);
    });
  }
};

/// Puts the columns of each row in ascending order, by Shell's method.
struct SortColumns {
  static constexpr std::string_view name = "sort_columns";
  static constexpr Family family = Family::spmv;
  PatternView R;
  View<const Index> length;
  View<Index> columns;

  Cost cost_per_row() const { return {.bytes = 2 * R.bytes(0)}; }

  HOST_DEVICE void operator()(Index row) const {
    const View<Index> own = columns.from(R.slots_of(row).first);
    const Index end = length[row] * R.height;
    bool ascends = true;
    for (Index k = R.height; k < end; k += R.height) ascends &= own[k - R.height] < own[k];
    if (ascends) return;
    Index gap = 1;
    while (gap < length[row] / 3) gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3) {
      const Index stride = gap * R.height;
      for (Index k = stride; k < end; k += R.height) {
        const Index column = own[k];
        Index place = k;
        for (; place >= stride && own[place - stride] > column; place -= stride) own.store(place, own[place - stride]);
        own.store(place, column);
      }
    }
  }
};

/// S_fine^-1 P S_coarse, into the slots of a sliced matrix.
template <class T>
struct ScaleProlongation {
  static constexpr std::string_view name = "scale_prolongation";
  static constexpr Family family = Family::spmv;
  ListedRows<float> P;
  PatternView pattern;
  View<const T> fine;
  View<const T> coarse;
  View<T> scaled;

  Cost cost_per_row() const { return {.bytes = pattern.bytes(8 + sizeof(T)), .flops = 2 * pattern.entries_per_row}; }

  HOST_DEVICE void operator()(Index row) const {
    const T own = fine[row] > 0 ? 1 / fine[row] : 0;
    const Slots<Index> slots = pattern.slots_of(row);
    int k = 0;
    P.for_each(row, [&](Index /*column*/, float p) {
      const Slot<Index> slot = slots[k++];
      scaled.store(slot.at, own * p * coarse[slot.column]);
    });
  }
};

/// Its transpose. Without `coarse`, that factor is left out.
template <class T>
struct ScaleRestriction {
  static constexpr std::string_view name = "scale_restriction";
  static constexpr Family family = Family::spmv;
  Prolongation P;
  SellView<T> R;
  View<const Index> length;
  View<const T> fine;
  View<const T> coarse;
  View<T> scaled;

  Cost cost_per_row() const { return {.bytes = R.bytes() + 8 * R.pattern.entries_per_row, .flops = 4 * R.flops()}; }

  int threads_per_row() const { return R.threads_per_row; }
  HOST_DEVICE int partial_sum(Index row, int first, int step) const {
    const T own = coarse ? coarse[row] : 1;
    const Slots<Index> slots = R.pattern.slots_of(row);
    for (int k = first, end = length[row]; k < end; k += step) {
      const Slot<Index> slot = slots[k];
      const T other = fine[slot.column] > 0 ? 1 / fine[slot.column] : 0;
      scaled.store(slot.at, other * P.at(slot.column, row) * own);
    }
    return 0;
  }
  HOST_DEVICE void finish(Index /*row*/, int /*sum*/) const {}
  HOST_DEVICE void operator()(Index row) const { partial_sum(row, 0, 1); }
};

}  // namespace eddyline
