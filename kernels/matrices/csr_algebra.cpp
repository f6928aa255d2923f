#include "kernels/matrices/csr_algebra.hpp"

#include <limits>

#include "core/error.hpp"

namespace eddyline {
namespace {

/// Calls `visit(row, entry)` for every entry.
template <class Visit>
void for_each_entry(const CsrMatrix& matrix, const Visit& visit) {
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Offset entry = matrix.row_start[row]; entry < matrix.row_start[row + 1]; ++entry) visit(row, entry);
  }
}

}  // namespace

std::vector<GlobalIndex> own_ids(const Distribution& rows) {
  std::vector<GlobalIndex> ids(rows.owned());
  std::iota(ids.begin(), ids.end(), rows.first());
  return ids;
}

Index checked_index(Offset entries) {
  if (entries > std::numeric_limits<Index>::max()) {
    throw ComputationError("a matrix has more than 2^31 entries on one rank", "use more ranks");
  }
  return static_cast<Index>(entries);
}

std::vector<Real> diagonal_of(const CsrMatrix& matrix, const Distribution& rows) {
  std::vector<Real> diagonal(matrix.rows(), 0);
  for_each_entry(matrix, [&](Index row, Offset entry) {
    if (matrix.column_ids[matrix.column[entry]] == rows.first() + row) diagonal[row] += matrix.value[entry];
  });
  return diagonal;
}

CsrMatrix select_rows(const CsrMatrix& matrix, std::span<const Index> order) {
  CsrMatrix result{.column_ids = matrix.column_ids};
  result.column.reserve(matrix.entries());
  result.value.reserve(matrix.entries());
  for (const Index row : order) {
    for (Offset k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k)
      result.add(matrix.column[k], matrix.value[k]);
    result.close_row();
  }
  return result;
}

void scale_rows(std::span<const Real> factors, CsrMatrix& matrix) {
  for_each_entry(matrix, [&](Index row, Offset entry) { matrix.value[entry] *= factors[row]; });
}

void scale_columns(const Distribution& columns, const std::vector<Real>& factors, CsrMatrix& matrix) {
  const std::vector<Real> of_column = values_at(columns, factors, matrix.column_ids);
  for (Offset entry = 0; entry < matrix.entries(); ++entry) matrix.value[entry] *= of_column[matrix.column[entry]];
}

CsrMatrix transpose(const CsrMatrix& matrix, const Distribution& rows, const Distribution& columns) {
  struct Leaving {
    GlobalIndex row;
    GlobalIndex column;
    Real value;
  };
  struct Staying {
    Index row;
    Index column;
    Real value;
  };
  std::vector<Leaving> leaving;
  std::vector<Staying> staying;
  staying.reserve(matrix.entries());
  for_each_entry(matrix, [&](Index row, Offset entry) {
    const GlobalIndex id = matrix.column_ids[matrix.column[entry]];
    if (columns.owns(id)) {
      staying.push_back({static_cast<Index>(id - columns.first()), row, matrix.value[entry]});
    } else {
      leaving.push_back({id, rows.first() + row, matrix.value[entry]});
    }
  });

  CsrMatrix result{.column_ids = own_ids(rows)};
  const auto owner = [&](const Leaving& entry) { return columns.owner_of(entry.row); };
  for (const Leaving& entry : deliver(leaving, owner, rows.communicator())) {
    staying.push_back(
        {static_cast<Index>(entry.row - columns.first()), static_cast<Index>(result.column_ids.size()), entry.value});
    result.column_ids.push_back(entry.column);
  }

  const Ragged<Staying> by_row = group_by(staying, columns.owned(), [](const Staying& entry) { return entry.row; });
  result.row_start = by_row.start;
  for (const Staying& entry : by_row.values) result.add(entry.column, entry.value);
  return result;
}

}  // namespace eddyline
