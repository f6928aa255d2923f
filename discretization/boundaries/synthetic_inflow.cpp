#include "discretization/boundaries/synthetic_inflow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include "core/device/launch.hpp"
#include "core/error.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/boundaries/given_kernels.hpp"

namespace eddyline {
namespace {

/// While an inflow is at rest, its fluctuations tell what speed is to come.
constexpr Real speed_per_fluctuation = 10;
/// Of the time so far. It takes the marks past a velocity without bounds.
constexpr Real least_interval = 1e-5;

Vec3 across_face(const Vec3& size, const BoundaryFace& face) {
  return {size[0] * face.normal[0], size[1] * face.normal[1], size[2] * face.normal[2]};
}

}  // namespace

Drift::Drift(const Cells& cells, const BoundaryCondition& inflow, std::span<const BoundaryFace> faces)
    : cells_(cells), velocity_(inflow.velocity) {
  if (velocity_.varies_in_space) {
    const auto count = static_cast<Index>(faces.size());
    areas_ = {cells.device(), tabulate(count, [&](Index i) { return faces[i].area; })};
    velocities_.emplace(cells.device(), tabulate(count, [&](Index i) { return faces[i].centre; }), cells.dimension());
    velocities_->add({cells.device(), velocity_}, {0, count}, {0, cells.dimension()});
  }
  std::array<Real, 3> sums{};
  auto& [area, volume, flow] = sums;
  for (const BoundaryFace& face : faces) {
    area += face.area;
    volume += face.area / face.inverse_depth;
    flow += face.area * norm(inflow.fluctuation.value().size.at(face.centre, 0));
  }
  cells.communicator().sum(sums);
  area_ = area;
  depth_ = volume / area;
  least_speed_ = speed_per_fluctuation * flow / area;
  marks_.push_back({0, mean_velocity(0), {}});
}

Vec3 Drift::at(Real time) {
  if (!velocity_.varies_in_time) return time * marks_[0].velocity;
  while (time_after(marks_.back()) <= time) marks_.push_back(advanced(marks_.back(), time_after(marks_.back())));
  return advanced(*std::prev(std::ranges::upper_bound(marks_, time, {}, &Mark::time)), time).distance;
}

Real Drift::time_after(const Mark& mark) const {
  return mark.time + std::max(depth_ / std::max(least_speed_, norm(mark.velocity)), least_interval * mark.time);
}

Vec3 Drift::mean_velocity(Real time) {
  if (area_ == 0) return {};
  if (!velocities_) return velocity_.at({}, time);
  const auto totals = reduce(cells_.device(), cells_.communicator(), {0, static_cast<Index>(areas_.size())},
                             SumOverFaces{areas_.view(), velocities_->at(time)});
  return Vec3{totals.sum(0), totals.sum(1), totals.sum(2)} / area_;
}

Drift::Mark Drift::advanced(const Mark& from, Real time) {
  const Vec3 velocity = mean_velocity(time);
  return {time, velocity, from.distance + (time - from.time) / 2 * (from.velocity + velocity)};
}

SyntheticInflow::SyntheticInflow(const Cells& cells, const std::string& name, const BoundaryCondition& condition,
                                 std::span<const BoundaryFace> faces, Index first_face)
    : device_(cells.device()), first_face_(first_face), drift_(cells, condition, faces) {
  const Communicator& communicator = cells.communicator();
  const Fluctuation& fluctuation = condition.fluctuation.value();
  modes_ = random_modes(fluctuation.eddies, cells.dimension());
  flows_.resize(mode_count);
  std::vector<InflowSite> sites;
  Real relieved = 0;
  for (const BoundaryFace& face : faces) {
    const Vec3 size = fluctuation.size.at(face.centre, 0);
    const Vec3 across = across_face(size, face);
    sites.push_back({face.centre, size, norm(across) * face.normal});
    relieved += face.area * norm(across);
  }
  const auto sum_flow = [&](Index n) {
    const Mode& mode = modes_[n];
    std::complex<Real> flow;
    for (std::size_t i = 0; i < faces.size(); ++i) {
      flow += faces[i].area * dot(across_face(sites[i].size, faces[i]), mode.amplitude) *
              std::polar(1.0, dot(mode.wave, faces[i].centre) + mode.phase);
    }
    flows_[n] = flow;
  };
  parallel_for(mode_count, sum_flow, 1);
  relieved = communicator.sum(relieved);
  communicator.sum({reinterpret_cast<Real*>(flows_.data()), 2 * flows_.size()});
  if (!std::isfinite(relieved)) throw InputError({}, fmt::format("the fluctuation of '{}' is not finite", name));
  if (drift_.stands_still()) {
    throw InputError({}, fmt::format("the inflow '{}' has a fluctuation, but no mean velocity", name),
                     "give it a velocity, which carries the eddies in");
  }
  for (InflowSite& site : sites) site.relief *= relieved > 0 ? 1 / relieved : 0;
  device_modes_ = {device_, modes_};
  sites_ = {device_, sites};
}

void SyntheticInflow::add(Real time, FieldView<const Real> smooth, FieldView<Real> given) {
  const Vec3 travelled = drift_.at(time);
  Real net_flow = 0;
  for (int n = 0; n < mode_count; ++n)
    net_flow += (flows_[n] * std::polar(1.0, -dot(modes_[n].wave, travelled))).real();
  launch(device_, {0, static_cast<Index>(sites_.size())},
         AddFluctuation{sites_.view(), device_modes_.data(), travelled, net_flow, first_face_, smooth, given});
}

}  // namespace eddyline
