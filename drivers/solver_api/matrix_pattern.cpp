#include "drivers/solver_api/matrix_pattern.hpp"

#include <fmt/core.h>

#include <numeric>

#include <limits>
#include "core/error.hpp"
#include "core/memory/large_vector.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

template <class T>
std::vector<T> fetch(Device& device, std::string_view name, const T* array, Offset count) {
  if (count < 0) throw InputError({}, fmt::format("'{}' cannot have {} items", name, count));
  if (count > 0 && array == nullptr) throw InputError({}, fmt::format("'{}' is null", name));
  std::vector<T> copy = large_vector<T>(count);
  download_into<T>(device, {array}, copy);
  return copy;
}

void require_below(std::string_view name, std::size_t place, GlobalIndex number, GlobalIndex end) {
  if (number >= 0 && number < end) return;
  throw InputError({}, fmt::format("{}[{}] is {}, outside 0 to {}", name, place, number, end - 1));
}

template <class T>
std::vector<T> fetch_numbers(Device& device, std::string_view name, const T* array, Offset count, GlobalIndex end) {
  std::vector<T> numbers = fetch(device, name, array, count);
  parallel_for(checked_index(count), [&](Index i) {
    if (numbers[i] < 0 || numbers[i] >= end) require_below(name, i, numbers[i], end);
  });
  return numbers;
}

/// One cell of each face, so kept that a thread quickly finds the faces of its own cells.
class FaceCells {
 public:
  explicit FaceCells(std::vector<Index> cells) : cells_(std::move(cells)) {
    const auto widen = [&](Index face, Reach& reach) {
      reach = {std::min(reach.lowest, cells_[face]), std::max(reach.highest, cells_[face])};
    };
    reaches_ = in_parts<Reach>(static_cast<Index>(cells_.size()), widen, run_length);
  }

  Index operator[](Index face) const { return cells_[face]; }

  /// Calls `visit(face, cell)` for the faces of some cells, in their order.
  template <class Visit>
  void for_each_of(Range cells, const Visit& visit) const {
    for (Offset run = 0; run < std::ssize(reaches_); ++run) {
      if (reaches_[run].lowest >= cells.end || reaches_[run].highest < cells.begin) continue;
      const auto end = static_cast<Index>(std::min((run + 1) * run_length, std::ssize(cells_)));
      for (auto face = static_cast<Index>(run * run_length); face < end; ++face) {
        if (cells.contains(cells_[face])) visit(face, cells_[face]);
      }
    }
  }

 private:
  static constexpr Index run_length = 4096;

  /// Of a run of faces.
  struct Reach {
    Index lowest = std::numeric_limits<Index>::max();
    Index highest = 0;
  };

  std::vector<Index> cells_;
  std::vector<Reach> reaches_;
};

/// The rank's own columns come first, and each use of another rank's is appended.
class PatternBuilder {
 public:
  PatternBuilder(const RowNumbering& numbering, std::vector<Offset> row_start)
      : first_(numbering.start[numbering.rank]), matrix_{.row_start = std::move(row_start)} {
    assign_on_threads(matrix_.column, checked_index(matrix_.entries()));
    assign_on_threads(matrix_.source, matrix_.entries());
    next_ = tabulate(matrix_.rows(), [&](Index row) { return static_cast<Index>(matrix_.row_start[row]); });
    matrix_.column_ids = tabulate(matrix_.rows(), [&](Index row) { return first_ + row; });
  }

  /// Threads may do this for different rows.
  void add_local(Index row, Index column, Index source) {
    const Index entry = next_[row]++;
    matrix_.column[entry] = column;
    matrix_.source[entry] = source;
  }

  void add(Index row, GlobalIndex column, Index source) {
    const bool is_own = column >= first_ && column < first_ + matrix_.rows();
    add_local(row, static_cast<Index>(is_own ? column - first_ : std::ssize(matrix_.column_ids)), source);
    if (!is_own) matrix_.column_ids.push_back(column);
  }

  CsrMatrix finish() && { return std::move(matrix_); }

 private:
  GlobalIndex first_;
  std::vector<Index> next_;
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
  const FaceCells lower(fetch_numbers(device, "lower_cell", matrix.lower_cell, matrix.faces, matrix.cells));
  const FaceCells upper(fetch_numbers(device, "upper_cell", matrix.upper_cell, matrix.faces, matrix.cells));
  const auto coupled = fetch_numbers(device, "coupled_cell", matrix.coupled_cell, matrix.couplings, matrix.cells);
  const auto ranks =
      fetch_numbers(device, "neighbour_rank", matrix.neighbour_rank, matrix.couplings, std::ssize(numbering.start) - 1);
  const auto neighbours = fetch(device, "neighbour_cell", matrix.neighbour_cell, matrix.couplings);

  const auto for_spans_of_cells = [&](SpanBody body) { for_each_span({0, matrix.cells}, 4096, Load::even, body); };
  std::vector<Offset> start;
  assign_on_threads(start, Offset{matrix.cells} + 1, 1);
  start[0] = 0;
  for_spans_of_cells([&](Range cells) {
    for (const FaceCells* side : {&lower, &upper})
      side->for_each_of(cells, [&](Index /*face*/, Index cell) { ++start[cell + 1]; });
  });
  for (const Index cell : coupled) ++start[cell + 1];
  std::partial_sum(start.begin(), start.end(), start.begin());

  PatternBuilder builder(numbering, std::move(start));
  for_spans_of_cells([&](Range cells) {
    upper.for_each_of(cells,
                      [&](Index face, Index cell) { builder.add_local(cell, lower[face], matrix.cells + face); });
    for (Index cell = cells.begin; cell < cells.end; ++cell) builder.add_local(cell, cell, cell);
    lower.for_each_of(cells,
                      [&](Index face, Index cell) { builder.add_local(cell, upper[face], matrix.cells + face); });
  });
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
