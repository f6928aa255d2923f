#include "kernels/amg/gather_levels.hpp"

namespace eddyline {
namespace {

/// The lists of `merged` consecutive ranks, end to end, on the first of them.
template <class T>
std::vector<T> merge(const Communicator& communicator, int merged, const std::vector<T>& list) {
  const int keeper = communicator.rank() / merged * merged;
  return communicator.all_to_all(group_by(list, communicator.size(), [&](const T& /*item*/) { return keeper; })).values;
}

CsrMatrix merge(const Communicator& communicator, int merged, const CsrMatrix& matrix) {
  std::vector<Offset> lengths(matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) lengths[row] = matrix.row_start[row + 1] - matrix.row_start[row];
  std::vector<GlobalIndex> ids(matrix.entries());
  for (Offset entry = 0; entry < matrix.entries(); ++entry) ids[entry] = matrix.column_ids[matrix.column[entry]];

  CsrMatrix result{.value = merge(communicator, merged, matrix.value), .column_ids = merge(communicator, merged, ids)};
  result.column.resize(result.value.size());
  std::iota(result.column.begin(), result.column.end(), 0);
  for (const Offset length : merge(communicator, merged, lengths))
    result.row_start.push_back(result.entries() + length);
  return result;
}

CsrMatrix identity(const Distribution& rows) {
  CsrMatrix matrix;
  for (Index row = 0; row < rows.owned(); ++row) {
    matrix.column_ids.push_back(rows.first() + row);
    matrix.add(row, 1);
    matrix.close_row();
  }
  return matrix;
}

}  // namespace

int ranks_merged(double level_rows, int ranks, DeviceKind device) {
  // About as many rows as a device multiplies in the time of one exchange.
  const double fewest_rows = device == DeviceKind::gpu ? 20'000 : 300;
  int merged = 1;
  while (merged < ranks && level_rows * merged < fewest_rows * ranks) merged *= 2;
  return merged;
}

/// A restriction stays with the finer level's ranks, so that only the short coarse vector travels to fewer.
void gather_levels(DeviceKind device, std::vector<ScaledLevel>& levels) {
  const Communicator communicator = levels.front().rows.communicator();
  for (int merged = 1; ScaledLevel & level : std::span(levels).subspan(1)) {
    const int finer_merged = merged;
    merged = std::max(merged, ranks_merged(static_cast<double>(level.rows.total()), communicator.size(), device));
    if (merged == 1) continue;
    level.P = merge(communicator, finer_merged, level.P);
    level.R = merge(communicator, finer_merged, level.R);
    level.A = merge(communicator, merged, level.A);
    level.scale = merge(communicator, merged, level.scale);
    level.rows = {communicator, level.A.rows()};
    if (merged > finer_merged) level.gather = {{communicator, level.R.rows()}, identity(level.rows)};
  }
}

}  // namespace eddyline
