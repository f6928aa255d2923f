/// The operators that couple velocity and pressure: Gamma, its transpose Gc, G and M.
///
/// On an irregular mesh Gamma reaches the neighbours' neighbours. It is applied in two factors, a gradient and then a
/// sum over the face's two cells, and Gc in their transposes: that moves a third of the bytes of the stored product.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/incompressible/cell_correction.hpp"
#include "kernels/matrices/sell_view.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

/// The members of `Link` that Gamma is made of. A regular mesh has only S.
template <int D>
struct MapView {
  PatternView pattern;
  VectorView<const Real, D> S;
  View<const float> bias;
  VectorView<const float, D> skew;

  HOST_DEVICE bool is_irregular() const { return static_cast<bool>(bias); }
  double bytes() const { return pattern.bytes(D * sizeof(Real) + (is_irregular() ? (D + 1) * sizeof(float) : 0)); }
  double tensor_bytes() const { return is_irregular() ? D * D * sizeof(Real) : 0; }
};

/// f = a S . ((u_P + u_N) / 2 + bias (u_P - u_N) + (grad u_P + grad u_N) skew / 2) + b f
template <int D>
struct MapToFaces {
  static constexpr std::string_view name = "map_to_faces";
  static constexpr Family family = Family::spmv;
  MapView<D> map;
  Real a;
  VectorView<const Real, D> u;
  TensorView<const Real, D> gradient;
  Real b;
  View<Real> f;

  Cost cost_per_row() const {
    const double slots = map.pattern.entries_per_row;
    return {.bytes = map.bytes() + map.tensor_bytes() + (D + slots * (b == 0 ? 1 : 2)) * sizeof(Real),
            .flops = slots * (4 * D + (map.is_irregular() ? 3 * D * (D + 1) : 0))};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const auto own = u[row];
    const auto own_gradient = map.is_irregular() ? gradient[row] : Tensor<Number, D>{};
    for (const auto slot : map.pattern.slots_of(row)) {
      const auto other = u[slot.column];
      auto twice = own + other;
      if (map.is_irregular()) {
        twice += (2.0 * as<Real>(map.bias[slot.at])) * (own - other);
        twice += dot(own_gradient + gradient[slot.column], as<Real>(map.skew[slot.at]));
      }
      const Number flux = (0.5 * a) * dot(map.S[slot.at], twice);
      f.store(slot.at, b == 0 ? flux : flux + b * f[slot.at]);
    }
  }
};

/// dp = p_N - p_P
struct PressureJump {
  View<const Real> p;

  static int numbers_per_slot() { return 0; }
  template <class Number, class Row>
  HOST_DEVICE Number across(const Number& own, const Slot<Row>& slot) const {
    return p[slot.column] - own;
  }
};

/// The dp that would balance the buoyancy of a scalar p between two centres. It stores G of that.
struct BuoyantJump {
  View<const Real> p;
  Real reference;
  View<const Real> rise;  ///< The buoyancy of one unit, times d.
  View<const Real> coefficient;
  View<Real> face_force;

  static int numbers_per_slot() { return 3; }
  template <class Number, class Row>
  HOST_DEVICE Number across(const Number& own, const Slot<Row>& slot) const {
    const Number jump = rise[slot.at] * (0.5 * (own + p[slot.column]) - reference);
    face_force.store(slot.at, coefficient[slot.at] * jump);
    return jump;
  }
};

/// The first factor of Gc, and all of it on a regular mesh:
///
///     gradient = sum (1/2 + bias) dp S / V,   moment = sum dp S skew^T / 2
template <int D, class Jump = PressureJump>
struct CellGradient {
  static constexpr std::string_view name = std::is_same_v<Jump, PressureJump> ? "cell_gradient" : "buoyancy";
  static constexpr Family family = Family::spmv;
  MapView<D> map;
  View<const Real> inverse_volume;
  Jump jump;
  VectorView<Real, D> gradient;
  TensorView<Real, D> moment;

