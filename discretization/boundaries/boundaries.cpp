#include "discretization/boundaries/boundaries.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>

#include "core/error.hpp"
#include "discretization/boundaries/curvature.hpp"
#include "discretization/boundaries/given_kernels.hpp"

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
      inverse_depth_(device(), on_faces(&BoundaryFace::inverse_depth)),
      at_centres_(velocities_at(on_faces(&BoundaryFace::centre))),
      given_(device(), std::ssize(faces), cells.dimension()),
      smooth_(device(), std::ssize(faces), cells.dimension()) {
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
  const auto offset_of = [&](const BoundaryFace& face) { return to_foot(face, condition_of(face), cells); };
  if (std::ranges::none_of(faces, [&](const BoundaryFace& face) { return norm(offset_of(face)) > 0; })) return;
  at_feet_ = velocities_at(on_faces([&](const BoundaryFace& face) { return face.centre + offset_of(face); }));
  shifts_ = {device(), std::ssize(faces), cells.dimension()};
}

FaceValues Boundaries::velocities_at(const std::vector<Vec3>& points) const {
  FaceValues values(device(), points, cells_.dimension());
  for (Index boundary = 0; boundary < std::ssize(conditions_); ++boundary) {
    const VectorFunction& velocity = conditions_[boundary].velocity;
    if (!velocity.varies_in_space && !velocity.varies_in_time && norm(velocity.at({}, 0)) == 0) continue;
    values.add({device(), velocity}, faces_of(boundary), {0, cells_.dimension()});
  }
  return values;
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
  for (const int k : {0, 1}) {
    launch(device(), all(),
           BlendGivenVelocities{view(), at_centres_.at(times[k]), weights[k], k == 1, smooth_.view(), given_.view()});
  }
  time_ = middle;
  for (SyntheticInflow& inflow : inflows_) inflow.add(middle, smooth_.view(), given_.view());
}

void Boundaries::evaluate_all(Real time) {
  const FieldView<const Real> values = at_centres_.at(time);
  if (at_feet_) launch(device(), all(), SetVelocityShifts{values, at_feet_->at(time), shifts_.view()});
  auto totals = reduce(
      device(), all(),
      SetGivenVelocities{view(), inverse_depth_.view(), values, {.components = 0}, smooth_.view(), given_.view()});
  auto& [flow, speed, rate, unsound] = totals.values;
  if (unsound > 0) unsound = faces()[static_cast<Index>(unsound) - 1].boundary + 1;
  cells_.communicator().combine(totals.values, 1);
  if (unsound > 0) {
    throw ComputationError(fmt::format("the velocity given for the boundary '{}' is not finite at t = {:.6g}",
                                       names_[static_cast<Index>(unsound) - 1], time));
  }
  given_flow_ = flow;
  top_speed_ = speed;
  present_rate_ = rate;
}

Real Boundaries::forcing_rate(Real later, Baseline baseline) const {
  if (!varies_in_time()) return baseline == Baseline::rest ? present_rate_ : 0;
  const FieldView<Real> none{.components = 0};
  SetGivenVelocities kernel{view(), inverse_depth_.view(), at_centres_.at(later), none, none, none};
  if (baseline == Baseline::present) kernel.baseline = smooth_.view();
  return reduce(device(), cells_.communicator(), all(), kernel).maximum(1);
}

}  // namespace eddyline
