/// The patterns of P^T A P, found on the host. Each rank multiplies its own fine rows, and sends what they add to the
/// coarse rows of other ranks.
#pragma once

#include <optional>
#include <vector>

#include "kernels/amg/galerkin_kernels.hpp"
#include "kernels/amg/scaled_hierarchy.hpp"

namespace eddyline {

/// Coarse rows and columns share one local numbering, in which this rank's own come first.
struct GalerkinPlan {
  Index columns = 0;             ///< The end of that numbering.
  Ragged<Index> P;               ///< The rank's rows, then those of A's ghost columns.
  std::vector<Index> aggregate;  ///< Of the same rows.
  Ragged<TransposedRows::Entry> R;
  Ragged<Index> AP;
  /// Own rows with all their entries, then this rank's part of others. In the array of its values, a magnitude for
  /// each row follows them, and then what other ranks send.
  Ragged<Index> coarse;
  std::vector<Index> targets;   ///< The values that other ranks add to,
  Ragged<Index> contributions;  ///< and where their parts arrive.

  std::optional<ColumnMap> ghost_rows;     ///< Of P's values, for A P.
  std::optional<ColumnMap> ghost_columns;  ///< Of P's values, for the cycle's restriction.
  std::optional<ColumnMap> ghost_parts;    ///< Of the coarse values.
};

/// Takes the aggregates from `coarse.P`, and gives that level the patterns and sources of its A, P and R. Collective.
GalerkinPlan plan_galerkin(const ScaledLevel& fine, ScaledLevel& coarse);

}  // namespace eddyline
