/// The kernels that lay compressed sparse rows out as sliced ELLPACK.
#pragma once

#include "core/device/atomics.hpp"
#include "core/device/kernel.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

/// The lengths of rows, given as such or by the rows' starts.
struct RowLengths {
  Index rows = 0;
  View<const Index> length;
  View<const Index> start;

  HOST_DEVICE Index operator[](Index row) const { return length ? length[row] : start[row + 1] - start[row]; }

  /// The first of the longest rows of a slice.
  HOST_DEVICE Index longest_in(Index slice, int height) const {
    Index longest = slice * height;
    Index most = (*this)[longest];
    for (Index row = longest + 1, end = rows - longest < height ? rows : longest + height; row < end; ++row) {
      const Index own = (*this)[row];
      longest = own > most ? row : longest;
      most = own > most ? own : most;
    }
    return longest;
  }
};

/// The pattern of compressed sparse rows, with columns numbered as the local vectors are.
struct CsrView {
  RowLengths lengths;
  View<const Index> column;
  Index entries = 0;

  double bytes() const { return (1 + entries / (lengths.rows + 1.0)) * sizeof(Index); }

  /// Goes through the diagonals on which the `model` row has entries, and calls `visit(slot, column, entry)` with the
  /// entry of `row` there, or `no_index`. Returns whether that has met all its entries.
  template <class Visit>
  HOST_DEVICE bool follow(Index model, Index row, const Visit& visit) const {
    Index entry = lengths.start[row];
    const Index end = lengths.start[row + 1];
    const Index first = lengths.start[model];
    for (Index slot = 0, width = lengths[model]; slot < width; ++slot) {
      const Index wanted = column[first + slot] + (row - model);
      const bool is_there = entry < end && column[entry] == wanted;
      visit(slot, wanted, is_there ? entry : no_index);
      entry += is_there ? 1 : 0;
    }
    return entry == end;
  }

  /// Whether a row is short enough to be put in the order of its columns, and is not so yet.
  HOST_DEVICE bool needs_sorting(Index row) const {
    constexpr Index longest_sorted = 64;
    bool ascends = true;
    for (Index k = lengths.start[row] + 1; k < lengths.start[row + 1]; ++k) ascends &= column[k - 1] <= column[k];
    return !ascends && lengths[row] <= longest_sorted;
  }

  /// The place of a row's entry `k` in that order.
  HOST_DEVICE Index sorted_place(Index row, Index k) const {
    const View<const Index> own = column.from(lengths.start[row]);
    Index place = 0;
    for (Index other = 0, end = lengths[row]; other < end; ++other)
      place += own[other] < own[k] + (other < k ? 1 : 0) ? 1 : 0;
    return place;
  }
};

/// The width of each slice, and the column numbers that it stores: one a slot if it has a `model`, which is its longest
/// row, and else one an entry. The sum is the number of entries.
struct MeasureSlices {
  static constexpr std::string_view name = "measure_slices";
  static constexpr Family family = Family::axpy;
  using Result = Totals<1>;
  RowLengths lengths;
  int height;
  Index least_width;
  View<Index> model;  ///< Not given if no slice is to have one.
  View<Index> width;
  View<Index> stored;

  Cost cost_per_row() const { return {.bytes = (height + 3.0) * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index slice, Result& totals) const {
    const Index longest = lengths.longest_in(slice, height);
    const bool is_widened = lengths[longest] < least_width;
    const Index slots = is_widened ? least_width : lengths[longest];
    if (model) model.store(slice, longest);
    width.store(slice, slots);
    stored.store(slice, model && !is_widened ? slots : slots * height);
    Offset entries = 0;
    for (Index row = slice * height; row < lengths.rows && row < (slice + 1) * height; ++row) entries += lengths[row];
    totals.add(0, static_cast<Real>(entries));
  }
};

/// Makes a slice store all its column numbers, unless each row keeps to the diagonals of the model and would be padded
/// with owned columns.
struct MatchDiagonals {
  static constexpr std::string_view name = "match_diagonals";
  static constexpr Family family = Family::spmv;
  CsrView A;
  int height;
  Index owned_columns;
  View<const Index> model;
  View<const Index> width;
  View<Index> stored;

  Cost cost_per_row() const { return {.bytes = A.bytes()}; }

  HOST_DEVICE void operator()(Index row) const {
    const unsigned slice = static_cast<unsigned>(row) / height;
    if (atomic_load(stored.data + slice) != width[slice]) return;
    bool is_valid = true;
    const bool fits = A.follow(model[slice], row, [&](Index /*slot*/, Index column, Index entry) {
      is_valid &= entry != no_index || (column >= 0 && column < owned_columns);
    });
    if (!fits || !is_valid) atomic_store(stored.data + slice, width[slice] * height);
  }
};

/// From the prefix sum of the widths, in which that of the stored column numbers follows.
struct StartSlices {
  static constexpr std::string_view name = "start_slices";
  static constexpr Family family = Family::axpy;
  View<const Index> width;
  View<const Index> stored;
  View<SliceStart> starts;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(SliceStart)}; }

  HOST_DEVICE void operator()(Index slice) const {
    starts.store(slice,
                 {static_cast<std::uint32_t>(width[slice]), static_cast<std::uint32_t>(stored[slice] - stored[0])});
  }
};

