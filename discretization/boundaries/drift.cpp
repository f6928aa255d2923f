#include "discretization/boundaries/drift.hpp"

#include <algorithm>
#include <array>
#include <iterator>

namespace eddyline {
namespace {

/// While an inflow is at rest, its fluctuations tell what speed is to come.
constexpr Real speed_per_fluctuation = 10;
/// Of the time so far. It takes the marks past a velocity without bounds.
constexpr Real least_interval = 1e-5;

}  // namespace

Drift::Drift(const Communicator& communicator, const BoundaryCondition& inflow, std::span<const BoundaryFace> faces)
    : communicator_(communicator), velocity_(inflow.velocity), faces_(faces.begin(), faces.end()) {
  std::array<Real, 3> sums{};
  auto& [area, volume, flow] = sums;
  for (const BoundaryFace& face : faces) {
    area += face.area;
    volume += face.area / face.inverse_depth;
    flow += face.area * norm(inflow.fluctuation.value().size.at(face.centre, 0));
  }
  communicator.sum(sums);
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

Vec3 Drift::mean_velocity(Real time) const {
  Vec3 sum{};
  for (const BoundaryFace& face : faces_) sum += face.area * velocity_.at(face.centre, time);
  communicator_.sum(sum.component);
  return area_ > 0 ? sum / area_ : sum;
}

Drift::Mark Drift::advanced(const Mark& from, Real time) const {
  const Vec3 velocity = mean_velocity(time);
  return {time, velocity, from.distance + (time - from.time) / 2 * (from.velocity + velocity)};
}

}  // namespace eddyline
