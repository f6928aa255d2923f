/// The dynamic subgrid model, on `Faces`.
#pragma once

#include "discretization/incompressible/eddy_viscosity.hpp"
#include "discretization/les/faces.hpp"

namespace eddyline {

/// The first half of the dynamic model (Germano and others 1991, Lilly 1992): L : M and M : M. The test filter is the
/// mean of a cell and the mean of its neighbours. With e = width^2 |S|, and r the ratio of the filters' widths:
///
///     L = <u u> - <u> <u>,   M = 2 (<e S> - r^2 width^2 |<S>| <S>)
template <class Faces, int D = Faces::dimension, class T = typename Faces::Stored>
struct GermanoProducts {
  static constexpr std::string_view name = "dynamic_filter";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const Real, D> u;
  TensorView<const T, D> gradient;
  View<const T> e;
  VectorView<T, 2> products;

  Cost cost_per_row() const { return faces.cost(false, D * sizeof(Real) + (D * D + 3) * sizeof(T), 8 * D * D); }

  template <class Number, class At>
  HOST_DEVICE Tensor<Number, D> gradient_at(const At& at) const {
    Tensor<Number, D> g;
    UNROLL for (int i = 0; i < D; ++i) g[i] = as<Real>(gradient.row(i)[at]);
    return g;
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    constexpr Real squared_ratio = 1 + 6.0 / D;
    const auto own = u[row];
    Number count = least_divisor;
    Vec<Number, D> du{};
    Tensor<Number, D> duu{};
    Tensor<Number, D> g{};
    Tensor<Number, D> eg{};
    faces.for_each(
        row, {}, VISIT_FACE {
          const Number is_open = a / (a + least_divisor);
          const auto change = u[other] - own;
          const auto their_g = is_open * gradient_at<Number>(other);
          count += is_open;
          du += is_open * change;
          duu += outer(is_open * change, change);
          g += their_g;
          eg += as<Real>(e[other]) * their_g;
        });
    const Number weight = 0.5 / count;
    const auto half_g = 0.5 * gradient_at<Number>(row);
    const auto S = symmetric_part(half_g + weight * g);
    const Number test_e = squared_ratio * square(faces.width(row)) * sqrt(2.0 * contract(S, S));
    const auto M = 2.0 * (symmetric_part(as<Real>(e[row]) * half_g + weight * eg) - test_e * S);
    const auto L = weight * duu - outer(weight * du, weight * du);
    products.store(row, as<T>(Vec<Number, 2>{contract(L, M) - (1.0 / D) * trace(L) * trace(M), contract(M, M)}));
  }
};

/// The second half: e *= c^2 = L : M / M : M, with both summed over the cell and its neighbours, and c from 0 to 0.23.
template <class Faces, class T = typename Faces::Stored>
struct DynamicViscosity {
  static constexpr std::string_view name = "dynamic_viscosity";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const T, 2> products;
  View<T> e;

  Cost cost_per_row() const { return faces.cost(false, 4 * sizeof(T), 6); }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    auto sums = as<Real>(products[row]);
    faces.for_each(
        row, {}, VISIT_FACE { sums += (a / (a + least_divisor)) * as<Real>(products[other]); });
    const Number fitted = fmax(sums[0], Number(0)) / (sums[1] + least_divisor);
    e.store(row, as<T>(-fmax(-fitted, Number(-square(0.23))) * as<Real>(e[row])));
  }
};

}  // namespace eddyline
