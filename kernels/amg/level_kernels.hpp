/// The kernels that scale a level's matrix and bound its eigenvalues.
#pragma once

#include <cmath>

#include "core/math/random.hpp"
#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

struct RowSizes {
  Real diagonal = 0;
  Real radius = 0;     ///< The sum of the other entries' magnitudes.
  Real strongest = 0;  ///< The largest magnitude of a negative one.
};

/// A level's matrix, with the magnitude of the terms that made each diagonal. The finest level has none.
struct LevelRows : StoredRows {
  View<const Real> magnitude;

  /// A diagonal that is round-off beside that magnitude is zero: its row is a whole sealed region.
  HOST_DEVICE RowSizes sizes_of(Index row) const {
    RowSizes sizes;
    for_each_slot(row, [&](Index column, Real a) {
      const Real own = column == row ? a : 0;
      const Real coupling = own - a;
      sizes.diagonal += own;
      sizes.radius += std::fabs(coupling);
      sizes.strongest = coupling > sizes.strongest ? coupling : sizes.strongest;
    });
    if (!(sizes.diagonal > (magnitude ? 1e-12 * magnitude[row] : 0))) sizes.diagonal = 0;
    return sizes;
  }
};

/// S = (factor diag(A))^(-1/2), or zero without a diagonal. Returns Gershgorin's bound on the eigenvalues of
/// diag(A)^-1 A.
template <class T>
struct FindScale {
  static constexpr std::string_view name = "find_scale";
  static constexpr Family family = Family::spmv;
  using Result = Totals<0, 1>;
  LevelRows A;
  Real factor;
  View<T> scale;

  Cost cost_per_row() const { return {.bytes = A.bytes() + sizeof(T), .flops = 2 * A.pattern.entries_per_row}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    const RowSizes sizes = A.sizes_of(row);
    const bool is_live = sizes.diagonal > 0;
    scale.store(row, static_cast<T>(is_live ? 1 / std::sqrt(factor * sizes.diagonal) : 0));
    const Real bound = is_live ? 1 + sizes.radius / sizes.diagonal : 0;
    if (bound > totals.maximum(0)) totals.raise(0, bound);
  }
};

/// S A S
template <class T>
struct ScaleOperator {
  static constexpr std::string_view name = "scale_operator";
  static constexpr Family family = Family::spmv;
  StoredRows A;
  View<const T> scale;
  View<T> scaled;

  Cost cost_per_row() const {
    return {.bytes = A.bytes() + (A.pattern.entries_per_row + 1) * sizeof(T), .flops = 2 * A.pattern.entries_per_row};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = as<Real>(scale[row]);
    for (const auto slot : A.pattern.slots_of(row))
      scaled.store(slot.at, as<T>(own * A.value[slot.at] * as<Real>(scale[slot.column])));
  }
};

/// x is random, by the rows' global numbers, and y is zero.
template <class T>
struct FillRandomly {
  static constexpr std::string_view name = "fill_randomly";
  static constexpr Family family = Family::axpy;
  GlobalIndex first;
  View<T> x;
  View<T> y;

  Cost cost_per_row() const { return {.bytes = 2 * sizeof(T)}; }

  HOST_DEVICE void operator()(Index row) const {
    x.store(row, static_cast<T>(random_number(0, first + row)));
    y.store(row, 0);
  }
};

/// |x|^2, x . y and |y|^2
template <class T>
struct PairProducts {
  static constexpr std::string_view name = "pair_products";
  static constexpr Family family = Family::dot;
  using Result = Totals<3>;
  View<const T> x;
  View<const T> y;

  Cost cost_per_row() const { return {.bytes = 2 * sizeof(T), .flops = 6}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto u = as<Real>(x[row]);
    const auto v = as<Real>(y[row]);
    totals.add(0, u * u);
    totals.add(1, u * v);
    totals.add(2, v * v);
  }
};

}  // namespace eddyline
