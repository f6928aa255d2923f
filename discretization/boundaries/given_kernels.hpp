/// Kernels that make the boundaries' velocities from the values of their functions. A row is a face.
#pragma once

#include "discretization/boundaries/boundary_kernels.hpp"

namespace eddyline {

/// A wall keeps only the part that lies along it.
HOST_DEVICE Vec3 velocity_on(const BoundaryView& faces, FieldView<const Real> values, Index face) {
  const Vec3 velocity = load_vector(values, face);
  const Vec3 n = load_vector(faces.normal, face);
  return faces.throughflow[face] == Throughflow::none ? velocity - dot(velocity, n) * n : velocity;
}

/// Takes the velocities less `baseline`, and stores them twice. Its totals are half the flow through the inflows, the
/// largest speed, that over its cell's depth, and one more than the last face whose speed is not finite.
struct SetGivenVelocities {
  static constexpr std::string_view name = "given_velocities";
  static constexpr Family family = Family::dot;
  using Result = Totals<1, 3>;
  BoundaryView faces;
  View<const Real> inverse_depth;
  FieldView<const Real> values;
  FieldView<const Real> baseline;  ///< These three may have no components.
  FieldView<Real> smooth;
  FieldView<Real> given;

  Cost cost_per_row() const {
    return {.bytes = (3.0 + 2 * values.components + baseline.components + 2 * given.components) * sizeof(Real),
            .flops = 30};
  }

  HOST_DEVICE void operator()(Index face, Result& totals) const {
    const Vec3 u = velocity_on(faces, values, face) - load_vector(baseline, face);
    store_vector(u, face, smooth);
    store_vector(u, face, given);
    const Real speed = std::sqrt(dot(u, u));
    if (!std::isfinite(speed)) return totals.raise(2, face + 1);
    if (faces.throughflow[face] == Throughflow::given)
      totals.add(0, 0.5 * faces.area[face] * fabs(dot(load_vector(faces.normal, face), u)));
    totals.raise(0, speed);
    totals.raise(1, speed * inverse_depth[face]);
  }
};

/// given += weight (velocity - smooth). After the last such term, smooth = given.
struct BlendGivenVelocities {
  static constexpr std::string_view name = "blend_given_velocities";
  static constexpr Family family = Family::axpy;
  BoundaryView faces;
  FieldView<const Real> values;
  Real weight;
  bool is_last;
  FieldView<Real> smooth;
  FieldView<Real> given;

  Cost cost_per_row() const { return {.bytes = 5.0 * values.components * sizeof(Real), .flops = 20}; }

  HOST_DEVICE void operator()(Index face) const {
    const Vec3 u = load_vector(given, face) + weight * (velocity_on(faces, values, face) - load_vector(smooth, face));
    store_vector(u, face, given);
    if (is_last) store_vector(u, face, smooth);
  }
};

/// See `Boundaries::velocity_shifts`.
struct SetVelocityShifts {
  static constexpr std::string_view name = "velocity_shifts";
  static constexpr Family family = Family::axpy;
  FieldView<const Real> at_centres;
  FieldView<const Real> at_feet;
  FieldView<Real> shifts;

  Cost cost_per_row() const { return {.bytes = 3.0 * shifts.components * sizeof(Real), .flops = 8}; }

  HOST_DEVICE void operator()(Index face) const {
    const Vec3 shift = load_vector(at_feet, face) - load_vector(at_centres, face);
    // The formula need not hold beyond the wall's rim.
    store_vector(std::isfinite(dot(shift, shift)) ? shift : Vec3{}, face, shifts);
  }
};

/// The sum of area times velocity.
struct SumOverFaces {
  static constexpr std::string_view name = "mean_inflow";
  static constexpr Family family = Family::dot;
  using Result = Totals<3>;
  View<const Real> area;
  FieldView<const Real> values;

  Cost cost_per_row() const { return {.bytes = (1.0 + values.components) * sizeof(Real), .flops = 6}; }

  HOST_DEVICE void operator()(Index face, Result& totals) const {
    const Vec3 u = load_vector(values, face);
    UNROLL for (int i = 0; i < 3; ++i) totals.add(i, area[face] * u[i]);
  }
};

}  // namespace eddyline
