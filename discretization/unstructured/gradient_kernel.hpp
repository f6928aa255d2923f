#pragma once

#include "core/device/kernel.hpp"
#include "discretization/incompressible/eddy_viscosity.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

/// grad u = sum (u_N - u_P) l^T, and the model's eddy viscosity from it.
template <int D, EddyViscosity Model>
struct VelocityGradient {
  static constexpr bool has_model = !std::is_same_v<Model, Laminar>;
  static constexpr std::string_view name = has_model ? "eddy_viscosity" : "velocity_gradient";
  static constexpr Family family = Family::spmv;
  PatternView pattern;
  VectorView<const float, D> l;
  VectorView<const Real, D> u;
  TensorView<Real, D> gradient;
  Model model;
  View<const float> width;
  View<Real> eddy_viscosity;

  Cost cost_per_row() const {
    return {.bytes = pattern.bytes(D * sizeof(float)) + (D + D * D) * sizeof(Real) + (has_model ? 12 : 0),
            .flops = pattern.entries_per_row * (D + 2 * D * D) + (has_model ? 120 : 0)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = u[row];
    Tensor<Lanes<Real, Row>, D> sum{};
    for (const auto slot : pattern.slots_of(row)) sum += outer(u[slot.column] - own, as<Real>(l[slot.at]));
    if constexpr (has_model) eddy_viscosity.store(row, model(sum, as<Real>(width[row])));
    gradient.store(row, sum);
  }
};

}  // namespace eddyline
