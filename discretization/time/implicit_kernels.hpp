/// The parts of the implicit step that need no neighbours. r is the step over the one before, or zero in a first step.
#pragma once

#include "core/device/kernel.hpp"
#include "core/math/pack.hpp"
#include "core/memory/view.hpp"

namespace eddyline {

/// From each cell's bounds of convection and diffusion, with z = dt (convection + diffusion):
///
///     theta = 1/2 + max(0, 1 - 2 / z) / 16,   upwind = max(0, 1 - courant / (dt convection))
///     w = u + r (u - earlier) / 2
template <class T>
struct BeginImplicitStep {
  static constexpr std::string_view name = "implicit_begin";
  static constexpr Family family = Family::axpy;

  T dt;
  T r;
  T courant;
  FieldView<const T> rates;
  View<const T> drag;  ///< May be left out.
  FieldView<const T> u;
  FieldView<const T> earlier;
  View<T> theta;
  View<T> upwind;
  View<T> shift;
  View<float> diagonal;
  FieldView<T> w;

  Cost cost_per_row() const { return {.bytes = (5 + 3.0 * u.components) * sizeof(T) + sizeof(float), .flops = 25}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<T, Row>;
    const Number convection = rates.component(0)[row];
    const Number diffusion = rates.component(1)[row];
    const Number weight = T(0.5) + T(1.0 / 16) * (T(1) - T(2) / fmax(Number(2), dt * (convection + diffusion)));
    const Number share = T(1) - courant / fmax(Number(courant), dt * convection);
    const Number inertia = T(1) / (weight * dt) + (drag ? drag[row] : Number(0));
    theta.store(row, weight);
    upwind.store(row, share);
    shift.store(row, inertia);
    diagonal.store(row, as<float>(inertia + T(0.5) * diffusion + share * convection));
    for (int i = 0; i < u.components; ++i) {
      const Number now = u.component(i)[row];
      w.component(i).store(row, now + (T(0.5) * r) * (now - earlier.component(i)[row]));
    }
  }
};

/// What the next two kernels read.
template <class T>
struct ImplicitStepView {
  T dt;
  T r;
  View<const T> theta;
  FieldView<const T> u;
  FieldView<T> earlier;
  FieldView<T> w;

  /// u - (theta - 1/2) r (u - earlier), which keeps the second order where theta is above one half.
  template <class Row>
  HOST_DEVICE auto origin(Row row, int i) const {
    const auto now = u.component(i)[row];
    return now - (r * (theta[row] - T(0.5))) * (now - earlier.component(i)[row]);
  }
};

/// residual = (origin / (theta dt) - shift w + acceleration) / diagonal. It sums the squares of that, of w - u and of
/// w.
template <class T>
struct ImplicitResidual {
  static constexpr std::string_view name = "implicit_residual";
  static constexpr Family family = Family::axpy;
  using Result = Totals<3>;

  ImplicitStepView<T> step;
  View<const T> drag;  ///< May be left out.
  View<const float> diagonal;
  FieldView<const T> acceleration;
  FieldView<float> residual;

  Cost cost_per_row() const {
    return {.bytes = (1 + 4.0 * residual.components) * sizeof(T) + (1.0 + residual.components) * sizeof(float),
            .flops = 50};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const Number inertia = T(1) / (step.theta[row] * step.dt);
    const Number k = drag ? drag[row] : Number(0);
    const Number scale = T(1) / as<T>(diagonal[row]);
    for (int i = 0; i < residual.components; ++i) {
      const Number w = step.w.component(i)[row];
      const Number value = scale * (inertia * (step.origin(row, i) - w) - k * w + acceleration.component(i)[row]);
      totals.add(0, as<Real>(square(value)));
      totals.add(1, as<Real>(square(w - step.u.component(i)[row])));
      totals.add(2, as<Real>(square(w)));
      residual.component(i).store(row, as<float>(value));
    }
  }
};

/// w += correction,   v = u + (w - origin) / theta + held_back (Gc p - b),   earlier = u
///
/// It sums the squares of w, of w - u and of the correction, by volume.
template <class T>
struct EndImplicitStep {
  static constexpr std::string_view name = "implicit_end";
  static constexpr Family family = Family::axpy;
  using Result = Totals<3>;

  ImplicitStepView<T> step;
  FieldView<const float> correction;
  T held_back;
  FieldView<const T> grad_p;
  FieldView<const T> balanced;  ///< b. May be left out.
  View<const float> volumes;
  FieldView<T> v;

  Cost cost_per_row() const {
    return {.bytes = (1 + 7.0 * v.components) * sizeof(T) + (1.0 + v.components) * sizeof(float), .flops = 55};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<T, Row>;
    const Number gain = T(1) / step.theta[row];
    const Number volume = as<T>(volumes[row]);
    for (int i = 0; i < v.components; ++i) {
      const Number u = step.u.component(i)[row];
      const Number x = as<T>(correction.component(i)[row]);
      const Number w = step.w.component(i)[row] + x;
      Number predicted = u + gain * (w - step.origin(row, i)) + held_back * grad_p.component(i)[row];
      if (balanced.data != nullptr) predicted -= held_back * balanced.component(i)[row];
      totals.add(0, as<Real>(volume * square(w)));
      totals.add(1, as<Real>(volume * square(w - u)));
      totals.add(2, as<Real>(volume * square(x)));
      v.component(i).store(row, predicted);
      step.w.component(i).store(row, w);
      step.earlier.component(i).store(row, u);
    }
  }
};

}  // namespace eddyline
