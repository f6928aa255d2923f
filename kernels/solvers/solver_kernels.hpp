/// The sums and updates of the null space and of the first guess.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// The rows of one region, each with a weight or with the weight one.
struct RegionWeights {
  View<const float> regions;  ///< The region of each row. Not given if one region has all rows.
  float region;
  View<const float> weights;

  double bytes() const { return (regions ? sizeof(float) : 0) + (weights ? sizeof(float) : 0); }

  template <class Row>
  HOST_DEVICE Lanes<Real, Row> operator[](Row row) const {
    using Number = Lanes<Real, Row>;
    const Number weight = weights ? as<Real>(weights[row]) : Number(1);
    return regions ? weight * fmax(Number(0), 1 - fabs(as<Real>(regions[row] - region))) : weight;
  }
};

/// w . x
struct RegionSum {
  static constexpr std::string_view name = "region_sum";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  RegionWeights w;
  View<const Real> x;

  Cost cost_per_row() const { return {.bytes = w.bytes() + sizeof(Real), .flops = 2}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    totals.add(0, w[row] * x[row]);
  }
};

/// x -= a w
struct RegionShift {
  static constexpr std::string_view name = "region_shift";
  static constexpr Family family = Family::axpy;
  Real a;
  RegionWeights w;
  View<Real> x;

  Cost cost_per_row() const { return {.bytes = w.bytes() + 2 * sizeof(Real), .flops = 2}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    x.store(row, x[row] - a * w[row]);
  }
};

/// The most earlier solutions that a first guess is made of.
constexpr int max_basis_size = 8;

/// X^T (b - r), for the columns of X in one pass. r may be left out.
struct BasisDots {
  static constexpr std::string_view name = "basis_dots";
  static constexpr Family family = Family::dot;
  using Result = Totals<max_basis_size>;
  FieldView<const Real> X;
  View<const Real> b;
  View<const Real> r;

  Cost cost_per_row() const {
    return {.bytes = (X.components + (r ? 2.0 : 1.0)) * sizeof(Real), .flops = 2.0 * X.components};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    Lanes<Real, Row> x[max_basis_size];
    UNROLL for (int j = 0; j < max_basis_size; ++j) x[j] = j < X.components ? X.component(j)[row] : 0.0;
    const auto y = r ? b[row] - r[row] : b[row];
    UNROLL for (int j = 0; j < max_basis_size; ++j) totals.add(j, x[j] * y);
  }
};

/// x = X a
struct BasisCombination {
  static constexpr std::string_view name = "basis_combination";
  static constexpr Family family = Family::axpy;
  FieldView<const Real> X;
  Vec<Real, max_basis_size> a;
  View<Real> x;

  Cost cost_per_row() const { return {.bytes = (X.components + 1.0) * sizeof(Real), .flops = 2.0 * X.components}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    Lanes<Real, Row> sum = 0;
    UNROLL for (int j = 0; j < max_basis_size; ++j) sum += a[j] * (j < X.components ? X.component(j)[row] : 0.0);
    x.store(row, sum);
  }
};

}  // namespace eddyline
