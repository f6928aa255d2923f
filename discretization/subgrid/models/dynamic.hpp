/// The dynamic Smagorinsky model (Germano and others, Phys. Fluids A 3, 1991; Lilly, Phys. Fluids A 4, 1992).
#pragma once

#include "core/type_list.hpp"
#include "discretization/grids/geometry.hpp"
#include "discretization/subgrid/models/smagorinsky.hpp"
#include "discretization/subgrid/tensor_algebra.hpp"

namespace eddyline {

/// One if anything diffuses across a link, and zero if a solid closes it.
template <class Face>
HOST_DEVICE auto is_open(const Face& face) {
  using Number = decltype(face.viscous_coefficient());
  return if_positive(face.viscous_coefficient(), Number(1), Number(0));
}

/// L : M and M : M, both over sqrt(M : M), so that a float holds them. The test filter is the mean of a cell and the
/// mean of its neighbours. With e = width^2 |S|, and r the ratio of the filters' widths:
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
    using Number = Lanes<T, Row>;
    constexpr T squared_ratio = 6.0 / D;
    const auto own = u[row];
    const auto cell = faces.cell(row);
    Number count = least_divisor<T>;
    Vec<Number, D> du{};
    Tensor<Number, D> duu{};
    Tensor<Number, D> g{};
    Tensor<Number, D> eg{};
    cell.for_each_link(VISIT_FACE {
      const Number weight = is_open(face);
      const auto change = u[face.neighbour()] - own;
      const auto their_g = weight * as<T>(gradient[face.neighbour()]);
      count += weight;
      du += weight * change;
      duu += outer(weight * change, change);
      g += their_g;
      eg += as<T>(e[face.neighbour()]) * their_g;
    });
    const Number weight = T(0.5) / count;
    const auto half_g = T(0.5) * as<T>(gradient[row]);
    const auto S = symmetric_part(half_g + weight * g);
    const Number test_e = squared_ratio * square(cell.width()) * sqrt(T(2) * contract(S, S));
    const ScaledTensor<Number, D> M(T(2) * (symmetric_part(as<T>(e[row]) * half_g + weight * eg) - test_e * S));
    const auto L = weight * duu - outer(weight * du, weight * du);
    const Number length = sqrt(contract(M.shape, M.shape));
    const Number along = contract(L, M.shape) - T(1.0 / D) * trace(L) * trace(M.shape);
    const Vec<Number, 2> both{along / (length + least_divisor<T>), M.size * length};
    products.store(row, as<typename Faces::Frozen>(both));
  }
};

/// e *= c^2 = L : M / M : M, with both summed over the cell and its neighbours, and c from 0 to 0.23.
template <class Faces>
struct DynamicViscosity {
  using T = typename Faces::Value;
  static constexpr std::string_view name = "dynamic_viscosity";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const typename Faces::Frozen, 2> products;
  View<float> e;

  Cost cost_per_row() const { return faces.cost({.viscous_coefficient = true}, 4 * sizeof(float), 6); }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<T, Row>;
    const auto cell = faces.cell(row);
    const auto own = as<T>(products[row]);
    Number size = own[1] + least_size<T>;
    cell.for_each_link(VISIT_FACE { size += is_open(face) * as<T>(products.component(1)[face.neighbour()]); });
    const Number inverse = T(1) / size;
    auto sums = (inverse * own[1]) * own;
    cell.for_each_link(VISIT_FACE {
      const auto theirs = is_open(face) * as<T>(products[face.neighbour()]);
      sums += (inverse * theirs[1]) * theirs;
    });
    const Number fitted = fmax(sums[0], Number(0)) / (sums[1] + least_size<T>);
    e.store(row, as<float>(fmin(fitted, Number(T(square(0.23)))) * as<T>(e[row])));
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
