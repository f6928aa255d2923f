/// The passes over the earlier solutions of a system.
#pragma once

#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// The most earlier solutions that a first guess is made of.
constexpr int max_basis_size = 8;

/// X^T b and then X^T y, for the columns of X in one pass.
template <class T>
struct BasisDots {
  static constexpr std::string_view name = "basis_dots";
  static constexpr Family family = Family::dot;
  using Result = Totals<2 * max_basis_size>;
  FieldView<const T> X;
  View<const T> b;
  View<const T> y;

  Cost cost_per_row() const { return {.bytes = (X.components + 2.0) * sizeof(T), .flops = 4.0 * X.components}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    Lanes<T, Row> x[max_basis_size];
    UNROLL for (int j = 0; j < max_basis_size; ++j) x[j] = j < X.components ? X.component(j)[row] : T{0};
    const auto first = as<Real>(b[row]);
    const auto second = as<Real>(y[row]);
    UNROLL for (int j = 0; j < max_basis_size; ++j) {
      totals.add(j, as<Real>(x[j]) * first);
      totals.add(max_basis_size + j, as<Real>(x[j]) * second);
    }
  }
};

/// x = X a
template <class T>
struct BasisCombination {
  static constexpr std::string_view name = "basis_combination";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = register_lanes<T>;
  FieldView<const T> X;
  Vec<T, max_basis_size> a;
  View<T> x;

  Cost cost_per_row() const { return {.bytes = (X.components + 1.0) * sizeof(T), .flops = 2.0 * X.components}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    Lanes<T, Row> sum = 0;
    UNROLL for (int j = 0; j < max_basis_size; ++j) sum += a[j] * (j < X.components ? X.component(j)[row] : T{0});
    x.store(row, sum);
  }
};

/// Copies x, and stores A x = b - r.
template <class T>
struct KeepSolution {
  static constexpr std::string_view name = "keep_solution";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = register_lanes<T>;
  View<const T> x;
  View<const T> b;
  View<const T> r;
  View<T> copy;
  View<T> product;

  static Cost cost_per_row() { return {.bytes = 5 * sizeof(T), .flops = 1}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto solution = x[row];
    product.store(row, b[row] - r[row]);
    copy.store(row, solution);
  }
};

}  // namespace eddyline
