/// A stored matrix in single precision: (A x)_i = s_i x_i + sum a_ij (x_j - x_i), where s_i is the sum of row i.
/// Rounding then changes each flux by a share of itself, and not by a share of x, and a singular matrix stays singular.
#pragma once

#include "kernels/krylov/solver_kernels.hpp"

namespace eddyline {

struct NarrowRows {
  static constexpr std::string_view name = "narrow_rows";
  static constexpr Family family = Family::spmv;
  StoredRows A;
  View<float> value;
  View<float> row_sum;

  Cost cost_per_row() const { return {.bytes = A.bytes() + (A.pattern.entries_per_row + 1) * sizeof(float)}; }

  HOST_DEVICE void operator()(Index row) const {
    Real sum = 0;
    Real magnitude = 0;
    for (const auto slot : A.pattern.slots_of(row)) {
      const Real a = A.value[slot.at];
      sum += a;
      magnitude += fabs(a);
      value.store(slot.at, static_cast<float>(a));
    }
    row_sum.store(row, static_cast<float>(fabs(sum) > zero_row_sum * magnitude ? sum : 0));
  }
};

/// Without b: y = A x, and x . y. With it: y = b - A x, and |y|^2.
struct MultiplyDifferences {
  static constexpr std::string_view name = "spmv_differences";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = register_lanes<float>;
  using Result = Totals<1>;
  SellView<float> A;
  View<const float> row_sum;
  View<const float> x;
  View<const float> b;
  NormWeights weights;
  View<float> y;

  Cost cost_per_row() const {
    return {.bytes = A.bytes() + (b ? 3 : 2) * sizeof(float) + weights.bytes(), .flops = 1.5 * A.flops() + 4};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<float, Row>;
    const Number own = x[row];
    const Number wanted = b ? b[row] : Number(0);
    const Number product = row_sum[row] * own + A.sum_over(x, row, [&](const Number& other) { return other - own; });
    totals.add(0, b ? weights.squared(row, as<Real>(wanted - product)) : as<Real>(own) * as<Real>(product));
    y.store(row, b ? wanted - product : product);
  }
};

}  // namespace eddyline
