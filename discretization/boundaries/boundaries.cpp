#include "discretization/boundaries/boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "discretization/boundaries/curvature.hpp"

namespace eddyline {
namespace {

/// From a face's centre to the point of its plane that is nearest to the cell's centre. It is zero on blocks, and where
/// no wall's velocity can differ between the two.
Vec3 to_foot(const BoundaryFace& face, const BoundaryCondition& condition, const Cells& cells) {
  if (!condition.is_closed() || condition.tangential_velocity.length != 0 || !condition.velocity.varies_in_space)
    return {};
  const Vec3 offset = cells.label_of(face.cell).centre - face.centre;
  const Vec3 along = offset - dot(offset, face.normal) * face.normal;
  return norm(along) > 1e-6 * face.width ? along : Vec3{};
}

Ragged<BoundaryFace> by_boundary(const std::vector<BoundaryFace>& faces, Index boundaries) {
  using Place = std::pair<Index, Index>;
  const auto count = static_cast<Index>(faces.size());
  const auto place_of = [&](Index number) { return Place{faces[number].boundary, number}; };
  const Ragged<Place> places = group_by(tabulate(count, place_of), boundaries, std::mem_fn(&Place::first));
  return {places.start, tabulate(count, [&](Index number) { return faces[places.values[number].second]; })};
}

}  // namespace

Boundaries::Boundaries(const Cells& cells, std::vector<std::string> names, std::vector<BoundaryCondition> conditions,
                       const std::vector<BoundaryFace>& faces)
    : cells_(cells),
      names_(std::move(names)),
      conditions_(std::move(conditions)),
      faces_(by_boundary(faces, static_cast<Index>(conditions_.size()))),
      cell_(device(), on_faces(&BoundaryFace::cell)),
      ghost_(device(), on_faces(&BoundaryFace::ghost)),
      flux_(device(), on_faces(&BoundaryFace::flux)),
      throughflow_(device(), on_faces([&](const BoundaryFace& face) { return condition_of(face).throughflow; })),
      area_(device(), on_faces(&BoundaryFace::area)),
      a_(device(), on_faces(&BoundaryFace::a)),
      normal_(device(), std::ssize(faces), cells.dimension()),
      velocity_alpha_(device(), std::ssize(faces), 2),
      convected_alpha_(device(), std::ssize(faces), 2),
      pressure_(ghosts_for(&BoundaryCondition::pressure)),
      zero_value_(ghosts_for([](const BoundaryCondition& /*any*/) { return Robin::dirichlet(); })),
      zero_gradient_(ghosts_for([](const BoundaryCondition& /*any*/) { return Robin::neumann(); })),
      given_(device(), std::ssize(faces), cells.dimension()),
      velocities_(faces.size()) {
  const auto alphas = [&](const BoundaryFace& face) {
    const BoundaryCondition& condition = condition_of(face);
    return Vec3{condition.normal_velocity().alpha(face.distance), condition.tangential_velocity.alpha(face.distance)};
  };
  for (Field<Real>* alpha : {&velocity_alpha_, &convected_alpha_}) upload_vectors(on_faces(alphas), *alpha);
  upload_vectors(on_faces(&BoundaryFace::normal), normal_);
  for (const BoundaryFace& face : faces) outflow_area_ += condition_of(face).is_open() ? face.area : 0;
  outflow_area_ = cells.communicator().sum(outflow_area_);

  for (Index boundary = 0; boundary < std::ssize(conditions_); ++boundary) {
    if (!conditions_[boundary].fluctuation) continue;
    inflows_.emplace_back(cells, names_[boundary], conditions_[boundary], faces_[boundary], faces_of(boundary).begin);
  }
  if (!inflows_.empty()) smooth_ = {device(), std::ssize(faces), cells.dimension()};
  if (std::ranges::any_of(faces,
                          [&](const BoundaryFace& face) { return norm(to_foot(face, condition_of(face), cells)) > 0; }))
    shifts_ = {device(), std::ssize(faces), cells.dimension()};
}

void Boundaries::allow_for_curvature() {
  const auto slips = [](const BoundaryCondition& condition) { return condition.is_closed() && !condition.is_wall(); };
  std::vector<CurvedSlipFace> curved;
  for (const WallShape& shape : wall_shapes(*this, cells_, slips)) {
    const BoundaryFace& face = faces()[shape.face];
    curved.push_back(free_of_stress(face, shape, cells_.label_of(face.cell).centre));
  }
  if (!curved.empty()) curved_ = {device(), curved};
}

RobinGhosts Boundaries::ghosts_for(const std::function<Robin(const BoundaryCondition&)>& robin) const {
  const auto alpha = [&](const BoundaryFace& face) { return robin(condition_of(face)).alpha(face.distance); };
  return {device(), on_faces(&BoundaryFace::cell), on_faces(&BoundaryFace::ghost), {on_faces(alpha)}};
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

void Boundaries::set_midpoint(const Vec3& times, const Vec3& weights) {
  const Real middle = (times[1] + times[2]) / 2;
  if (!varies_in_time()) return set_time(middle);
  evaluate_all(times[2]);
  std::vector<Vec3> blend = velocities_;
  for (const int k : {0, 1}) {
    const std::vector<Vec3> earlier = velocities_at(times[k]);
    for (std::size_t i = 0; i < blend.size(); ++i) blend[i] += weights[k] * (earlier[i] - velocities_[i]);
  }
  upload_vectors(blend, given_);
  upload_vectors(blend, smooth_);
  time_ = middle;
  for (SyntheticInflow& inflow : inflows_) inflow.add(middle, smooth_.view(), given_.view());
}

void Boundaries::evaluate_all(Real time) {
  velocities_ = velocities_at(time);
  upload_vectors(velocities_, given_);
  upload_vectors(velocities_, smooth_);
  if (shifts_.components() > 0) evaluate_shifts(time);

  std::array<Real, 3> totals{};
  auto& [flow, speed, unsound_boundary] = totals;
  for (Index i = 0; i < all().end; ++i) {
    const BoundaryFace& face = faces_.values[i];
    if (condition_of(face).is_inflow()) flow += 0.5 * face.area * std::abs(dot(face.normal, velocities_[i]));
    speed = std::max(speed, norm(velocities_[i]));
    if (!std::isfinite(norm(velocities_[i]))) unsound_boundary = face.boundary + 1;
  }
  cells_.communicator().combine(totals, 1);
  if (unsound_boundary > 0) {
    throw ComputationError(fmt::format("the velocity given for the boundary '{}' is not finite at t = {:.6g}",
                                       names_[static_cast<Index>(unsound_boundary) - 1], time));
  }
  given_flow_ = flow;
  top_speed_ = speed;
  present_rate_ = rate_of(velocities_);
}

void Boundaries::evaluate_shifts(Real time) {
  const auto shift_of = [&](const BoundaryFace& face) {
    const Vec3 offset = to_foot(face, condition_of(face), cells_);
    if (norm(offset) == 0) return Vec3{};
    const VectorFunction& velocity = condition_of(face).velocity;
    const Vec3 shift = velocity.at(face.centre + offset, time) - velocity.at(face.centre, time);
    return std::isfinite(norm(shift)) ? shift : Vec3{};  // The formula need not hold beyond the wall's rim.
  };
  upload_vectors(on_faces(shift_of), shifts_);
}

Real Boundaries::forcing_rate(Real later, Baseline baseline) const {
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
  return cells_.communicator().max(rate);
}

std::vector<Vec3> Boundaries::velocities_at(Real time) const {
  std::vector<Vec3> velocities = velocities_;
  for (Index boundary = 0; boundary < std::ssize(conditions_); ++boundary) {
    const BoundaryCondition& condition = conditions_[boundary];
    if (!time_ || condition.velocity.varies_in_time) evaluate(boundary, time, velocities);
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
    velocities[i] = condition.is_closed() ? velocity - dot(velocity, n) * n : velocity;
  }
}

}  // namespace eddyline
