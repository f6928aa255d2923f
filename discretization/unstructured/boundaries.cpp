#include "discretization/unstructured/boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "discretization/incompressible/upload_vectors.hpp"

namespace eddyline {
namespace {

Vec3 direction_of(const Vec3& S) { return dot(S, S) > 0 ? S / norm(S) : S; }

bool has_velocity(const BoundaryCondition& condition) {
  return condition.type == BoundaryType::wall || condition.type == BoundaryType::inflow;
}

}  // namespace

Boundaries::Boundaries(const Stencil& stencil, std::vector<BoundaryCondition> conditions)
    : stencil_(stencil), conditions_(std::move(conditions)), velocities_(stencil.boundary_faces().values.size()) {
  const Mesh& mesh = stencil.mesh();
  std::vector<Index> cells;
  std::vector<Offset> slots;
  std::vector<BoundaryType> face_types;
  std::vector<Real> areas;
  std::vector<Vec3> normals;
  for (const BoundaryFace& face : stencil.boundary_faces().values) {
    cells.push_back(face.row);
    slots.push_back(stencil.positions()[face.entry]);
    face_types.push_back(types().of(face.face));
    areas.push_back(norm(mesh.face_area[face.face]));
    inverse_depths_.push_back(areas.back() / mesh.cell_volume[mesh.owner[face.face]]);
    normals.push_back(direction_of(mesh.face_area[face.face]));
    if (face_types.back() == BoundaryType::outflow) outflow_area_ += areas.back();
  }
  outflow_area_ = stencil.communicator().sum(outflow_area_);

  Device& device = stencil.device();
  cell_ = {device, cells};
  slot_ = {device, slots};
  type_ = {device, face_types};
  area_ = {device, areas};
  normal_ = {device, cell_.size(), mesh.dimension};
  given_ = {device, cell_.size(), mesh.dimension};
  upload_vectors(normals, normal_);
}

Range Boundaries::faces_of(Index boundary) const {
  const std::vector<Offset>& start = stencil_.boundary_faces().start;
  return {static_cast<Index>(start[boundary]), static_cast<Index>(start[boundary + 1])};
}

bool Boundaries::varies_in_time() const {
  return std::ranges::any_of(conditions_, [](const BoundaryCondition& c) { return c.velocity.varies_in_time; });
}

void Boundaries::set_time(Real time) {
  if (time_ && (time_ == time || !varies_in_time())) return;
  velocities_ = velocities_at(time);
  time_ = time;
  upload_vectors(velocities_, given_);

  const Mesh& mesh = stencil_.mesh();
  std::array<Real, 3> totals{};
  auto& [flow, speed, unsound_boundary] = totals;
  for (Index i = 0; i < all().end; ++i) {
    const Index face = stencil_.boundary_faces().values[i].face;
    if (types().of(face) == BoundaryType::inflow) flow += 0.5 * std::abs(dot(mesh.face_area[face], velocities_[i]));
    speed = std::max(speed, norm(velocities_[i]));
    if (!std::isfinite(norm(velocities_[i]))) unsound_boundary = mesh.face_boundary[face] + 1;
  }
  stencil_.communicator().combine(totals, 1);
  if (unsound_boundary > 0) {
    throw ComputationError(fmt::format("the velocity given for the boundary '{}' is not finite at t = {:.6g}",
                                       mesh.boundary_names[static_cast<Index>(unsound_boundary) - 1], time));
  }
  given_flow_ = flow;
  top_speed_ = speed;
  present_rate_ = rate_of(velocities_);
}

Real Boundaries::driving_rate(Real later, Baseline baseline) const {
  if (!varies_in_time()) return baseline == Baseline::rest ? present_rate_ : 0;
  std::vector<Vec3> velocities = velocities_at(later);
  if (baseline == Baseline::present)
    std::ranges::transform(velocities, velocities_, velocities.begin(), std::minus<>());
  return rate_of(velocities);
}

Real Boundaries::rate_of(const std::vector<Vec3>& velocities) const {
  Real rate = 0;
  for (Index i = 0; i < all().end; ++i) {
    const Real speed = norm(velocities[i]);
    if (std::isfinite(speed)) rate = std::max(rate, speed * inverse_depths_[i]);
  }
  return stencil_.communicator().max(rate);
}

std::vector<Vec3> Boundaries::velocities_at(Real time) const {
  std::vector<Vec3> velocities = velocities_;
  for (Index boundary = 0; boundary < std::ssize(conditions_); ++boundary) {
    const BoundaryCondition& condition = conditions_[boundary];
    if (has_velocity(condition) && (!time_ || condition.velocity.varies_in_time)) evaluate(boundary, time, velocities);
  }
  return velocities;
}

void Boundaries::evaluate(Index boundary, Real time, std::vector<Vec3>& velocities) const {
  const Mesh& mesh = stencil_.mesh();
  const BoundaryCondition& condition = conditions_[boundary];
  const Range faces = faces_of(boundary);
  Vec3 velocity{};
  for (Index i = faces.begin; i < faces.end; ++i) {
    const Index face = stencil_.boundary_faces().values[i].face;
    if (i == faces.begin || condition.velocity.varies_in_space) {
      velocity = condition.velocity.at(mesh.face_centre[face], time);
    }
    const Vec3 n = direction_of(mesh.face_area[face]);
    velocities[i] = condition.type == BoundaryType::wall ? velocity - dot(velocity, n) * n : velocity;
  }
}

Real Boundaries::backflow(View<const Real> f) const {
  if (outflow_area_ == 0) return 0;
  const BackflowArea kernel{view(), area_.view(), f};
  return reduce(stencil_.device(), stencil_.communicator(), all(), kernel).sum(0) / outflow_area_;
}

}  // namespace eddyline
