/// C++17, for the Trilinos adapters.
#pragma once

#include <vector>

#include "kernels/matrices/csr_matrix.hpp"

namespace eddyline {

/// A level below the finest, as an algebraic multigrid set-up leaves it on one rank.
struct CoarseLevel {
  /// The global numbers of this rank's rows, which the matrices' `column_ids` refer to. They may have gaps.
  std::vector<GlobalIndex> row_ids;
  CsrMatrix A;
  /// From this level to the next finer one, with that level's rows. The restriction is its transpose.
  CsrMatrix P;
};

}  // namespace eddyline
