#include "kernels/matrices/sell_matrix.hpp"

#include <stdexcept>

#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/matrices/product_kernels.hpp"

namespace eddyline {
namespace {

/// Rows that are too few to fill a GPU are shared among threads, as long as each thread keeps several entries.
int threads_for(const SellPattern& pattern) {
  constexpr Offset enough_threads = 400'000;
  constexpr int most_threads = 32;
  constexpr float fewest_entries = 4;
  int threads = 1;
  while (threads < most_threads && Offset{pattern.rows()} * threads < enough_threads &&
         pattern.view().entries_per_row >= 2 * fewest_entries * static_cast<float>(threads)) {
    threads *= 2;
  }
  return threads;
}

std::vector<Index> numbers_in(Range range) {
  std::vector<Index> numbers(range.size());
  std::iota(numbers.begin(), numbers.end(), range.begin);
  return numbers;
}

CsrMatrix without_rows(const SellLayout& layout) {
  CsrMatrix matrix{.column_ids = own_ids(layout.columns)};
  const std::vector<GlobalIndex>& ghosts = layout.map.received().values;
  matrix.column_ids.insert(matrix.column_ids.end(), ghosts.begin(), ghosts.end());
  return matrix;
}

void append_rows(const Ragged<RowEntry<Real>>& rows, CsrMatrix& matrix) {
  for (Index row = 0; row < rows.size(); ++row) {
    for (const RowEntry<Real>& entry : rows[row]) matrix.add(entry.column, entry.value);
    matrix.close_row();
  }
}

}  // namespace

template <class T>
SellMatrix<T>::SellMatrix(Device& device, const CsrMatrix& matrix, const Distribution& columns, Slicing slicing,
                          ValueUse values)
    : SellMatrix(device, slice_rows(device, matrix, columns, slicing)) {
  if (!matrix.value.empty()) take(Array(device, matrix.value).view());
  if (values == ValueUse::fixed) {
    fix_values();
  } else if (!matrix.source.empty()) {
    const Array<Index> places(device, matrix.source);
    launch(device, {0, static_cast<Index>(source_.size())}, Renumber{places.view(), source_.view()});
  }
}

template <class T>
SellMatrix<T>::SellMatrix(Device& device, SlicedCsr sliced) : SellMatrix(device, std::move(sliced.layout)) {
  source_ = std::move(sliced.source);
}

template <class T>
SellMatrix<T>::SellMatrix(Device& device, std::shared_ptr<const SellLayout> layout, Array<T> values)
    : device_(&device),
      layout_(std::move(layout)),
      values_(values.size() > 0 ? std::move(values) : Array<T>(device, pattern().slots())),
      halo_(device, layout_->map, 1),
      view_{.pattern = pattern().view(),
            .value = values_.view(),
            .columns_per_row = static_cast<float>(columns()) / static_cast<float>(std::max(rows(), 1)),
            .threads_per_row = threads_for(pattern())} {}

template <class T>
void SellMatrix<T>::take(View<const Real> values, Real factor) {
  if (source_.size() != values_.size()) throw std::logic_error("this matrix takes no new values");
  launch(*device_, {0, static_cast<Index>(source_.size())},
         GatherValues<T>{source_.view(), values, factor, values_.view()});
}

template <class T>
void SellMatrix<T>::multiply(View<T> x, View<T> y) {
  run(x, Multiply<T>{.A = view_, .x = x, .y = y});
}

template class SellMatrix<float>;
template class SellMatrix<double>;

RowFetcher fetcher_of(Device& device, const SellMatrix<Real>& A) {
  return {device, rows_of(A), numbers_in({0, A.rows()})};
}

CsrMatrix download(const SellMatrix<Real>& A, RowFetcher& fetcher) {
  CsrMatrix matrix = without_rows(*A.layout());
  append_rows(fetcher.fetch(rows_of(A)), matrix);
  return matrix;
}

CsrMatrix download(Device& device, const SellMatrix<Real>& A) {
  constexpr Index rows_at_once = 1 << 18;
  CsrMatrix matrix = without_rows(*A.layout());
  matrix.column.reserve(A.pattern().slots());
  matrix.value.reserve(A.pattern().slots());
  while (matrix.rows() < A.rows()) {
    const Range some{matrix.rows(), matrix.rows() + std::min(rows_at_once, A.rows() - matrix.rows())};
    append_rows(RowFetcher(device, rows_of(A), numbers_in(some)).fetch(rows_of(A)), matrix);
  }
  return matrix;
}

}  // namespace eddyline
