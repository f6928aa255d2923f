/// Lays rows out as sliced ELLPACK; sell_view.hpp describes the format.
#pragma once

#include <span>
#include <vector>

#include "core/memory/array.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

enum class Slicing {
  sliced,  ///< Each slice is as wide as its longest row.
  ellpack  ///< All are as wide as the longest row of all.
};

/// The columns of each row, numbered as the local vectors are: owned ones first, then `ghosts` from other ranks.
struct RowLists {
  std::span<const Offset> start;
  std::span<const Index> column;
  Range ghosts;
};

struct Slices;

class SellPattern {
 public:
  /// Fills `positions` with the place of each of the given entries in an array of entries.
  SellPattern(Device& device, const RowLists& rows, Slicing slicing, std::vector<Offset>& positions);
  /// Of slices that were filled on the device.
  SellPattern(Device& device, Slices slices, Range ghosts);

  Index rows() const { return rows_; }
  /// The length of an array of entries, with its padding.
  Offset slots() const { return slots_; }
  /// These have no ghost column. They are whole slices, or all rows.
  Range inner_rows() const { return {0, first_interface_row_}; }
  Range interface_rows() const { return {first_interface_row_, rows_}; }

  const PatternView& view() const { return view_; }

 private:
  Index rows_;
  Index first_interface_row_;
  Offset slots_ = 0;
  Array<SliceStart> slices_;
  Array<Index> columns_;
  PatternView view_{};
};

}  // namespace eddyline
