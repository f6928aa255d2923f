#include "kernels/matrices/slices.hpp"

#include <algorithm>

#include "core/device/launch.hpp"
#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/vectors/offsets.hpp"

namespace eddyline {
namespace {

/// Measures slices. Between the two calls, kernels may change how many column numbers each stores.
class SliceCutter {
 public:
  SliceCutter(Device& device, const RowLengths& lengths)
      : device_(device),
        lengths_(lengths),
        height_(device.slice_height()),
        count_(round_up<Offset>(lengths.rows, height_) / height_),
        sizes_(device, 2 * count_) {}

  Index count() const { return count_; }
  View<Index> width() { return sizes_.view(); }
  View<Index> stored() { return sizes_.view().from(count_); }

  void measure(Index least_width, View<Index> model) {
    const MeasureSlices kernel{lengths_, height_, least_width, model, width(), stored()};
    entries_ = static_cast<Offset>(reduce(device_, {0, count_}, kernel).sum(0));
  }

  Slices cut() {
    const Index both = sizes_.accumulate();
    const Index widths = sizes_.download(count_);
    Slices slices{
        lengths_.rows,           entries_, checked_index(Offset{widths} * height_), height_, {device_, count_ + 1},
        {device_, both - widths}};
    launch(device_, {0, count_ + 1}, StartSlices{width(), stored(), slices.starts.view()});
    return slices;
  }

 private:
  Device& device_;
  RowLengths lengths_;
  int height_;
  Index count_;
  Offsets sizes_;
  Offset entries_ = 0;
};

template <class T>
Array<T> copy_of(Device& device, View<const T> values, Offset count) {
  Array<T> copy(device, count);
  copy.upload({values.data, static_cast<std::size_t>(count)});
  return copy;
}

}  // namespace

PatternView Slices::view() const {
  const double filled = static_cast<double>(entries) / static_cast<double>(std::max<Offset>(slots, 1));
  const double per_row = 1.0 / std::max(rows, 1);
  return {.slices = starts.data(),
          .columns = columns.view(),
          .height = height,
          .entries_per_row = static_cast<float>(entries * per_row),
          .bytes_per_row = static_cast<float>((starts.bytes() + columns.bytes() * filled) * per_row)};
}

SellPattern::SellPattern(Device& device, Slices slices, Range ghosts)
    : rows_(slices.rows), first_interface_row_(rows_) {
  slots_ = slices.slots;
  view_ = slices.view();
  slices_ = std::move(slices.starts);
  columns_ = std::move(slices.columns);
  if (ghosts.size() == 0) return;
  first_interface_row_ -=
      static_cast<Index>(reduce(device, {0, rows_}, FindInterface{view_, rows_, ghosts}).maximum(0));
  if (first_interface_row_ < rows_) first_interface_row_ -= first_interface_row_ % view_.height;
}

Slices cut_slices(Device& device, const RowLengths& lengths) {
  SliceCutter cutter(device, lengths);
  cutter.measure(0, {});
  return cutter.cut();
}

std::shared_ptr<const SellLayout> finish_layout(Device& device, Slices slices, const Distribution& columns,
                                                ColumnMap map) {
  SellPattern pattern(device, std::move(slices), map.ghosts());
  return std::make_shared<SellLayout>(SellLayout{columns, std::move(map), std::move(pattern)});
}

SlicedCsr slice_rows(Device& device, const CsrView& A, const Distribution& columns, ColumnMap map, Index least_width) {
  const Range all{0, A.lengths.rows};
  SliceCutter cutter(device, A.lengths);
  Array<Index> model(device, cutter.count());
  cutter.measure(least_width, model.view());
  launch(device, all,
         MatchDiagonals{A, device.slice_height(), columns.owned(), model.view(), cutter.width(), cutter.stored()});
  Slices slices = cutter.cut();
  Array<Index> source(device, slices.slots);
  launch(device, all, FillSlices{A, model.view(), slices.view(), slices.columns.view(), source.view()});
  return {finish_layout(device, std::move(slices), columns, std::move(map)), std::move(source)};
}

SlicedCsr slice_rows(Device& device, const CsrMatrix& matrix, const Distribution& columns, Slicing slicing) {
  ColumnMap map(columns, matrix.column_ids);
  const Index entries = checked_index(matrix.entries());
  const Array<Index> start(device, converted<Index>(matrix.row_start));
  Array<Index> column(device, matrix.column);
  const Array<Index> local(device, map.local(matrix.column_ids));
  launch(device, {0, entries}, Renumber{local.view(), column.view()});
  Offset longest = 0;
  for (Index row = 0; slicing == Slicing::ellpack && row < matrix.rows(); ++row)
    longest = std::max(longest, matrix.row_start[row + 1] - matrix.row_start[row]);
  const CsrView A{{.rows = matrix.rows(), .start = start.view()}, column.view(), entries};
  return slice_rows(device, A, columns, std::move(map), static_cast<Index>(longest));
}

DeviceCsr::DeviceCsr(Device& device, RowLengths lengths, GlobalColumns columns, Index entries)
    : device_(&device), start_(copy_of(device, lengths.start, Offset{lengths.rows} + 1)) {
  const Array<GlobalIndex> wide = copy_of(device, columns.wide, columns.wide ? entries : 0);
  column_ = columns.wide ? Array<Index>(device, entries) : copy_of(device, columns.narrow, entries);
  lengths.start = start_.view();
  columns = {column_.view(), wide.view(), columns.first, lengths.rows};

  const auto strays = reduce(device, {0, std::max(lengths.rows, entries)}, CountStrays{lengths, columns, entries});
  starts_fall_ = strays.sum(0) > 0;
  const auto count = static_cast<Index>(strays.sum(1));
  if (count == 0 && columns.first == 0 && !columns.wide) return;
  Array<GlobalIndex> foreign(device, count);
  entry_of_foreign_ = {device, count};
  Array<Index> listed(device, 1);
  launch(device, {0, entries},
         ListForeignColumns{columns, listed.view(), foreign.view(), entry_of_foreign_.view(), column_.view()});
  foreign_ = foreign.download();
}

bool DeviceCsr::is_valid(GlobalIndex total_columns) const {
  return !starts_fall_ && std::ranges::all_of(foreign_, [&](GlobalIndex id) { return id >= 0 && id < total_columns; });
}

SlicedCsr DeviceCsr::slice(const Distribution& columns) && {
  DeviceCsr own = std::move(*this);  // Its memory goes with this call.
  ColumnMap map(columns, own.foreign_);
  const Array<Index> local(*own.device_, map.local(own.foreign_));
  const View<Index> column = own.column_.view();
  launch(*own.device_, {0, static_cast<Index>(local.size())},
         PlaceIndices{own.entry_of_foreign_.view(), local.view(), column});
  const CsrView A{{.rows = own.rows(), .start = own.start_.view()}, column, own.entries()};
  return slice_rows(*own.device_, A, columns, std::move(map));
}

}  // namespace eddyline