/// Stores the column of each slot, and the entry that it holds, or `no_index`. Short rows are put in the order of their
/// columns, so that the lanes of a slot gather from nearby. Padding repeats the row's last column.
struct FillSlices {
  static constexpr std::string_view name = "fill_slices";
  static constexpr Family family = Family::spmv;
  CsrView A;
  View<const Index> model;
  PatternView pattern;
  View<Index> columns;  ///< Those of the pattern.
  View<Index> source;

  Cost cost_per_row() const { return {.bytes = 3 * A.bytes()}; }

  HOST_DEVICE void operator()(Index row) const {
    const Slots<Index> slots = pattern.slots_of(row);
    const View<Index> stored = columns.from(slots.columns.data - pattern.columns.data);
    if (slots.consecutive) {
      const Index own_model = model[static_cast<unsigned>(row) / slots.height];
      const bool sorts = A.needs_sorting(own_model);
      A.follow(own_model, row, [&](Index k, Index column, Index entry) {
        const Index slot = sorts ? A.sorted_place(own_model, k) : k;
        if (slots.lane == 0) stored.store(slot, column);
        source.store(slots.first + slot * slots.height, entry);
      });
      return;
    }
    const Index first = A.lengths.start[row];
    const Index length = A.lengths[row];
    const View<const Index> own = A.column.from(first);
    const bool sorts = A.needs_sorting(row);
    for (Index k = 0; k < slots.count; ++k) {
      const Index slot = sorts && k < length ? A.sorted_place(row, k) : k;
      stored.store(slot * slots.height, length == 0 ? 0 : own[k < length ? k : length - 1]);
      source.store(slots.first + slot * slots.height, k < length ? first + k : no_index);
    }
  }
};

/// Stores the slot of each entry, given the entry of each slot.
struct FindSlots {
  static constexpr std::string_view name = "find_slots";
  static constexpr Family family = Family::spmv;
  PatternView pattern;
  View<const Index> source;
  View<Index> slots;

  Cost cost_per_row() const { return {.bytes = pattern.bytes(2 * sizeof(Index))}; }

  HOST_DEVICE void operator()(Index row) const {
    for (const auto slot : pattern.slots_of(row)) {
      if (source[slot.at] != no_index) slots.store(source[slot.at], static_cast<Index>(slot.at));
    }
  }
};

/// The maximum is the number of rows from the first that has a ghost column on.
struct FindInterface {
  static constexpr std::string_view name = "find_interface";
  static constexpr Family family = Family::spmv;
  using Result = Totals<0, 1>;
  PatternView pattern;
  Index rows;
  Range ghosts;

  Cost cost_per_row() const { return {.bytes = pattern.bytes(0)}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    bool has_ghost = false;
    for (const auto slot : pattern.slots_of(row)) has_ghost |= slot.column >= ghosts.begin && slot.column < ghosts.end;
    totals.raise(0, has_ghost ? rows - row : 0);
  }
};

/// Global column numbers of either size, of which a rank owns some.
struct GlobalColumns {
  View<const Index> narrow;
  View<const GlobalIndex> wide;
  GlobalIndex first = 0;
  Index owned = 0;

  HOST_DEVICE GlobalIndex operator[](Index entry) const { return wide ? wide[entry] : narrow[entry]; }
  HOST_DEVICE bool is_owned(Index entry) const { return (*this)[entry] >= first && (*this)[entry] < first + owned; }
};

/// Counts the rows whose starts fall and the columns that are not owned. A row of it is a row and an entry at once.
struct CountStrays {
  static constexpr std::string_view name = "count_strays";
  static constexpr Family family = Family::dot;
  using Result = Totals<2>;
  RowLengths lengths;
  GlobalColumns columns;
  Index entries;

  static Cost cost_per_row() { return {.bytes = sizeof(Index)}; }

  HOST_DEVICE void operator()(Index i, Result& totals) const {
    totals.add(0, i < lengths.rows && lengths.start[i + 1] < lengths.start[i] ? 1 : 0);
    totals.add(1, i < entries && !columns.is_owned(i) ? 1 : 0);
  }
};

/// Gives each owned column its local number, and lists the others in any order.
struct ListForeignColumns {
  static constexpr std::string_view name = "list_foreign_columns";
  static constexpr Family family = Family::axpy;
  GlobalColumns columns;
  View<Index> count;
  View<GlobalIndex> foreign;
  View<Index> entry_of_foreign;
  View<Index> local;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index entry) const {
    if (columns.is_owned(entry)) return local.store(entry, static_cast<Index>(columns[entry] - columns.first));
    const Index place = atomic_add(count.data, 1);
    foreign.store(place, columns[entry]);
    entry_of_foreign.store(place, entry);
  }
};

/// to[place] = values
struct PlaceIndices {
  static constexpr std::string_view name = "place_indices";
  static constexpr Family family = Family::axpy;
  View<const Index> place;
  View<const Index> values;
  View<Index> to;

  static Cost cost_per_row() { return {.bytes = 3 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index i) const { to.store(place[i], values[i]); }
};

}  // namespace eddyline
