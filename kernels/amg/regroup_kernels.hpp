/// The kernels that let aggregates follow new values, on patterns that stay.
#pragma once

#include <cmath>

#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

/// The factor by which the diagonal has grown since the set-up. The first run keeps that diagonal. The sums are the
/// logarithms of the factors, and their number.
struct MeasureGrowth {
  static constexpr std::string_view name = "measure_growth";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  StoredRows A;
  bool is_first;
  View<float> first_diagonal;
  View<float> growth;

  Cost cost_per_row() const { return {.bytes = A.bytes() + 2 * sizeof(float), .flops = A.pattern.entries_per_row}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const float kept = first_diagonal[row];
    const Real d = A.diagonal(row);
    const float first = is_first ? static_cast<float>(d) : kept;
    const bool is_live = d > 0 && first > 0;
    const float factor = is_live ? static_cast<float>(d) / first : 1;
    if (is_first) first_diagonal.store(row, first);
    growth.store(row, factor);
    totals.add(0, std::log(factor));
    totals.add(1, is_live ? 1 : 0);
  }
};

/// A row that a region of large coefficients has swallowed would weld its whole aggregate to that region, and on
/// coarser levels the regions to each other. So it joins the aggregate of its strongest neighbour that has grown less.
struct Regroup {
  static constexpr std::string_view name = "regroup";
  static constexpr Family family = Family::axpy;
  static constexpr float jump = 3;
  StoredRows A;
  Index rows;
  View<const float> growth;
  float usual_growth;
  ListedRows<float> P;
  View<const Index> first_aggregate;
  View<Index> aggregate;

  Cost cost_per_row() const { return {.bytes = sizeof(float) + 2 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index row) const {
    Index chosen = first_aggregate[row];
    const float own = growth[row];
    if (own > jump * usual_growth) {
      Real strongest = 0.02 * A.diagonal(row);
      A.for_each(row, [&](Index column, Real a) {
        if (column >= rows || -a <= strongest || jump * growth[column] > own) return;
        P.for_each(row, [&](Index possible, float /*weight*/) {
          if (possible != first_aggregate[column]) return;
          chosen = possible;
          strongest = -a;
        });
      });
    }
    aggregate.store(row, chosen);
  }
};

}  // namespace eddyline
