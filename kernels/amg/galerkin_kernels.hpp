/// The kernels that renew a level's aggregates and smooth its prolongation, on patterns that are known.
#pragma once

#include <cmath>

#include "kernels/amg/sparse_product.hpp"

namespace eddyline {

/// The diagonal, and the factor by which it has grown since the set-up. The first run keeps that one. The sums are the
/// logarithms of the factors, and their number.
struct MeasureGrowth {
  static constexpr std::string_view name = "measure_growth";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  SourcedRows A;
  bool is_first;
  View<float> first_diagonal;
  View<Real> diagonal;
  View<float> growth;

  Cost cost_per_row() const {
    return {.bytes = A.bytes() + 2 * sizeof(float) + sizeof(Real), .flops = A.pattern.entries_per_row};
  }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const float kept = first_diagonal[row];
    const Real d = A.diagonal(row);
    const float first = is_first ? static_cast<float>(d) : kept;
    const bool is_live = d > 0 && first > 0;
    const float factor = is_live ? static_cast<float>(d) / first : 1;
    if (is_first) first_diagonal.store(row, first);
    diagonal.store(row, d);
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
  SourcedRows A;
  Index rows;
  View<const Real> diagonal;
  View<const float> growth;
  float usual_growth;
  CompressedRows P;
  View<const Index> first_aggregate;
  View<Index> aggregate;

  Cost cost_per_row() const { return {.bytes = sizeof(float) + 2 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index row) const {
    Index chosen = first_aggregate[row];
    const float own = growth[row];
    if (own > jump * usual_growth) {
      Real strongest = 0.02 * diagonal[row];
      A.for_each(row, [&](Index column, Real a) {
        if (column >= rows || -a <= strongest || jump * growth[column] > own) return;
        P.for_each(row, [&](Index possible, Real /*weight*/) {
          if (possible != first_aggregate[column]) return;
          chosen = possible;
          strongest = -a;
        });
      });
    }
    aggregate.store(row, chosen);
  }
};

/// P = (1 - damping diag(A)^-1 A) T, where T has a one for each row's aggregate. A coupling to an aggregate that the
/// row of P has no entry for counts for the row's own, so that constants stay constants.
struct SmoothProlongation {
  static constexpr std::string_view name = "smooth_prolongation";
  static constexpr Family family = Family::spmv;
  SourcedRows A;
  View<const Index> aggregate;
  Real damping;
  CompressedRows P;
  float entries_per_row;  ///< Of P.

  Cost cost_per_row() const {
    return {.bytes = A.bytes() + 2 * sizeof(Index) + entries_per_row * (sizeof(Index) + sizeof(Real)),
            .flops = A.pattern.entries_per_row * (entries_per_row + 1)};
  }

  int threads_per_row() const { return entries_per_row < 6 ? 1 : entries_per_row < 12 ? 4 : 16; }

  /// Stores some entries of other aggregates, and returns their part of the own one's.
  HOST_DEVICE Real partial_sum(Index row, int first, int step) const {
    Real d = 0;
    Real row_sum = 0;
    A.for_each(row, [&](Index column, Real a) {
      d += column == row ? a : 0;
      row_sum += a;
    });
    const Real factor = d > 0 ? -damping / d : 0;
    Real rest = first == 0 ? 1 + factor * row_sum : 0;
    for (Index k = P.start[row] + first, end = P.start[row + 1]; k < end; k += step) {
      const Index other = P.column[k];
      if (other == aggregate[row]) continue;
      Real coupling = 0;
      A.for_each(row, [&](Index column, Real a) { coupling += aggregate[column] == other ? a : 0; });
      P.value.store(k, factor * coupling);
      rest -= factor * coupling;
    }
    return rest;
  }

  HOST_DEVICE void finish(Index row, Real rest) const {
    for (Index k = P.start[row], end = P.start[row + 1]; k < end; ++k) {
      if (P.column[k] == aggregate[row]) P.value.store(k, rest);
    }
  }

  HOST_DEVICE void operator()(Index row) const { finish(row, partial_sum(row, 0, 1)); }
};

/// For each coarse row, the sum of p^2 diag(A) over the fine ones: the size of the terms that make its diagonal.
struct CoarseMagnitude {
  static constexpr std::string_view name = "coarse_magnitude";
  static constexpr Family family = Family::spmv;
  TransposedRows R;
  View<const Real> diagonal;
  View<Real> magnitude;
  float entries_per_row;

  Cost cost_per_row() const {
    return {.bytes = (2.0 * entries_per_row + 2) * sizeof(Real), .flops = 3 * entries_per_row};
  }

  int threads_per_row() const { return entries_per_row > 64 ? 16 : 1; }

  HOST_DEVICE Real partial_sum(Index row, int first, int step) const {
    Real sum = 0;
    const auto add = [&](Index column, Real p) { sum += p * p * std::fabs(diagonal[column]); };
    R.for_each(row, add, first, step);
    return sum;
  }
  HOST_DEVICE void finish(Index row, Real sum) const { magnitude.store(row, sum); }
  HOST_DEVICE void operator()(Index row) const { finish(row, partial_sum(row, 0, 1)); }
};

/// Adds to each target the values that other ranks have sent for it, in a fixed order.
struct AddContributions {
  static constexpr std::string_view name = "add_contributions";
  static constexpr Family family = Family::axpy;
  View<const Index> target;
  View<const Index> start;
  View<const Index> place;
  View<Real> values;

  Cost cost_per_row() const { return {.bytes = 3 * (sizeof(Index) + sizeof(Real)), .flops = 1}; }

  HOST_DEVICE void operator()(Index i) const {
    Real sum = values[target[i]];
    for (Index k = start[i], end = start[i + 1]; k < end; ++k) sum += values[place[k]];
    values.store(target[i], sum);
  }
};

}  // namespace eddyline
