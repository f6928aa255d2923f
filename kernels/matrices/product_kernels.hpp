/// SpMV, alone and fused with the update or sum that follows it.
#pragma once

#include "kernels/matrices/sell_view.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// y = a u + b v + c A x. If `scaled` is given, it receives d y in double instead.
template <class T>
struct Multiply {
  static constexpr std::string_view name = "spmv";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = register_lanes<T>;
  SellView<T> A;
  View<const T> x;
  T c = 1;
  Term<T> au;
  Term<T> bv;
  View<T> y;
  View<const T> d;
  View<Real> scaled;

  Cost cost_per_row() const {
    const auto unless_x = [&](const Term<T>& term) { return term.x.data == x.data ? 0 : term.bytes(); };
    return {.bytes = A.bytes() + unless_x(au) + unless_x(bv) + sizeof(T) + (scaled ? sizeof(Real) : 0),
            .flops = A.flops() + (au.x ? 2 : 0) + (bv.x ? 2 : 0)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto terms = au[row] + bv[row];  // First, so that these loads are in flight beside the matrix's.
    store(row, terms + c * A.times(x, row));
  }

  int threads_per_row() const { return A.threads_per_row; }
  HOST_DEVICE T partial_sum(Index row, int thread, int threads) const { return A.times(x, row, thread, threads); }
  HOST_DEVICE void finish(Index row, T sum) const { store(row, au[row] + bv[row] + c * sum); }

  template <class Row>
  HOST_DEVICE void store(Row row, const Lanes<T, Row>& result) const {
    if (!scaled) return y.store(row, result);
    scaled.store(row, as<Real>(d[row] * result));
  }
};

/// y = A x, and x . y.
struct MultiplyDot {
  static constexpr std::string_view name = "spmv_dot";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;
  SellView<Real> A;
  View<const Real> x;
  View<Real> y;

  Cost cost_per_row() const { return {.bytes = A.bytes() + sizeof(Real), .flops = A.flops() + 2}; }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto product = A.times(x, row);
    totals.add(0, x[row] * product);
    y.store(row, product);
  }
};

/// r = b - A x, and |r|^2.
struct Residual {
  static constexpr std::string_view name = "residual";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;
  SellView<Real> A;
  View<const Real> x;
  View<const Real> b;
  NormWeights weights;
  View<Real> r;

  Cost cost_per_row() const {
    return {.bytes = A.bytes() + 2 * sizeof(Real) + weights.bytes(), .flops = A.flops() + 4};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto wanted = b[row];
    const auto residual = wanted - A.times(x, row);
    totals.add(0, weights.squared(row, residual));
    r.store(row, residual);
  }
};

}  // namespace eddyline
