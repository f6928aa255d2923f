/// Lays a matrix out as sliced ELLPACK on its device.
#pragma once

#include <memory>

#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/csr_matrix.hpp"
#include "kernels/matrices/sell_pattern.hpp"
#include "kernels/matrices/slice_kernels.hpp"

namespace eddyline {

/// A pattern whose columns kernels are still to fill in. They are zero until then.
struct Slices {
  Index rows = 0;
  Offset entries = 0;
  Offset slots = 0;
  int height = 0;
  Array<SliceStart> starts;
  Array<Index> columns;

  PatternView view() const;
};

/// For rows of these lengths. Each slot has its column at its own place.
Slices cut_slices(Device& device, const RowLengths& lengths);

/// A pattern and the meaning of its columns, which matrices of any precision may share.
struct SellLayout {
  Distribution columns;
  ColumnMap map;
  SellPattern pattern;
};

/// The global number of a column that `map` numbers.
inline GlobalIndex global_id(const Distribution& columns, const ColumnMap& map, Index column) {
  return column < columns.owned() ? columns.first() + column : map.received().values[column - columns.owned()];
}

std::shared_ptr<const SellLayout> finish_layout(Device& device, Slices slices, const Distribution& columns,
                                                ColumnMap map);

/// The layout of compressed sparse rows, and for each slot the place of its value, or `no_index` for padding.
struct SlicedCsr {
  std::shared_ptr<const SellLayout> layout;
  Array<Index> source;
};

/// Of rows whose columns `map` numbers. No slice is narrower than `least_width`.
SlicedCsr slice_rows(Device& device, const CsrView& A, const Distribution& columns, ColumnMap map,
                     Index least_width = 0);

/// Of rows on the host. The places are those of `matrix.value`. Collective.
SlicedCsr slice_rows(Device& device, const CsrMatrix& matrix, const Distribution& columns,
                     Slicing slicing = Slicing::sliced);

/// The pattern of compressed sparse rows on a device, with global column numbers in one of two sizes.
class DeviceCsr {
 public:
  /// Copies arrays that are on the host or on the device. The rank owns as many columns as rows, from `first` on.
  DeviceCsr(Device& device, RowLengths lengths, GlobalColumns columns, Index entries);

  Index rows() const { return static_cast<Index>(start_.size()) - 1; }
  Index entries() const { return static_cast<Index>(column_.size()); }
  /// Whether the starts never fall, and no column is outside the matrix.
  bool is_valid(GlobalIndex total_columns) const;

  /// Collective.
  SlicedCsr slice(const Distribution& columns) &&;

 private:
  Device* device_;
  bool starts_fall_ = false;
  Array<Index> start_;
  Array<Index> column_;
  std::vector<GlobalIndex> foreign_;  ///< Each use of a column that is not owned,
  Array<Index> entry_of_foreign_;     ///< and where it is.
};

}  // namespace eddyline
