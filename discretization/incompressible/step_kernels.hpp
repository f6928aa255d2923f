/// The pointwise part of a projection.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/incompressible/operators.hpp"

namespace eddyline {

/// Applies the pressure correction q to the cells, and sums V |u|^2 / 2. `grad_p_change` comes in as Gc q.
///
///     u = v - theta Gc p - Gc q,   p += q / dt
struct CorrectCells {
  static constexpr std::string_view name = "correct_cells";
  static constexpr Family family = Family::axpy;
  using Result = Totals<1>;
  FieldView<const Real> v;
  View<const Real> q;
  InverseVolumes inverse_volume;
  Real theta;
  Real inverse_dt;
  FieldView<Real> u;
  View<Real> p;
  FieldView<Real> grad_p;
  FieldView<Real> grad_p_change;

  Cost cost_per_row() const {
    return {.bytes = (6.0 * u.components + 3) * sizeof(Real) + inverse_volume.bytes(), .flops = 7.0 * u.components};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    // All loads come before the first store, which a GPU could not move them past.
    Vec<Lanes<Real, Row>, 3> predicted{};
    Vec<Lanes<Real, Row>, 3> gradient{};
    Vec<Lanes<Real, Row>, 3> correction{};
    UNROLL for (int i = 0; i < 3; ++i) {
      if (i == u.components) break;
      predicted[i] = v.component(i)[row];
      gradient[i] = grad_p.component(i)[row];
      correction[i] = grad_p_change.component(i)[row];
    }
    const auto velocity = predicted - theta * gradient - correction;
    totals.add(0, 0.5 * dot(velocity, velocity) / inverse_volume[row]);
    p.store(row, p[row] + inverse_dt * q[row]);
    UNROLL for (int i = 0; i < 3; ++i) {
      if (i == u.components) break;
      u.component(i).store(row, velocity[i]);
      grad_p.component(i).store(row, gradient[i] + inverse_dt * correction[i]);
      grad_p_change.component(i).store(row, inverse_dt * correction[i]);
    }
  }
};

}  // namespace eddyline
