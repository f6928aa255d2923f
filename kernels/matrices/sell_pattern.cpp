#include "kernels/matrices/sell_pattern.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "core/error.hpp"

namespace eddyline {
namespace {

/// Builds the slices on the host, one after another.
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
    if (columns.size() > std::numeric_limits<std::uint32_t>::max()) {
      throw ComputationError("a matrix has more than 2^32 entries on one rank", "use more ranks");
    }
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

Index first_row_with_ghosts(const RowLists& rows) {
  const auto entry = std::ranges::find_if(rows.column, [&](Index column) { return rows.ghosts.contains(column); });
  const auto after = std::ranges::upper_bound(rows.start, entry - rows.column.begin());
  return static_cast<Index>(after - rows.start.begin()) - 1;
}

}  // namespace

SellPattern::SellPattern(Device& device, const RowLists& rows, Slicing slicing, std::vector<Offset>& positions)
    : rows_(static_cast<Index>(rows.start.size()) - 1), first_interface_row_(first_row_with_ghosts(rows)) {
  const int height = device.slice_height();
  if (first_interface_row_ < rows_) first_interface_row_ -= first_interface_row_ % height;

  positions.resize(rows.column.size());
  SliceBuilder builder(rows, height, positions);
  const int least_width =
      slicing == Slicing::ellpack && rows_ > 0 ? builder.length(builder.longest_row({0, rows_})) : 0;
  for (Index first = 0; first < rows_; first += height)
    builder.add({first, std::min(first + height, rows_)}, least_width);

  slots_ = Offset{builder.slices.back().slot} * height;
  slices_ = Array(device, builder.slices);
  columns_ = Array(device, builder.columns);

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
