#include "discretization/les/wall_model.hpp"

#include <algorithm>

namespace eddyline {

Array<WallFace> upload_wall_faces(const Boundaries& boundaries) {
  std::vector<WallFace> faces;
  for (const BoundaryFace& face : boundaries.faces()) {
    faces.push_back({.own = {face.cell, face.distance},
                     .outer = face.outer,
                     .normal = face.normal,
                     .area = face.area,
                     .a = face.a,
                     .ghost = face.ghost,
                     .is_modelled = boundaries.conditions()[face.boundary].options.has_wall_model,
                     .is_thin = face.cuts_cell && face.distance < 0.3 * face.outer.distance});
  }
  return {boundaries.device(), faces};
}

WallModel::WallModel(const Boundaries& boundaries)
    : boundaries_(boundaries), is_used_(std::ranges::any_of(boundaries.conditions(), [](const BoundaryCondition& c) {
        return c.options.has_wall_model;
      })) {
  if (!is_used_) return;
  faces_ = upload_wall_faces(boundaries);
  frictions_ = {boundaries.device(), std::vector<Real>(faces_.size(), 1)};
}

void WallModel::update(FieldView<const Real> u) {
  launch(boundaries_.device(), all(), FindFriction{view(faces_), u, frictions_.view()});
}

void WallModel::scale_ghosts(GhostUse use, FieldView<Real> u) const {
  launch(boundaries_.device(), all(), ScaleWallGhosts{view(faces_), use, u});
}

Vec3 WallModel::added_force(Index boundary, FieldView<const Real> u) const {
  if (!boundaries_.conditions()[boundary].options.has_wall_model) return {};
  const auto totals = reduce(boundaries_.device(), boundaries_.faces_of(boundary), AddedFriction{view(faces_), u});
  return {totals.sum(0), totals.sum(1), totals.sum(2)};
}

Real WallModel::added_dissipation(FieldView<const Real> u) const {
  return reduce(boundaries_.device(), all(), AddedFriction{view(faces_), u}).sum(3);
}

}  // namespace eddyline
