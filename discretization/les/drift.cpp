#include "discretization/les/drift.hpp"

#include <algorithm>
#include <array>

namespace eddyline {
namespace {

/// In the time that the eddies take to turn. With fluctuations of a tenth of the speed, that is 25 while one passes.
constexpr Real marks_per_turn = 256;

}  // namespace

Drift::Drift(const Communicator& communicator, const BoundaryCondition& inflow, std::span<const BoundaryFace> faces)
    : communicator_(communicator), velocity_(inflow.velocity), faces_(faces.begin(), faces.end()) {
  const Fluctuation& fluctuation = inflow.options.fluctuation.value();
  std::array<Real, 3> sums{};
  auto& [area, volume, flow] = sums;
  for (const BoundaryFace& face : faces) {
    area += face.area;
    volume += face.area / face.inverse_depth;
    flow += face.area * norm(fluctuation.size.at(face.centre, 0));
  }
  communicator.sum(sums);
  area_ = area;
  // Eddies below the size of a cell count as that large, which bounds the marks of a step.
  if (area > 0) marks_per_time_ = marks_per_turn * flow / std::max(area * fluctuation.eddies.length, volume);
  marks_.push_back({0, mean_velocity(0), {}});
}

Vec3 Drift::at(Real time) {
  if (!velocity_.varies_in_time) return time * marks_[0].velocity;
  const auto last = static_cast<std::size_t>(time * marks_per_time_);
  while (marks_.size() <= last)
    marks_.push_back(advanced(marks_.back(), static_cast<Real>(marks_.size()) / marks_per_time_));
  return advanced(marks_[last], time).distance;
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
