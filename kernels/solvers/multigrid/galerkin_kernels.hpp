/// The kernels that smooth a prolongation and multiply sparse matrices, on patterns that are known.
#pragma once

#include <cmath>

#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

/// Compressed sparse rows.
struct CompressedRows {
  View<const Index> start;
  View<const Index> column;
  View<Real> value;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    for (Index k = start[row], end = start[row + 1]; k < end; ++k) visit(column[k], value[k]);
  }
};

/// The transpose of compressed rows, which shares their values.
struct TransposedRows {
  struct alignas(8) Entry {
    Index column;
    Index place;
  };
  View<const Index> start;
  View<const Entry> entries;
  View<const Real> value;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    for (Index k = start[row], end = start[row + 1]; k < end; ++k) {
      const Entry entry = entries[k];
      visit(entry.column, value[entry.place]);
    }
  }
};

/// The terms of a product, one by one: a column may come several times.
template <class Left, class Right>
struct ProductTerms {
  Left left;
  Right right;

  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    left.for_each(row,
                  [&](Index k, Real a) { right.for_each(k, [&](Index column, Real b) { visit(column, a * b); }); });
  }
};

/// Some consecutive entries of one row, or on the CPU all. They end where the next chunk begins.
struct alignas(8) Chunk {
  static constexpr int width = 16;
  Index row;
  Index first;
};

/// Sums terms into the entries of a chunk. Its columns and sums stay in registers, and each term is compared with all
/// of them: that needs no search, no scattered store, and no table of where the terms go.
template <class Terms>
struct SumTerms {
  static constexpr std::string_view name = "sparse_product";
  static constexpr Family family = Family::spmv;
  Terms terms;
  View<const Chunk> chunks;
  CompressedRows result;
  View<Index> place;  ///< Of each column in the present row. Only the CPU, which does one row at a time, is given it.
  Cost cost;          ///< Of a chunk.

  Cost cost_per_row() const { return cost; }

  HOST_DEVICE void operator()(Index number) const {
    const Chunk chunk = chunks[number];
    const int count = chunks[number + 1].first - chunk.first;
    if (!on_gpu && place) return sum_row(chunk, count);
    Index columns[Chunk::width];
    Real sums[Chunk::width] = {};
    UNROLL for (int j = 0; j < Chunk::width; ++j) columns[j] = result.column[chunk.first + (j < count ? j : 0)];
    terms.for_each(chunk.row, [&](Index column, Real term) {
      UNROLL for (int j = 0; j < Chunk::width; ++j) sums[j] += columns[j] == column ? term : 0;
    });
    UNROLL for (int j = 0; j < Chunk::width; ++j) {
      if (j < count) result.value.store(chunk.first + j, sums[j]);
    }
  }

  HOST_DEVICE void sum_row(Chunk chunk, int count) const {
    for (Index k = chunk.first; k < chunk.first + count; ++k) {
      place.store(result.column[k], k);
      result.value.store(k, 0);
    }
    terms.for_each(chunk.row, [&](Index column, Real term) { result.value.data[place[column]] += term; });
  }
};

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

  HOST_DEVICE void operator()(Index row) const {
    const Index own = aggregate[row];
    Real d = 0;
    Real row_sum = 0;
    A.for_each(row, [&](Index column, Real a) {
      d += column == row ? a : 0;
      row_sum += a;
    });
    const Real factor = d > 0 ? -damping / d : 0;
    Real rest = 1 + factor * row_sum;
    Index own_entry = no_index;
    for (Index k = P.start[row], end = P.start[row + 1]; k < end; ++k) {
      const Index other = P.column[k];
      if (other == own) {
        own_entry = k;
        continue;
      }
      Real coupling = 0;
      A.for_each(row, [&](Index column, Real a) { coupling += aggregate[column] == other ? a : 0; });
      P.value.store(k, factor * coupling);
      rest -= factor * coupling;
    }
    if (own_entry != no_index) P.value.store(own_entry, rest);
  }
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

  HOST_DEVICE void operator()(Index row) const {
    Real sum = 0;
    R.for_each(row, [&](Index column, Real p) { sum += p * p * std::fabs(diagonal[column]); });
    magnitude.store(row, sum);
  }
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

using FineProduct = ProductTerms<SourcedRows, CompressedRows>;       ///< A P
using CoarseProduct = ProductTerms<TransposedRows, CompressedRows>;  ///< P^T (A P)
using TripleProduct = ProductTerms<TransposedRows, FineProduct>;     ///< The same, where A P is not stored.

}  // namespace eddyline
