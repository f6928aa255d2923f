/// What set-up does to distributed matrices on the host.
#pragma once

#include <span>
#include <vector>

#include "kernels/halo/column_map.hpp"
#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

/// A count of entries, for kernels that number them with 32 bits. Throws `ComputationError` if it is too large.
Index checked_index(Offset entries);

/// The matrix's `source`, or if it has none, the places of its own values.
std::vector<Index> sources_of(const CsrMatrix& matrix);

/// The diagonal of a square matrix whose rows are distributed as `rows`.
std::vector<Real> diagonal_of(const CsrMatrix& matrix, const Distribution& rows);

/// Row i of the result is row `order[i]`.
CsrMatrix select_rows(const CsrMatrix& matrix, std::span<const Index> order);

void scale_rows(std::span<const Real> factors, CsrMatrix& matrix);

/// `factors` is this rank's part of a vector that is distributed as `columns`. Collective.
void scale_columns(const Distribution& columns, const std::vector<Real>& factors, CsrMatrix& matrix);

/// Collective.
CsrMatrix transpose(const CsrMatrix& matrix, const Distribution& rows, const Distribution& columns);

}  // namespace eddyline
