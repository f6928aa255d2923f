/// C++17, for the Trilinos adapters.
#pragma once

#include <optional>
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
  /// For each row of P, the global number of its aggregate, or -1. Empty unless the set-up was asked to keep them.
  std::vector<GlobalIndex> aggregates;
};

/// Aggregates that another set-up has chosen for the first levels.
struct GivenAggregates {
  struct Level {
    Index count = 0;
    std::vector<Index> of_row;
  };
  std::vector<Level> levels;
  std::optional<GlobalIndex> coarsest_rows;
};

}  // namespace eddyline
