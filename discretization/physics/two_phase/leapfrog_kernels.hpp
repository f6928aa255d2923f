/// The updates of the cells between the transport, the viscosity and the projection. w is the transported velocity.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/physics/two_phase/mixture.hpp"

namespace eddyline::blocks {

/// u += acceleration dt / 2, which is w. The transport gets a copy.
template <int D>
struct HalfKick {
  static constexpr std::string_view name = "half_kick";
  static constexpr Family family = Family::axpy;
  Real dt;
  VectorView<const Real, D> acceleration;
  VectorView<Real, D> u;
  VectorView<Real, D> copy;

  static Cost cost_per_row() { return {.bytes = 4 * D * sizeof(Real), .flops = 2 * D}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto w = u[row] + (dt / 2) * acceleration[row];
    u.store(row, w);
    copy.store(row, w);
  }
};

/// Finds the acceleration by convection, and predicts the velocity at the end of the step:
///
///     convection = k (w_after - w_before) / dt,   predicted = w_after + k acceleration dt / 2
///
/// k is one but where the density changes. The change from one phase's velocity to the other's does not go on, and
/// neither does the acceleration of the phase that has left.
template <int D>
struct FollowTransport {
  static constexpr std::string_view name = "follow_transport";
  static constexpr Family family = Family::axpy;
  Mixture mixture;
  Real dt;
  Real lead;  ///< How far the convection will be extrapolated.
  View<const Real> density_before;
  View<const Real> fraction;
  VectorView<const Real, D> before;
  VectorView<const Real, D> after;
  VectorView<const Real, D> acceleration;
  VectorView<Real, D> convection;
  VectorView<Real, D> predicted;
  VectorView<Real, D> grad_p;  ///< Is multiplied by k. May be left out.

  Cost cost_per_row() const { return {.bytes = (2.0 + (grad_p ? 7 : 5) * D) * sizeof(Real), .flops = 5 * D + 10}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto density = mixture.density(fraction[row]);
    const auto lighter = fmin(density, density_before[row]);
    const auto k = lighter / (lighter + (2 * lead / dt) * fabs(density - density_before[row]));
    const auto w = after[row];
    const auto change = w - before[row];
    predicted.store(row, w + (0.5 * dt * k) * acceleration[row]);
    convection.store(row, (1 / dt * k) * change);
    if (grad_p) grad_p.store(row, k * grad_p[row]);
  }
};

/// u comes as w + lead convection + (dt / 2 + lead) acceleration. This finds the acceleration, and takes u back to the
/// end of the step.
template <int D>
struct Synchronise {
  static constexpr std::string_view name = "synchronise";
  static constexpr Family family = Family::axpy;
  Real dt;
  Real lead;
  VectorView<const Real, D> w;
  VectorView<const Real, D> convection;
  VectorView<Real, D> acceleration;
  VectorView<Real, D> u;

  static Cost cost_per_row() { return {.bytes = 5 * D * sizeof(Real), .flops = 6 * D}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto carried = w[row];
    const auto rate = (1 / (dt / 2 + lead)) * (u[row] - carried - lead * convection[row]);
    acceleration.store(row, rate);
    u.store(row, carried + (dt / 2) * rate);
  }
};

}  // namespace eddyline::blocks
