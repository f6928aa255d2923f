#pragma once

#include <vector>

#include "kernels/amg/aggregation_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {

/// Groups of a rank's rows, each of which becomes a row of the next coarser level.
struct RowGroups {
  Index count = 0;
  Array<Index> of_row;  ///< `no_index` for a row in none. It has room for the ghosts.
};

/// What the search for aggregates knows of a matrix, and the search for the prolongation's pattern uses again.
struct Couplings {
  Couplings(Device& device, const SellMatrix<Real>& A, View<const Real> magnitudes);

  Array<Real> strongest;  ///< See `FindStrongest`.
  Array<Index> scratch;   ///< A number for each slot.
};

/// A coupling is strong if it is `threshold` times the largest of both its rows. Aggregates follow strong couplings,
/// and end at the rank's borders.
RowGroups aggregate_rows(Device& device, const SellMatrix<Real>& A, Couplings& couplings, Real threshold);

}  // namespace eddyline
