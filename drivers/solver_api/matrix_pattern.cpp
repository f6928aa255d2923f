#include "drivers/solver_api/matrix_pattern.hpp"

#include <fmt/core.h>

#include <numeric>

#include "core/error.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

template <class T>
std::vector<T> fetch(Device& device, std::string_view name, const T* array, Offset count) {
  if (count < 0) throw InputError({}, fmt::format("'{}' cannot have {} items", name, count));
  if (count > 0 && array == nullptr) throw InputError({}, fmt::format("'{}' is null", name));
  std::vector<T> copy(count);
  device.copy(array, count * sizeof(T), copy.data(), Stream::main);
  device.wait(Stream::main);
  return copy;
}

void require_below(std::string_view name, std::size_t place, GlobalIndex number, GlobalIndex end) {
  if (number >= 0 && number < end) return;
  throw InputError({}, fmt::format("{}[{}] is {}, outside 0 to {}", name, place, number, end - 1));
}

template <class T>
std::vector<T> fetch_numbers(Device& device, std::string_view name, const T* array, Offset count, GlobalIndex end) {
  std::vector<T> numbers = fetch(device, name, array, count);
  for (std::size_t i = 0; i < numbers.size(); ++i) require_below(name, i, numbers[i], end);
  return numbers;
}

/// The rank's own columns come first, and each use of another rank's is appended.
class PatternBuilder {
 public:
  PatternBuilder(const RowNumbering& numbering, std::vector<Offset> row_start)
      : first_(numbering.start[numbering.rank]), next_(row_start), matrix_{.row_start = std::move(row_start)} {
    matrix_.column.resize(checked_index(matrix_.entries()));
    matrix_.source.resize(matrix_.entries());
    matrix_.column_ids.resize(matrix_.rows());
    std::iota(matrix_.column_ids.begin(), matrix_.column_ids.end(), first_);
  }

  void add(Index row, GlobalIndex column, Index source) {
    const bool is_own = column >= first_ && column < first_ + matrix_.rows();
    matrix_.column[next_[row]] = static_cast<Index>(is_own ? column - first_ : std::ssize(matrix_.column_ids));
    matrix_.source[next_[row]++] = source;
    if (!is_own) matrix_.column_ids.push_back(column);
  }

  CsrMatrix finish() && { return std::move(matrix_); }

 private:
  GlobalIndex first_;
  std::vector<Offset> next_;
  CsrMatrix matrix_;
};

}  // namespace

CsrMatrix pattern_of(Device& device, const RowNumbering& numbering, const eddyline_csr& matrix) {
  if (matrix.rows == 0) return {};
  const std::vector<Index> start = fetch(device, "row_start", matrix.row_start, Offset{matrix.rows} + 1);
  if (start[0] != 0) throw InputError({}, fmt::format("row_start[0] is {}, not 0", start[0]));
  for (Index row = 0; row < matrix.rows; ++row) {
    if (start[row + 1] < start[row]) throw InputError({}, fmt::format("row_start falls after row {}", row));
  }
  PatternBuilder builder(numbering, {start.begin(), start.end()});
  const auto add_all = [&](std::string_view name, const auto* array) {
    const auto columns = fetch_numbers(device, name, array, start.back(), numbering.start.back());
    for (Index row = 0; row < matrix.rows; ++row) {
      for (Index k = start[row]; k < start[row + 1]; ++k) builder.add(row, columns[k], k);
    }
  };
  matrix.columns64 != nullptr ? add_all("columns64", matrix.columns64) : add_all("columns", matrix.columns);
  return std::move(builder).finish();
}

CsrMatrix pattern_of(Device& device, const RowNumbering& numbering, const eddyline_ldu& matrix) {
  const auto lower = fetch_numbers(device, "lower_cell", matrix.lower_cell, matrix.faces, matrix.cells);
  const auto upper = fetch_numbers(device, "upper_cell", matrix.upper_cell, matrix.faces, matrix.cells);
  const auto coupled = fetch_numbers(device, "coupled_cell", matrix.coupled_cell, matrix.couplings, matrix.cells);
  const auto ranks =
      fetch_numbers(device, "neighbour_rank", matrix.neighbour_rank, matrix.couplings, std::ssize(numbering.start) - 1);
  const auto neighbours = fetch(device, "neighbour_cell", matrix.neighbour_cell, matrix.couplings);

  std::vector<Offset> start(Offset{matrix.cells} + 1, 1);
  start[0] = 0;
  for (const auto* cells : {&lower, &upper, &coupled}) {
    for (const Index cell : *cells) ++start[cell + 1];
  }
  std::partial_sum(start.begin(), start.end(), start.begin());

  PatternBuilder builder(numbering, std::move(start));
  const GlobalIndex first = numbering.start[numbering.rank];
  for (Index face = 0; face < matrix.faces; ++face) builder.add(upper[face], first + lower[face], matrix.cells + face);
  for (Index cell = 0; cell < matrix.cells; ++cell) builder.add(cell, first + cell, cell);
  for (Index face = 0; face < matrix.faces; ++face) builder.add(lower[face], first + upper[face], matrix.cells + face);
  for (Index i = 0; i < matrix.couplings; ++i) {
    const GlobalIndex their_first = numbering.start[ranks[i]];
    require_below("neighbour_cell", i, neighbours[i], numbering.start[ranks[i] + 1] - their_first);
    builder.add(coupled[i], their_first + neighbours[i], matrix.cells + matrix.faces + i);
  }
  return std::move(builder).finish();
}

DeviceCsr copy_pattern(Device& device, const RowNumbering& numbering, const eddyline_csr& matrix) {
  const Index zero = 0;
  if (matrix.rows == 0) return {device, {.start = {&zero}}, {}, 0};
  const Index first = fetch(device, "row_start", matrix.row_start, 1).front();
  const Index entries = fetch(device, "row_start", matrix.row_start + matrix.rows, 1).front();
  if (first == 0 && (entries == 0 || (entries > 0 && (matrix.columns != nullptr || matrix.columns64 != nullptr)))) {
    DeviceCsr pattern(device, {.rows = matrix.rows, .start = {matrix.row_start}},
                      {{matrix.columns}, {matrix.columns64}, numbering.start[numbering.rank]}, entries);
    if (pattern.is_valid(numbering.start.back())) return pattern;
  }
  pattern_of(device, numbering, matrix);  // It names the fault.
  throw InputError({}, "the matrix has changed while it was read");
}

void append_rows(const CsrMatrix& part, Offset earlier_values, CsrMatrix& whole) {
  const Offset earlier_entries = whole.entries();
  const auto earlier_columns = static_cast<Index>(whole.column_ids.size());
  checked_index(earlier_entries + part.entries());
  for (Index row = 0; row < part.rows(); ++row) whole.row_start.push_back(earlier_entries + part.row_start[row + 1]);
  for (const Index column : part.column) whole.column.push_back(earlier_columns + column);
  for (const Index source : part.source) whole.source.push_back(static_cast<Index>(earlier_values + source));
  whole.column_ids.insert(whole.column_ids.end(), part.column_ids.begin(), part.column_ids.end());
}

}  // namespace eddyline