  Cost cost_per_row() const {
    const double slots = map.pattern.entries_per_row;
    return {.bytes = map.bytes() + map.tensor_bytes() + (D + 2 + slots * Jump::numbers_per_slot()) * sizeof(Real),
            .flops = slots * (2 * D + 2 + (map.is_irregular() ? 2 * D * (D + 1) : 0))};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    using Number = Lanes<Real, Row>;
    const Number own = jump.p[row];
    const Number scale = inverse_volume[row];
    Vec<Number, D> sum{};
    Tensor<Number, D> moments{};
    for (const auto slot : map.pattern.slots_of(row)) {
      const auto half_push = (0.5 * jump.across(own, slot)) * map.S[slot.at];
      sum += half_push;
      if (!map.is_irregular()) continue;
      sum += (2.0 * as<Real>(map.bias[slot.at])) * half_push;
      moments += outer(half_push, as<Real>(map.skew[slot.at]));
    }
    gradient.store(row, scale * sum);
    if (map.is_irregular()) moment.store(row, moments);
  }
};

/// The second factor of Gc, the transpose of the velocity gradient: gradient += sum (moment_N l_N - moment_P l_P) / V.
template <int D>
struct SkewGradient {
  static constexpr std::string_view name = "skew_gradient";
  static constexpr Family family = Family::spmv;
  PatternView pattern;
  VectorView<const float, D> reverse_l;  ///< The weight of P in the gradient of N.
  VectorView<const Real, D> l_sum;
  View<const Real> inverse_volume;
  TensorView<const Real, D> moment;
  VectorView<Real, D> gradient;

  Cost cost_per_row() const {
    return {.bytes = pattern.bytes(D * sizeof(float)) + (D * D + 3 * D + 1) * sizeof(Real),
            .flops = (pattern.entries_per_row + 1) * 2 * D * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    auto sum = -dot(moment[row], l_sum[row]);
    for (const auto slot : pattern.slots_of(row)) sum += dot(moment[slot.column], as<Real>(reverse_l[slot.at]));
    gradient.store(row, gradient[row] + inverse_volume[row] * sum);
  }
};

/// A `CellCorrection` whose `grad_p_change` comes in as Gc q. It sums V |u|^2 / 2.
template <int D>
struct CorrectCells {
  static constexpr std::string_view name = "correct_cells";
  static constexpr Family family = Family::axpy;
  using Result = Totals<1>;
  CellCorrection correction;
  View<const Real> inverse_volume;

  Cost cost_per_row() const {
    const Cost cost = correction.cost_per_row();
    return {.bytes = cost.bytes + (D + 1) * sizeof(Real), .flops = cost.flops};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    const auto scale = inverse_volume[row];
    totals.add(0, correction.apply(row, VectorView<const Real, D>(correction.grad_p_change)[row]) / scale);
  }
};

/// result = f - a G p and deficit = -M result. It sums its square over V, and the squared norm of the flow through the
/// cells.
struct SubtractFaceGradient {
  static constexpr std::string_view name = "face_gradient";
  static constexpr Family family = Family::spmv;
  using Result = Totals<2>;
  PatternView pattern;
  View<const Real> coefficient;
  View<const Real> inverse_volume;
  NormWeights weights;
  Real a;
  View<const Real> p;
  View<const Real> f;
  View<Real> result;   ///< May be left out.
  View<Real> deficit;  ///< Likewise.

  Cost cost_per_row() const {
    return {
        .bytes = pattern.bytes((result ? 3 : 2) * sizeof(Real)) + (deficit ? 3 : 2) * sizeof(Real) + weights.bytes(),
        .flops = 6 * pattern.entries_per_row + 7};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row row, Sums& totals) const {
    using Number = Lanes<Real, Row>;
    const Number own = p[row];
    Number net = 0;
    Number gross = 0;
    for (const auto slot : pattern.slots_of(row)) {
      const Number flux = f[slot.at] - (a * coefficient[slot.at]) * (p[slot.column] - own);
      if (result) result.store(slot.at, flux);
      net += flux;
      gross += fabs(flux);
    }
    totals.add(0, square(net) * inverse_volume[row]);
    totals.add(1, weights.squared(row, 0.5 * gross));
    if (deficit) deficit.store(row, -net);
  }
};

}  // namespace eddyline
