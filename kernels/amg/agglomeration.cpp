#include "kernels/amg/agglomeration.hpp"

#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {

int ranks_merged(double level_rows, int ranks, DeviceKind device) {
  // About as many rows as a device multiplies in the time of one exchange.
  const double fewest_rows = device == DeviceKind::gpu ? 20'000 : 300;
  int merged = 1;
  while (merged < ranks && level_rows * merged < fewest_rows * ranks) merged *= 2;
  return merged;
}

CsrMatrix merge_ranks(const Communicator& communicator, int merged, const CsrMatrix& matrix) {
  std::vector<Offset> lengths(matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) lengths[row] = matrix.row_start[row + 1] - matrix.row_start[row];
  std::vector<GlobalIndex> ids(matrix.entries());
  for (Offset entry = 0; entry < matrix.entries(); ++entry) ids[entry] = matrix.column_ids[matrix.column[entry]];

  CsrMatrix result{.value = merge_ranks(communicator, merged, matrix.value),
                   .column_ids = merge_ranks(communicator, merged, ids)};
  result.column.resize(result.value.size());
  std::iota(result.column.begin(), result.column.end(), 0);
  for (const Offset length : merge_ranks(communicator, merged, lengths))
    result.row_start.push_back(result.entries() + length);
  return result;
}

CsrMatrix identity(const Distribution& rows) {
  CsrMatrix matrix{.column_ids = own_ids(rows)};
  for (Index row = 0; row < rows.owned(); ++row) {
    matrix.add(row, 1);
    matrix.close_row();
  }
  return matrix;
}

}  // namespace eddyline
