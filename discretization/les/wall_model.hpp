/// The equilibrium wall model. Where no boundary has it, it holds no memory and launches nothing.
#pragma once

#include "discretization/incompressible/boundaries.hpp"
#include "discretization/les/wall_kernels.hpp"

namespace eddyline {

/// One for each of the boundaries' faces.
Array<WallFace> upload_wall_faces(const Boundaries& boundaries);

/// No call is collective, and sums are this rank's.
class WallModel {
 public:
  explicit WallModel(const Boundaries& boundaries);

  /// On any rank.
  bool is_used() const { return is_used_; }
  WallLawView view(const Array<WallFace>& faces) const {
    return {faces.view(), boundaries_.given_velocities(), boundaries_.viscosity(), frictions_.view()};
  }

  /// Finds the friction of the next step. The ghosts of u between ranks and levels must be up to date.
  void update(FieldView<const Real> u);
  /// The ghosts of u must be plainly mirrored.
  void set_ghosts_for_gradient(FieldView<Real> u) const { scale_ghosts(GhostUse::gradient, u); }
  void set_ghosts_for_stress(FieldView<Real> u) const { scale_ghosts(GhostUse::stress, u); }

  /// Beyond those of plain ghosts.
  Vec3 added_force(Index boundary, FieldView<const Real> u) const;
  Real added_dissipation(FieldView<const Real> u) const;

 private:
  Range all() const { return {0, static_cast<Index>(faces_.size())}; }
  void scale_ghosts(GhostUse use, FieldView<Real> u) const;

  const Boundaries& boundaries_;
  bool is_used_;
  Array<WallFace> faces_;
  Array<Real> frictions_;
};

}  // namespace eddyline
