/// The wall model's kernels, whose rows are boundary faces. It acts through the ghosts of the velocity, so no kernel
/// over cells knows of it.
#pragma once

#include "discretization/boundaries/boundary_face.hpp"
#include "discretization/boundaries/boundary_kernels.hpp"
#include "discretization/boundaries/wall_law.hpp"

namespace eddyline {

struct WallFace {
  WallSample own;
  WallSample outer;
  Vec3 normal;
  Real area;
  Real a;
  Index ghost;
  bool is_modelled;
};

struct WallLawView {
  View<const WallFace> faces;
  FieldView<const Real> given;
  Real viscosity;
  View<const Real> frictions;  ///< What the model multiplies each face's viscous shear by. Left out if there is none.

  static Cost cost() { return {.bytes = sizeof(WallFace) + 3 * sizeof(Vec3), .flops = 20}; }

  HOST_DEVICE Real friction(Index face) const { return frictions ? frictions[face] : 1; }

  /// The velocity along the wall, and relative to it.
  template <class T>
  HOST_DEVICE Vec3 slip(Index face, const WallSample& sample, FieldView<T> u) const {
    const Vec3 relative = load_vector(u, sample.cell) - load_vector(given, face);
    const Vec3 normal = faces[face].normal;
    return relative - dot(relative, normal) * normal;
  }

  /// It takes most of the wall model's time, so it is solved in the precision `T` of the fields.
  template <class T>
  HOST_DEVICE WallLaw law(const Vec3& velocity, const WallSample& sample) const {
    return wall_law(static_cast<T>(sqrt(dot(velocity, velocity)) * sample.distance / viscosity));
  }
};

enum class GhostUse {
  gradient,  ///< The difference from the cell gives the law's slope at its centre.
  stress     ///< It gives the law's shear.
};

/// Changes the ghosts of the plain boundary conditions.
template <class T>
struct ScaleWallGhosts {
  static constexpr std::string_view name = "wall_ghosts";
  static constexpr Family family = Family::axpy;
  WallLawView walls;
  GhostUse use;
  FieldView<T> u;

  static Cost cost_per_row() { return WallLawView::cost(); }

  HOST_DEVICE void operator()(Index number) const {
    const WallFace face = walls.faces[number];
    if (!face.is_modelled) return;
    const Vec3 slip = walls.slip(number, face.own, u);
    const Real factor = use == GhostUse::stress ? walls.friction(number) : walls.template law<T>(slip, face.own).slope;
    store_vector(load_vector(u, face.ghost) + (2 * (1 - factor)) * slip, face.ghost, u);
  }
};

/// The shear follows from the outer cell, whose eddies the grid holds better (Kawai and Larsson, Phys. Fluids 24,
/// 2012), and opposes the wall cell's own velocity. It fades where that is far slower, so it never turns it round.
template <class T>
struct FindFriction {
  static constexpr std::string_view name = "wall_model";
  static constexpr Family family = Family::axpy;
  WallLawView walls;
  FieldView<const T> u;
  View<Real> frictions;

  static Cost cost_per_row() { return {.bytes = WallLawView::cost().bytes, .flops = 400}; }

  HOST_DEVICE void operator()(Index number) const {
    const WallFace face = walls.faces[number];
    Real friction = 1;
    if (face.is_modelled) {
      const Vec3 own = walls.slip(number, face.own, u);
      const Vec3 outer = walls.slip(number, face.outer, u);
      const Real speed_ratio = sqrt(dot(outer, outer) / (fmax(dot(own, own), dot(outer, outer) / 16) + 1e-200));
      const Real law = walls.template law<T>(outer, face.outer).friction;
      // The bound by the law's own factor leaves a resolved wall alone, whatever its profile.
      friction = fmax(1.0, law * fmin(law, speed_ratio * face.own.distance / face.outer.distance));
    }
    frictions.store(number, friction);
  }
};

/// What the model adds to the force on the walls, and to the dissipation.
template <class T>
struct AddedFriction {
  static constexpr std::string_view name = "wall_friction";
  static constexpr Family family = Family::dot;
  using Result = Totals<4>;
  WallLawView walls;
  FieldView<const T> u;

  static Cost cost_per_row() { return WallLawView::cost(); }

  HOST_DEVICE void operator()(Index number, Result& totals) const {
    const WallFace face = walls.faces[number];
    if (!face.is_modelled) return;
    const Vec3 slip = walls.slip(number, face.own, u);
    const Vec3 force = (2 * walls.viscosity * face.a * (walls.friction(number) - 1)) * slip;
    UNROLL for (int i = 0; i < 3; ++i) totals.add(i, force[i]);
    totals.add(3, dot(force, slip));
  }
};

}  // namespace eddyline
