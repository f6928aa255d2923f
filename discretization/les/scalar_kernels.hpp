/// The scalar at the boundaries. Rows are boundary faces.
#pragma once

#include "discretization/les/wall_kernels.hpp"

namespace eddyline {

struct ScalarFace {
  bool is_fixed;
  Real value;  ///< If it is not fixed, the flux into the fluid per unit of area.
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
};

/// A given flux is a source of its cell, and leaves the ghost alone.
struct MirrorCarriedScalar {
  static constexpr std::string_view name = "scalar_ghosts";
  static constexpr Family family = Family::axpy;
  ScalarBoundaryView boundary;
  View<Real> x;

  static Cost cost_per_row() { return ScalarBoundaryView::cost(); }

  HOST_DEVICE void operator()(Index number) const {
    const WallFace face = boundary.walls.faces[number];
    const ScalarFace given = boundary.faces[number];
    const Real gain = boundary.diffusivity_with(boundary.walls.friction(number)) / boundary.diffusivity;
    const Real own = x[face.own.cell];
    x.store(face.ghost, given.is_fixed ? own + 2 * gain * (given.value - own) : own);
  }
};

/// The members of `ScalarExchange` in turn.
struct SumExchange {
  static constexpr std::string_view name = "scalar_exchange";
  static constexpr Family family = Family::dot;
  using Result = Totals<3>;
  ScalarBoundaryView boundary;
  View<const Real> x;

  static Cost cost_per_row() { return ScalarBoundaryView::cost(); }

  HOST_DEVICE void operator()(Index number, Result& totals) const {
    const WallFace face = boundary.walls.faces[number];
    const ScalarFace given = boundary.faces[number];
    const Real diffusivity = boundary.diffusivity_with(boundary.walls.friction(number));
    const Real own = x[face.own.cell];
    totals.add(0, face.area);
    totals.add(1, face.area * (given.is_fixed ? given.value : own + given.value * face.own.distance / diffusivity));
    totals.add(2, given.is_fixed ? 2 * diffusivity * face.a * (given.value - own) : face.area * given.value);
  }
};

}  // namespace eddyline
