#include "kernels/trilinos/tpetra_matrix.hpp"

#include <Teuchos_DefaultMpiComm.hpp>
#include <Teuchos_DefaultSerialComm.hpp>
#include <algorithm>
#include <numeric>

namespace eddyline {
namespace {

using Teuchos::rcp;

Teuchos::RCP<const Teuchos::Comm<int>> teuchos_communicator(int fortran_communicator) {
  if (fortran_communicator == -1) return rcp(new Teuchos::SerialComm<int>);
  return rcp(new Teuchos::MpiComm<int>(MPI_Comm_f2c(fortran_communicator)));
}

/// Tpetra is fastest with the owned columns first and in order, and it wants no column twice.
std::vector<long long> column_map_ids(const CsrMatrix& matrix, long long first) {
  std::vector<long long> ids(matrix.rows());
  std::iota(ids.begin(), ids.end(), first);
  for (const GlobalIndex id : matrix.column_ids) {
    if (id < first || id >= first + matrix.rows()) ids.push_back(id);
  }
  std::sort(ids.begin() + matrix.rows(), ids.end());
  ids.erase(std::unique(ids.begin() + matrix.rows(), ids.end()), ids.end());
  return ids;
}

}  // namespace

Teuchos::RCP<TpetraMatrix> to_tpetra(int fortran_communicator, const CsrMatrix& matrix, ZeroRows zero_rows) {
  const auto communicator = teuchos_communicator(fortran_communicator);
  const auto to_be_counted = Teuchos::OrdinalTraits<Tpetra::global_size_t>::invalid();
  const auto rows = rcp(new TpetraMap(to_be_counted, matrix.rows(), 0, communicator));
  const std::vector<long long> ids = column_map_ids(matrix, rows->getMinGlobalIndex());
  const auto columns = rcp(new TpetraMap(to_be_counted, Teuchos::arrayViewFromVector(ids), 0, communicator));

  std::vector<int> local(matrix.column_ids.size());
  std::transform(matrix.column_ids.begin(), matrix.column_ids.end(), local.begin(),
                 [&](GlobalIndex id) { return columns->getLocalElement(id); });

  Teuchos::ArrayRCP<std::size_t> starts(matrix.rows() + 1, 0);
  const Offset entries = matrix.entries() + matrix.rows();  // At most.
  Teuchos::ArrayRCP<int> indices(entries);
  Teuchos::ArrayRCP<Real> values(entries, 0.0);
  std::vector<std::pair<int, Real>> sorted;
  Offset next = 0;
  for (Index row = 0; row < matrix.rows(); ++row) {
    sorted.clear();
    for (Offset k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) {
      sorted.emplace_back(local[matrix.column[k]], matrix.value[k]);
    }
    std::sort(sorted.begin(), sorted.end());
    const Offset first = next;
    for (const auto& [column, value] : sorted) {
      if (next == first || indices[next - 1] != column) indices[next++] = column;
      values[next - 1] += value;
    }
    const bool is_zero = std::all_of(values.get() + first, values.get() + next, [](Real value) { return value == 0; });
    if (is_zero && zero_rows == ZeroRows::given_unit_diagonal) {
      indices[first] = row;
      values[first] = 1;
      next = first + 1;
    }
    starts[row + 1] = next;
  }
  auto result =
      rcp(new TpetraMatrix(rows, columns, starts, indices.persistingView(0, next), values.persistingView(0, next)));
  result->expertStaticFillComplete(rows, rows);
  return result;
}

CsrMatrix from_tpetra(const TpetraMatrix& matrix) {
  const auto local = matrix.getLocalMatrixHost();
  CsrMatrix result;
  result.column_ids = ids_of(*matrix.getColMap());
  result.column.reserve(local.nnz());
  result.value.reserve(local.nnz());
  for (std::size_t row = 0; row < matrix.getNodeNumRows(); ++row) {
    for (auto k = local.graph.row_map(row); k < local.graph.row_map(row + 1); ++k) {
      result.add(local.graph.entries(k), local.values(k));
    }
    result.close_row();
  }
  return result;
}

std::vector<GlobalIndex> ids_of(const TpetraMap& map) {
  const auto ids = map.getNodeElementList();
  return {ids.begin(), ids.end()};
}

}  // namespace eddyline
