#include "discretization/incompressible/boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "discretization/incompressible/upload_vectors.hpp"

namespace eddyline {
namespace {

bool has_velocity(const BoundaryCondition& condition) {
  return condition.type == BoundaryType::wall || condition.type == BoundaryType::inflow;
}

}  // namespace

Boundaries::Boundaries(Device& device, const Communicator& communicator, int dimension, std::vector<std::string> names,
                       std::vector<BoundaryCondition> conditions, const std::vector<BoundaryFace>& faces,
                       Real viscosity)
    : device_(device),
      communicator_(communicator),
      viscosity_(viscosity),
      names_(std::move(names)),
      conditions_(std::move(conditions)),
      faces_(group_by(faces, static_cast<Index>(conditions_.size()), std::mem_fn(&BoundaryFace::boundary))),
      normal_(device, std::ssize(faces), dimension),
      given_(device, std::ssize(faces), dimension),
      velocities_(faces.size()) {
  const auto column = [&](const auto& member) {
    std::vector<std::decay_t<std::invoke_result_t<decltype(member), const BoundaryFace&>>> values(faces.size());
    std::ranges::transform(faces_.values, values.begin(), member);
    return values;
  };
  const auto type_of = [&](const BoundaryFace& face) { return conditions_[face.boundary].type; };
  cell_ = {device, column(&BoundaryFace::cell)};
  ghost_ = {device, column(&BoundaryFace::ghost)};
  flux_ = {device, column(&BoundaryFace::flux)};
  type_ = {device, column(type_of)};
  area_ = {device, column(&BoundaryFace::area)};
  conductance_ = {device, column([&](const BoundaryFace& face) { return viscosity * face.a; })};
  upload_vectors(column(&BoundaryFace::normal), normal_);

  for (const BoundaryFace& face : faces) outflow_area_ += type_of(face) == BoundaryType::outflow ? face.area : 0;
  outflow_area_ = communicator.sum(outflow_area_);

  for (Index boundary = 0; boundary < std::ssize(conditions_); ++boundary) {
    if (!conditions_[boundary].options.fluctuation) continue;
    inflows_.emplace_back(device, communicator, dimension, names_[boundary], conditions_[boundary], faces_[boundary],
                          faces_of(boundary).begin);
  }
  if (!inflows_.empty()) smooth_ = {device, std::ssize(faces), dimension};
}

Range Boundaries::faces_of(Index boundary) const {
  return {static_cast<Index>(faces_.start[boundary]), static_cast<Index>(faces_.start[boundary + 1])};
}

bool Boundaries::varies_in_time() const {
  return std::ranges::any_of(conditions_, [](const BoundaryCondition& c) { return c.velocity.varies_in_time; });
}

void Boundaries::set_time(Real time) {
  if (time_ == time) return;
  if (!time_ || varies_in_time()) evaluate_all(time);
  time_ = time;
  for (SyntheticInflow& inflow : inflows_) inflow.add(time, smooth_.view(), given_.view());
}

void Boundaries::evaluate_all(Real time) {
  velocities_ = velocities_at(time);
  upload_vectors(velocities_, given_);
  upload_vectors(velocities_, smooth_);

  std::array<Real, 3> totals{};
  auto& [flow, speed, unsound_boundary] = totals;
  for (Index i = 0; i < all().end; ++i) {
    const BoundaryFace& face = faces_.values[i];
    const bool is_inflow = conditions_[face.boundary].type == BoundaryType::inflow;
    if (is_inflow) flow += 0.5 * face.area * std::abs(dot(face.normal, velocities_[i]));
    speed = std::max(speed, norm(velocities_[i]));
    if (!std::isfinite(norm(velocities_[i]))) unsound_boundary = face.boundary + 1;
  }
  communicator_.combine(totals, 1);
  if (unsound_boundary > 0) {
    throw ComputationError(fmt::format("the velocity given for the boundary '{}' is not finite at t = {:.6g}",
                                       names_[static_cast<Index>(unsound_boundary) - 1], time));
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
    if (std::isfinite(speed)) rate = std::max(rate, speed * faces_.values[i].inverse_depth);
  }
  return communicator_.max(rate);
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
  const BoundaryCondition& condition = conditions_[boundary];
  const Range faces = faces_of(boundary);
  Vec3 velocity{};
  for (Index i = faces.begin; i < faces.end; ++i) {
    const BoundaryFace& face = faces_.values[i];
    if (i == faces.begin || condition.velocity.varies_in_space) velocity = condition.velocity.at(face.centre, time);
    const Vec3 n = face.normal;
    velocities[i] = condition.type == BoundaryType::wall ? velocity - dot(velocity, n) * n : velocity;
  }
}

Real Boundaries::backflow(View<const Real> f) const {
  if (outflow_area_ == 0) return 0;
  const BackflowArea kernel{view(), area_.view(), flux_.view(), f};
  return reduce(device_, all(), kernel).sum(0) / outflow_area_;
}

Real Boundaries::inflow_work(View<const Real> p, Real earlier_share, View<Real> earlier) const {
  if (given_flow_ == 0) return 0;
  const InflowWork kernel{view(), normal_.view(), area_.view(), given_.view(), p, earlier_share, earlier};
  return reduce(device_, all(), kernel).sum(0);
}

Vec3 Boundaries::force_on(Index boundary, FieldView<const Real> u, View<const Real> p,
                          View<const float> fluidity) const {
  return with_dimension(u.components, [&](auto D) {
    const BoundaryForce<D> kernel{view(), normal_.view(), area_.view(), conductance_.view(), fluidity, u, p};
    const auto totals = reduce(device_, faces_of(boundary), kernel);
    Vec3 force{};
    for (int axis = 0; axis < D; ++axis) force[axis] = totals.sum(axis);
    return force;
  });
}

}  // namespace eddyline
