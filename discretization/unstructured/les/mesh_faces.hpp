/// The `Faces` of an unstructured mesh, and the kernels that correct a scalar's diffusion on an irregular one.
#pragma once

#include "discretization/les/face_kernels.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

template <int D>
struct MeshFaces {
  static constexpr int dimension = D;
  using Stored = Real;
  PatternView pattern;
  View<const Real> a;
  View<const Real> inverse_volume;
  View<const float> widths;

  Cost cost(bool with_fluxes, double bytes, double flops_per_face) const {
    return {.bytes = pattern.bytes((with_fluxes ? 2 : 1) * sizeof(Real)) + sizeof(Real) + bytes,
            .flops = pattern.entries_per_row * flops_per_face};
  }

  template <class Row, class Visit>
  HOST_DEVICE void for_each(Row row, View<const Real> f, const Visit& visit) const {
    const auto scale = inverse_volume[row];
    for (const auto slot : pattern.slots_of(row))
      visit(slot.column, f ? scale * f[slot.at] : Lanes<Real, Row>(0), scale * a[slot.at]);
  }
  template <class Row>
  HOST_DEVICE Lanes<Real, Row> volume(Row row) const {
    return 1.0 / inverse_volume[row];
  }
  template <class Row>
  HOST_DEVICE Lanes<Real, Row> width(Row row) const {
    return as<Real>(widths[row]);
  }
  template <class Row>
  HOST_DEVICE Vec3 force_shares(Row /*row*/) const {
    return {1, 1, 1};
  }
};

/// grad x = sum (x_N - x_P) l
template <int D>
struct ScalarGradient {
  static constexpr std::string_view name = "scalar_gradient";
  static constexpr Family family = Family::spmv;
  PatternView pattern;
  VectorView<const float, D> l;
  View<const Real> x;
  VectorView<Real, D> gradient;

  Cost cost_per_row() const {
    return {.bytes = pattern.bytes(D * sizeof(float)) + (D + 1) * sizeof(Real),
            .flops = pattern.entries_per_row * 2 * D};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = x[row];
    Vec<Lanes<Real, Row>, D> sum{};
    for (const auto slot : pattern.slots_of(row)) sum += (x[slot.column] - own) * as<Real>(l[slot.at]);
    gradient.store(row, sum);
  }
};

/// corrected = source + sum diffusivity grad x . (S - a d) / V
template <int D>
struct CorrectDiffusion {
  static constexpr std::string_view name = "scalar_correction";
  static constexpr Family family = Family::spmv;
  PatternView pattern;
  VectorView<const float, D> non_orthogonal;
  View<const Real> inverse_volume;
  Diffusivity<Real> diffusivity;
  VectorView<const Real, D> gradient;
  View<const Real> source;  ///< May be left out.
  View<Real> corrected;

  Cost cost_per_row() const {
    return {.bytes = pattern.bytes(D * sizeof(float)) + (D + (source ? 3 : 2)) * sizeof(Real) + diffusivity.bytes(),
            .flops = pattern.entries_per_row * (3 * D + 5)};
  }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto own = gradient[row];
    Lanes<Real, Row> sum = 0;
    for (const auto slot : pattern.slots_of(row)) {
      sum +=
          diffusivity.between(row, slot.column) * dot(own + gradient[slot.column], as<Real>(non_orthogonal[slot.at]));
    }
    sum *= 0.5 * inverse_volume[row];
    corrected.store(row, source ? sum + source[row] : sum);
  }
};

}  // namespace eddyline
