/// The dynamic Smagorinsky model (Germano and others, Phys. Fluids A 3, 1991; Lilly, Phys. Fluids A 4, 1992).
#pragma once

#include "core/type_list.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/subgrid/models/smagorinsky.hpp"

namespace eddyline {

/// One if anything diffuses across a link, and zero if a solid closes it.
template <class Face>
HOST_DEVICE auto is_open(const Face& face) {
  const auto a = as<Real>(face.viscous_coefficient());
  return a / (a + least_divisor<Real>);
}

/// L : M and M : M. The test filter is the mean of a cell and the mean of its neighbours. With e = width^2 |S|, and r
/// the ratio of the filters' widths:
///
///     L = <u u> - <u> <u>,   M = 2 (<e S> - r^2 width^2 |<S>| <S>)
template <class Faces, class T = typename Faces::Value, int D = Faces::dimension>
struct GermanoProducts {
  static constexpr std::string_view name = "dynamic_filter";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const T, D> u;
  TensorView<const float, D> gradient;
  View<const float> e;
  VectorView<typename Faces::Frozen, 2> products;

  Cost cost_per_row() const {
    return faces.cost({.viscous_coefficient = true}, D * sizeof(T) + (D * D + 3) * sizeof(float), 8 * D * D);
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    constexpr Real squared_ratio = 6.0 / D;
    const auto own = u[row];
    const auto cell = faces.cell(row);
    Number count = least_divisor<Real>;
    Vec<Number, D> du{};
    Tensor<Number, D> duu{};
    Tensor<Number, D> g{};
    Tensor<Number, D> eg{};
    cell.for_each_link(VISIT_FACE {
      const Number weight = is_open(face);
      const auto change = as<Real>(u[face.neighbour()] - own);
      const auto their_g = weight * as<Real>(gradient[face.neighbour()]);
      count += weight;
      du += weight * change;
      duu += outer(weight * change, change);
      g += their_g;
      eg += as<Real>(e[face.neighbour()]) * their_g;
    });
    const Number weight = 0.5 / count;
    const auto half_g = 0.5 * as<Real>(gradient[row]);
    const auto S = symmetric_part(half_g + weight * g);
    const Number test_e = squared_ratio * square(as<Real>(cell.width())) * sqrt(2.0 * contract(S, S));
    const auto M = 2.0 * (symmetric_part(as<Real>(e[row]) * half_g + weight * eg) - test_e * S);
    const auto L = weight * duu - outer(weight * du, weight * du);
    const Vec<Number, 2> both{contract(L, M) - (1.0 / D) * trace(L) * trace(M), contract(M, M)};
    products.store(row, as<typename Faces::Frozen>(both));
  }
};

/// e *= c^2 = L : M / M : M, with both summed over the cell and its neighbours, and c from 0 to 0.23.
template <class Faces>
struct DynamicViscosity {
  static constexpr std::string_view name = "dynamic_viscosity";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const typename Faces::Frozen, 2> products;
  View<float> e;

  Cost cost_per_row() const { return faces.cost({.viscous_coefficient = true}, 4 * sizeof(float), 6); }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    auto sums = as<Real>(products[row]);
    faces.cell(row).for_each_link(VISIT_FACE { sums += is_open(face) * as<Real>(products[face.neighbour()]); });
    const Number fitted = fmax(sums[0], Number(0)) / (sums[1] + least_divisor<Real>);
    e.store(row, as<float>(fmin(fitted, Number(square(0.23))) * as<Real>(e[row])));
  }
};

/// Smagorinsky's with a constant of one, which `adjust` then replaces by each cell's own.
struct Dynamic : Smagorinsky {
  static constexpr std::string_view name = "dynamic";
  static constexpr bool finds_its_constant = true;

  template <class Faces>
  using Kernels = TypeList<GermanoProducts<Faces>, DynamicViscosity<Faces>>;

  Dynamic() : Smagorinsky{1} {}

  /// `tensors` holds the velocity gradient, and then the eddy viscosity. `products` is its own from step to step.
  template <class Faces, class Grid>
  static void adjust(Grid& grid, const Faces& faces, FieldView<typename Faces::Value> u, FieldView<float> tensors,
                     Field<typename Faces::Frozen>& products) {
    const View<float> eddy = tensors.component(square(Faces::dimension));
    if (products.components() == 0) products = {grid.device(), grid.layout().cells_and_ghosts, 2};
    grid.boundaries().zero_gradient().apply(tensors);
    grid.run(tensors, CoarseFine::neighbour, GermanoProducts<Faces>{faces, u, tensors, eddy, products.view()});
    grid.run(products.view(), CoarseFine::neighbour, DynamicViscosity<Faces>{faces, products.view(), eddy});
  }
};

}  // namespace eddyline
