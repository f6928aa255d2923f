/// Kernels whose rows are boundary faces. A ghost is set so that its mean with the cell is the face's value.
#pragma once

#include "core/device/kernel.hpp"
#include "core/memory/view.hpp"
#include "discretization/flow/flow_settings.hpp"

namespace eddyline {

/// For kernels that are too short to be worth compiling for each dimension. In 2D the third component is zero.
HOST_DEVICE Vec3 load_vector(FieldView<const Real> field, Index at) {
  Vec3 vector{};
  UNROLL for (int i = 0; i < 3; ++i) vector[i] = i < field.components ? field.component(i)[at] : 0;
  return vector;
}

HOST_DEVICE void store_vector(const Vec3& vector, Index at, FieldView<Real> field) {
  UNROLL for (int i = 0; i < 3; ++i) {
    if (i < field.components) field.component(i).store(at, vector[i]);
  }
}

struct BoundaryView {
  View<const Index> cell;
  View<const Index> ghost;
  View<const BoundaryType> type;
};

/// Where a face's flux is, and its sign if fluid leaves.
struct FluxSlot {
  Offset position = 0;
  Real sign = 1;
};

/// What an outflow's ghost holds where fluid enters.
enum class Backflow {
  extrapolated,
  at_rest  ///< The fluid brings no momentum, so the face takes energy out whichever way it flows.
};

template <int D>
struct MirrorVelocity {
  static constexpr std::string_view name = "mirror_velocity";
  static constexpr Family family = Family::axpy;
  BoundaryView faces;
  VectorView<const Real, D> normal;
  VectorView<const Real, D> given;
  Real given_weight;
  Backflow backflow;
  VectorView<Real, D> u;

  Cost cost_per_row() const { return {.bytes = 12 + 3.0 * D * sizeof(Real), .flops = 2 * D}; }

  HOST_DEVICE void operator()(Index face) const { u.store(faces.ghost[face], ghost(face, u[faces.cell[face]])); }

  HOST_DEVICE Vec<Real, D> ghost(Index face, const Vec<Real, D>& inner) const {
    switch (faces.type[face]) {
      case BoundaryType::slip: return inner - 2 * dot(inner, normal[face]) * normal[face];
      case BoundaryType::outflow: return backflow == Backflow::at_rest && dot(inner, normal[face]) < 0 ? -inner : inner;
      default: return 2 * given_weight * given[face] - inner;
    }
  }
};

/// A ghost is its cell's value times a sign: 1 for no gradient, -1 for zero on the face.
template <class T>
struct MirrorScalar {
  static constexpr std::string_view name = "mirror_scalar";
  static constexpr Family family = Family::axpy;
  BoundaryView faces;
  T outflow_sign;
  T other_sign;
  View<T> x;

  static Cost cost_per_row() { return {.bytes = 12 + 2 * sizeof(T), .flops = 1}; }

  HOST_DEVICE void operator()(Index face) const {
    const T sign = faces.type[face] == BoundaryType::outflow ? outflow_sign : other_sign;
    x.store(faces.ghost[face], sign * x[faces.cell[face]]);
  }
};

/// For grad u in the transposed stress, at faces that lie across an axis. Nothing crosses a wall or a slip side, so the
/// slopes of that velocity along it vanish there; no other mixed entry is read. An outflow bears no stress.
template <int D>
struct MirrorGradient {
  static constexpr std::string_view name = "mirror_gradient";
  static constexpr Family family = Family::axpy;
  BoundaryView faces;
  FieldView<float> gradient;

  static Cost cost_per_row() { return {.bytes = 12 + 2.0 * D * D * sizeof(float), .flops = D * D}; }

  HOST_DEVICE void operator()(Index face) const {
    const BoundaryType type = faces.type[face];
    UNROLL for (int k = 0; k < D * D; ++k) {
      const bool vanishes = k / D == k % D ? type == BoundaryType::outflow : type != BoundaryType::inflow;
      const float inner = gradient.component(k)[faces.cell[face]];
      gradient.component(k).store(faces.ghost[face], vanishes ? -inner : inner);
    }
  }
};

struct MirrorToValue {
  static constexpr std::string_view name = "mirror_scalar";
  static constexpr Family family = Family::axpy;
  BoundaryView faces;
  Real value;
  View<Real> x;

  static Cost cost_per_row() { return {.bytes = 12 + 2 * sizeof(Real), .flops = 2}; }

  HOST_DEVICE void operator()(Index face) const {
    const Real inner = x[faces.cell[face]];
    x.store(faces.ghost[face], faces.type[face] == BoundaryType::outflow ? inner : 2 * value - inner);
  }
};

/// See `Boundaries::inflow_work`.
struct InflowWork {
  static constexpr std::string_view name = "inflow_work";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  BoundaryView faces;
  FieldView<const Real> normal;
  View<const Real> area;
  FieldView<const Real> given;
  View<const Real> p;
  Real earlier_share;
  View<Real> earlier;

  static Cost cost_per_row() { return {.bytes = sizeof(BoundaryType), .flops = 1}; }

  HOST_DEVICE void operator()(Index face, Result& totals) const {
    if (faces.type[face] != BoundaryType::inflow) return;
    const Real flux = area[face] * dot(load_vector(normal, face), load_vector(given, face));
    totals.add(0, p[faces.cell[face]] * (flux + earlier_share * (earlier[face] - flux)));
    earlier.store(face, flux);
  }
};

/// The sum of p S - nu a (u_ghost - u). An outflow has neither pressure nor friction.
template <int D>
struct BoundaryForce {
  static constexpr std::string_view name = "boundary_force";
  static constexpr Family family = Family::dot;
  using Result = Totals<D>;
  BoundaryView faces;
  VectorView<const Real, D> normal;
  View<const Real> area;
  View<const Real> conductance;
  View<const float> fluidity;  ///< Of the cells. May be left out.
  VectorView<const Real, D> u;
  View<const Real> p;

  Cost cost_per_row() const { return {.bytes = 12 + (3.0 * D + 3) * sizeof(Real), .flops = 5 * D}; }

  HOST_DEVICE void operator()(Index face, Result& totals) const {
    if (faces.type[face] == BoundaryType::outflow) return;
    const Index cell = faces.cell[face];
    const Real friction = fluidity ? conductance[face] / fluidity[cell] : conductance[face];
    const Vec<Real, D> force = p[cell] * area[face] * normal[face] - friction * (u[faces.ghost[face]] - u[cell]);
    UNROLL for (int i = 0; i < D; ++i) totals.add(i, force[i]);
  }
};

/// The area of the outflows through which fluid enters.
struct BackflowArea {
  static constexpr std::string_view name = "backflow_area";
  static constexpr Family family = Family::dot;
  using Result = Totals<1>;
  BoundaryView faces;
  View<const Real> area;
  View<const FluxSlot> slot;
  View<const Real> f;

  static Cost cost_per_row() { return {.bytes = sizeof(BoundaryType), .flops = 1}; }

  HOST_DEVICE void operator()(Index face, Result& totals) const {
    if (faces.type[face] != BoundaryType::outflow) return;
    if (slot[face].sign * f[slot[face].position] < 0) totals.add(0, area[face]);
  }
};

}  // namespace eddyline
