/// The scalar at the boundaries. Rows are boundary faces.
#pragma once

#include "discretization/boundaries/wall_kernels.hpp"

namespace eddyline {

struct ScalarFace {
  Real weight;  ///< Of the given value in the face's: (1 - alpha) / 2.
  Real value;
  Real flux;  ///< Into the fluid, per unit of area.
};

struct ScalarBoundaryView {
  WallLawView walls;
  View<const ScalarFace> faces;
  Real diffusivity;
  Real turbulent_prandtl;

  static Cost cost() { return {.bytes = sizeof(WallFace) + sizeof(ScalarFace) + 2 * sizeof(Real), .flops = 10}; }

  /// By Reynolds' analogy, what the wall model adds to the viscosity is an eddy viscosity.
  HOST_DEVICE Real diffusivity_with(Real friction) const {
    return diffusivity + (friction - 1) * walls.viscosity / turbulent_prandtl;
  }

  /// The factor in ghost = x + factor (value - x).
  HOST_DEVICE Real ghost_factor(Index number) const {
    return 2 * (diffusivity_with(walls.friction(number)) / diffusivity) * faces[number].weight;
  }
};

/// The Robin condition, with the wall model's gain. A given flux is a source of its cell, and leaves the ghost alone.
template <class T>
struct SetScalarGhosts {
  static constexpr std::string_view name = "scalar_ghosts";
  static constexpr Family family = Family::axpy;
  ScalarBoundaryView boundary;
  View<T> x;
  Real given_weight = 1;  ///< Zero for a correction.

  static Cost cost_per_row() { return ScalarBoundaryView::cost(); }

  HOST_DEVICE void operator()(Index number) const {
    const WallFace face = boundary.walls.faces[number];
    const Real value = given_weight * boundary.faces[number].value;
    const Real own = x[face.own.cell];
    x.store(face.ghost, static_cast<T>(own + boundary.ghost_factor(number) * (value - own)));
  }
};

/// See `ScalarCoefficients::mirror`.
template <class T>
struct SetScalarMirrors {
  static constexpr std::string_view name = "scalar_mirrors";
  static constexpr Family family = Family::axpy;
  ScalarBoundaryView boundary;
  View<T> mirror;

  static Cost cost_per_row() { return ScalarBoundaryView::cost(); }

  HOST_DEVICE void operator()(Index number) const {
    const Real m = boundary.ghost_factor(number) - 1;
    mirror.store(boundary.walls.faces[number].ghost, static_cast<T>(m > 0 ? m / (1 + m) : m));
  }
};

/// Integrals over faces: of one, of the scalar, and of its diffusive flux into the fluid.
template <class T>
struct SumExchange {
  static constexpr std::string_view name = "scalar_exchange";
  static constexpr Family family = Family::dot;
  using Result = Totals<3>;
  ScalarBoundaryView boundary;
  View<const T> x;

  static Cost cost_per_row() { return ScalarBoundaryView::cost(); }

  HOST_DEVICE void operator()(Index number, Result& totals) const {
    const WallFace face = boundary.walls.faces[number];
    const ScalarFace given = boundary.faces[number];
    const Real diffusivity = boundary.diffusivity_with(boundary.walls.friction(number));
    const Real own = x[face.own.cell];
    totals.add(0, face.area);
    totals.add(1, face.area * (given.weight * given.value + (1 - given.weight) * own +
                               given.flux * face.own.distance / diffusivity));
    totals.add(2, 2 * diffusivity * face.a * given.weight * (given.value - own) + face.area * given.flux);
  }
};

}  // namespace eddyline
