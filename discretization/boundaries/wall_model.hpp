/// The equilibrium wall model. Where no boundary has it, it holds no memory and launches nothing.
#pragma once

#include "discretization/boundaries/boundaries.hpp"
#include "discretization/boundaries/wall_kernels.hpp"

namespace eddyline {

/// One for each of the boundaries' faces.
Array<WallFace> upload_wall_faces(const Boundaries& boundaries);

/// No call is collective, and sums are this rank's.
template <class T>
class WallModel {
 public:
  WallModel(const Boundaries& boundaries, Real viscosity)
      : boundaries_(boundaries),
        viscosity_(viscosity),
        is_used_(std::ranges::any_of(boundaries.conditions(), &BoundaryCondition::has_wall_model)) {
    if (!is_used_) return;
    faces_ = upload_wall_faces(boundaries);
    frictions_ = {boundaries.device(), std::vector<Real>(faces_.size(), 1)};
  }

  Real viscosity() const { return viscosity_; }

  /// On any rank.
  bool is_used() const { return is_used_; }

  WallLawView view(const Array<WallFace>& faces) const {
    return {faces.view(), boundaries_.given_velocities(), viscosity_, frictions_.view()};
  }

  /// Finds the friction of the next step. The ghosts of u between ranks and levels must be up to date.
  void update(FieldView<const T> u) { launch(device(), all(), FindFriction<T>{view(faces_), u, frictions_.view()}); }

  /// The ghosts of u must be those of the plain boundary conditions.
  template <class U>
  void scale_ghosts(GhostUse use, FieldView<U> u, BoundaryValues values = BoundaryValues::given) const {
    WallLawView walls = view(faces_);
    if (values == BoundaryValues::zero) walls.given.components = 0;
    launch(device(), all(), ScaleWallGhosts<U>{walls, use, u});
  }

  /// Beyond those of plain ghosts.
  Vec3 added_force(Index boundary, FieldView<const T> u) const {
    if (!boundaries_.conditions()[boundary].has_wall_model) return {};
    const auto totals = reduce(device(), boundaries_.faces_of(boundary), AddedFriction<T>{view(faces_), u});
    return {totals.sum(0), totals.sum(1), totals.sum(2)};
  }

  Real added_dissipation(FieldView<const T> u) const {
    return reduce(device(), all(), AddedFriction<T>{view(faces_), u}).sum(3);
  }

 private:
  Device& device() const { return boundaries_.device(); }
  Range all() const { return {0, static_cast<Index>(faces_.size())}; }

  const Boundaries& boundaries_;
  Real viscosity_;
  bool is_used_;
  Array<WallFace> faces_;
  Array<Real> frictions_;
};

}  // namespace eddyline
