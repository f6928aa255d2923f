/// Owns a pattern in sliced ELLPACK. sell_view.hpp describes the format, and slices.hpp lays rows out in it.
#pragma once

#include "core/memory/array.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

enum class Slicing {
  sliced,  ///< Each slice is as wide as its longest row.
  ellpack  ///< All are as wide as the longest row of all.
};

struct Slices;

class SellPattern {
 public:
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
