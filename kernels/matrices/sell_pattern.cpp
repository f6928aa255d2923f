#include "kernels/matrices/sell_pattern.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/error.hpp"
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {
namespace {

/// Builds some slices, one after another, as if they were the first.
class SliceBuilder {
 public:
  std::vector<SliceStart> slices{{0, 0}};
  std::vector<Index> columns;

  SliceBuilder(const RowLists& rows, int height, std::vector<Offset>& positions)
      : rows_(rows), height_(height), positions_(positions) {}

  int length(Index row) const { return static_cast<int>(rows_.start[row + 1] - rows_.start[row]); }

  Index longest_row(Range range) const {
    Index longest = range.begin;
    for (Index row = range.begin; row < range.end; ++row) longest = length(row) > length(longest) ? row : longest;
    return longest;
  }

  void add(Range slice, int least_width) {
    const Index longest = longest_row(slice);
    const int width = std::max(least_width, length(longest));
    if (width > length(longest) || !add_consecutive(slice, longest)) add_scattered(slice, width);
    slices.push_back({slices.back().slot + width, static_cast<std::uint32_t>(columns.size())});
  }

 private:
  Offset position(Range slice, Index row, Offset slot) const {
    return (slices.back().slot + slot) * height_ + (row - slice.begin);
  }

  /// Succeeds if every row has its entries on the diagonals that the `model` row has them on.
  bool add_consecutive(Range slice, Index model) {
    first_columns_.clear();
    for (const Index column : rows_.column.subspan(rows_.start[model], length(model))) {
      first_columns_.push_back(column - (model - slice.begin));
    }
    std::ranges::sort(first_columns_);
    for (Index row = slice.begin; row < slice.end; ++row) {
      if (!place_on_diagonals(slice, row)) return false;
    }
    columns.insert(columns.end(), first_columns_.begin(), first_columns_.end());
    return true;
  }

  bool place_on_diagonals(Range slice, Index row) {
    const Index lane = row - slice.begin;
    taken_.assign(first_columns_.size(), 0);
    for (Offset entry = rows_.start[row]; entry < rows_.start[row + 1]; ++entry) {
      std::size_t slot = 0;
      while (slot < taken_.size() && (taken_[slot] != 0 || first_columns_[slot] + lane != rows_.column[entry])) ++slot;
      if (slot == taken_.size()) return false;
      taken_[slot] = 1;
      positions_[entry] = position(slice, row, static_cast<Offset>(slot));
    }
    const Range owned{0, rows_.ghosts.begin};
    for (std::size_t slot = 0; slot < taken_.size(); ++slot) {
      if (taken_[slot] == 0 && !owned.contains(first_columns_[slot] + lane)) return false;
    }
    return true;
  }

  /// Each row in the order of its columns, so that the lanes of a slot gather from nearby. Padding repeats the last.
  void add_scattered(Range slice, int width) {
    const std::size_t first = columns.size();
    columns.resize(first + static_cast<std::size_t>(width) * height_, 0);
    for (Index row = slice.begin; row < slice.end; ++row) {
      order_.resize(length(row));
      std::iota(order_.begin(), order_.end(), rows_.start[row]);
      std::ranges::sort(order_, {}, [&](Offset entry) { return std::pair(rows_.column[entry], entry); });
      for (int slot = 0; slot < width && !order_.empty(); ++slot) {
        const Offset entry = order_[std::min(slot, length(row) - 1)];
        columns[first + slot * height_ + (row - slice.begin)] = rows_.column[entry];
        if (slot < length(row)) positions_[entry] = position(slice, row, slot);
      }
    }
  }

  const RowLists& rows_;
  int height_;
  std::vector<Offset>& positions_;
  std::vector<Index> first_columns_;
  std::vector<char> taken_;
  std::vector<Offset> order_;
};

struct HostSlices {
  std::vector<SliceStart> starts{{0, 0}};
  std::vector<Index> columns;
};

HostSlices lay_out_slices(const RowLists& rows, int height, Slicing slicing, std::vector<Offset>& positions) {
  constexpr Index rows_per_part = 8192;
  const Index count = static_cast<Index>(rows.start.size()) - 1;
  const auto rows_of = [&](Index part) {
    return Range{part * rows_per_part, part * rows_per_part + std::min(rows_per_part, count - part * rows_per_part)};
  };
  assign_on_threads(positions, rows.column.size());
  const SliceBuilder empty(rows, height, positions);
  const int least_width = slicing == Slicing::ellpack && count > 0 ? empty.length(empty.longest_row({0, count})) : 0;
  std::vector<SliceBuilder> parts((Offset{count} + rows_per_part - 1) / rows_per_part, empty);
  const auto build = [&](Index part) {
    const Range some = rows_of(part);
    for (Index first = some.begin; first < some.end; first += std::min(height, some.end - first))
      parts[part].add({first, first + std::min(height, some.end - first)}, least_width);
  };
  const auto part_count = static_cast<Index>(parts.size());
  parallel_for(part_count, build, 1);

  const std::vector<Offset> first_slot = starts_of(part_count, [&](Index i) { return parts[i].slices.back().slot; });
  const std::vector<Offset> first_column = starts_of(part_count, [&](Index i) { return std::ssize(parts[i].columns); });
  if (first_column.back() > std::numeric_limits<std::uint32_t>::max())
    throw ComputationError("a matrix has more than 2^32 entries on one rank", "use more ranks");
  HostSlices all;
  all.starts.resize((Offset{count} + height - 1) / height + 1);
  assign_on_threads(all.columns, first_column.back());
  const auto join = [&](Index part) {
    const Range some = rows_of(part);
    for (Offset entry = rows.start[some.begin]; entry < rows.start[some.end]; ++entry)
      positions[entry] += first_slot[part] * height;
    std::ranges::copy(parts[part].columns, all.columns.begin() + first_column[part]);
    for (std::size_t slice = 1; slice < parts[part].slices.size(); ++slice) {
      const auto [slot, column] = parts[part].slices[slice];
      all.starts[some.begin / height + slice] = {static_cast<std::uint32_t>(first_slot[part] + slot),
                                                 static_cast<std::uint32_t>(first_column[part] + column)};
    }
  };
  parallel_for(part_count, join, 1);
  return all;
}

Index first_row_with_ghosts(const RowLists& rows) {
  if (rows.ghosts.size() == 0) return static_cast<Index>(rows.start.size()) - 1;
  const auto entry = std::ranges::find_if(rows.column, [&](Index column) { return rows.ghosts.contains(column); });
  const auto after = std::ranges::upper_bound(rows.start, entry - rows.column.begin());
  return static_cast<Index>(after - rows.start.begin()) - 1;
}

}  // namespace

SellPattern::SellPattern(Device& device, const RowLists& rows, Slicing slicing, std::vector<Offset>& positions)
    : rows_(static_cast<Index>(rows.start.size()) - 1), first_interface_row_(first_row_with_ghosts(rows)) {
  const int height = device.slice_height();
  if (first_interface_row_ < rows_) first_interface_row_ -= first_interface_row_ % height;

  const HostSlices slices = lay_out_slices(rows, height, slicing, positions);
  slots_ = Offset{slices.starts.back().slot} * height;
  slices_ = Array(device, slices.starts);
  columns_ = Array(device, slices.columns);

  const auto entries = static_cast<double>(rows.column.size());
  const double filled = entries / static_cast<double>(std::max<Offset>(slots_, 1));
  const double per_row = 1.0 / std::max(rows_, 1);
  view_ = {.slices = slices_.data(),
           .columns = columns_.view(),
           .height = height,
           .entries_per_row = static_cast<float>(entries * per_row),
           .bytes_per_row = static_cast<float>((slices_.bytes() + columns_.bytes() * filled) * per_row)};
}

}  // namespace eddyline
