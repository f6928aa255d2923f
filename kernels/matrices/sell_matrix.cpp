#include "kernels/matrices/sell_matrix.hpp"

#include "kernels/matrices/csr_algebra.hpp"
#include "kernels/matrices/product_kernels.hpp"

namespace eddyline {
namespace {

std::vector<Index> local_columns(const CsrMatrix& matrix, const ColumnMap& map) {
  const std::vector<Index> local = map.local(matrix.column_ids);
  std::vector<Index> columns(matrix.column.size());
  std::ranges::transform(matrix.column, columns.begin(), [&](Index column) { return local[column]; });
  return columns;
}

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

}  // namespace

template <class T>
SellMatrix<T>::SellMatrix(Device& device, const CsrMatrix& matrix, const Distribution& columns, Slicing slicing)
    : SellMatrix(device, matrix, ColumnMap(columns, matrix.column_ids), slicing, {}) {}

template <class T>
SellMatrix<T>::SellMatrix(Device& device, const CsrMatrix& matrix, const ColumnMap& map, Slicing slicing,
                          std::vector<Offset> positions)
    : columns_(map.size()),
      pattern_(device, {matrix.row_start, local_columns(matrix, map), map.ghosts()}, slicing, positions),
      halo_(device, map, 1) {
  std::vector<T> values(pattern_.slots(), 0);
  for (Offset entry = 0; entry < matrix.entries(); ++entry)
    values[positions[entry]] = static_cast<T>(matrix.value[entry]);
  values_ = Array(device, values);
  if (!matrix.source.empty()) {
    std::vector<Index> sources(checked_index(pattern_.slots()), no_index);
    for (Offset entry = 0; entry < matrix.entries(); ++entry) sources[positions[entry]] = matrix.source[entry];
    sources_ = Array(device, sources);
  }
  view_ = {.pattern = pattern_.view(),
           .value = values_.view(),
           .columns_per_row = static_cast<float>(columns_) / static_cast<float>(std::max(rows(), 1)),
           .threads_per_row = threads_for(pattern_)};
}

template <class T>
void SellMatrix<T>::multiply(View<T> x, View<T> y) {
  run(x, Multiply<T>{.A = view_, .x = x, .y = y});
}

template class SellMatrix<float>;
template class SellMatrix<double>;

}  // namespace eddyline
