/// The pointwise part of a projection, which each grid joins to its own Gc.
#pragma once

#include "core/device/profile.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// u = v - theta Gc p - Gc q,   p += q / dt
struct CellCorrection {
  FieldView<const Real> v;
  View<Real> q;
  Real theta;
  Real inverse_dt;
  FieldView<Real> u;
  View<Real> p;
  FieldView<Real> grad_p;
  FieldView<Real> grad_p_change;

  Cost cost_per_row() const { return {.bytes = (5.0 * u.components + 3) * sizeof(Real), .flops = 7.0 * u.components}; }

  /// Returns |u|^2 / 2. All loads come before the first store, which a GPU could not move them past.
  template <class Row, int D>
  HOST_DEVICE Lanes<Real, Row> apply(Row row, const Vec<Lanes<Real, Row>, D>& grad_q) const {
    using Vectors = VectorView<Real, D>;
    const auto gradient = Vectors(grad_p)[row];
    const auto velocity = VectorView<const Real, D>(v)[row] - theta * gradient - grad_q;
    p.store(row, p[row] + inverse_dt * q[row]);
    Vectors(u).store(row, velocity);
    Vectors(grad_p).store(row, gradient + inverse_dt * grad_q);
    Vectors(grad_p_change).store(row, inverse_dt * grad_q);
    return 0.5 * dot(velocity, velocity);
  }
};

}  // namespace eddyline
