/// The gradient of a transported variable: by least squares on a mesh, and by Gauss's theorem on blocks.
#pragma once

#include "discretization/grids/faces.hpp"

namespace eddyline {

/// Row i is grad x_i = sum (x_N - x_P) l, where the difference across each link is multiplied by `weight(link)`.
template <class Cell, class T, int C, class Row, class Weight>
HOST_DEVICE auto gradient_of(const Cell& cell, const VectorView<const T, C>& x, Row row, const Weight& weight) {
  const auto own = x[row];
  Vec<Vec<Lanes<T, Row>, std::decay_t<decltype(cell.faces)>::dimension>, C> gradient{};
  cell.for_each_link(VISIT_FACE {
    const auto change = x[face.neighbour()] - own;
    const auto l = weight(face) * face.gradient_weight();
    UNROLL for (int i = 0; i < C; ++i) gradient[i] += change[i] * l;
  });
  return gradient;
}

/// Stands for a subgrid model where there is none.
struct NoModel {
  static constexpr std::string_view name = "none";
  Real c = 0;
};

/// The gradients of C components, stored as `Stored`; and with a model, the eddy viscosity from that of a velocity.
template <class Faces, int C, class Stored, class Model = NoModel, class T = typename Faces::Value,
          int D = Faces::dimension>
struct Gradient {
  static constexpr bool has_model = !std::is_same_v<Model, NoModel>;
  static constexpr std::string_view name = has_model ? "eddy_viscosity"
                                           : C == 1  ? "scalar_gradient"
                                                     : "velocity_gradient";
  static constexpr Family family = Family::spmv;
  Faces faces;
  VectorView<const T, C> x;
  TensorView<Stored, D> gradient;
  Model model;
  View<float> eddy_viscosity;

  Cost cost_per_row() const {
    Cost cost = faces.cost({.gradient_weight = true}, C * (sizeof(T) + D * sizeof(Stored)), C * (1 + 2 * D));
    return has_model ? Cost{cost.bytes + sizeof(float), cost.flops + 120} : cost;
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = faces.cell(row);
    const auto g = gradient_of(cell, x, row, [](const auto& /*face*/) { return T(1); });
    if constexpr (has_model) eddy_viscosity.store(row, as<float>(model(g, cell.width())));
    UNROLL for (int i = 0; i < C; ++i) gradient.row(i).store(row, as<Stored>(g[i]));
  }
};

}  // namespace eddyline
