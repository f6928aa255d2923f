/// Between our host matrices and Tpetra's. The calls that Trilinos 14 renamed (getNode...) are all in its source.
#pragma once

#include <Tpetra_CrsMatrix.hpp>
#include <vector>

#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

using TpetraMatrix = Tpetra::CrsMatrix<Real, int, long long>;
using TpetraMap = TpetraMatrix::map_type;
using TpetraVectors = Tpetra::MultiVector<Real, int, long long>;

/// What becomes of the row of a cell that is sealed off. MueLu divides by the diagonal.
enum class ZeroRows { kept, given_unit_diagonal };

/// A square matrix, on a `Communicator::fortran_handle`. Entries in one place are added. Collective.
Teuchos::RCP<TpetraMatrix> to_tpetra(int fortran_communicator, const CsrMatrix& matrix, ZeroRows zero_rows);

CsrMatrix from_tpetra(const TpetraMatrix& matrix);

std::vector<GlobalIndex> ids_of(const TpetraMap& map);

}  // namespace eddyline
