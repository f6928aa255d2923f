#include "discretization/incompressible/body_force.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "discretization/incompressible/upload_vectors.hpp"

namespace eddyline {

BodyForce::BodyForce(Device& device, const Communicator& communicator, const Layout& layout,
                     std::function<Vec3(Index row)> centre_of, Real inverse_width, VectorFunction function)
    : communicator_(communicator),
      cells_(layout.cells),
      centre_of_(std::move(centre_of)),
      inverse_width_(communicator.max(inverse_width)),
      function_(std::move(function)) {
  if (function_.varies_in_space) field_ = {device, layout.cells, layout.dimension};
}

std::vector<Vec3> BodyForce::forces_at(Real time) const {
  if (!function_.varies_in_space) return {function_.at({}, time)};
  std::vector<Vec3> forces(cells_);
  for (Index row = 0; row < cells_; ++row) forces[row] = function_.at(centre_of_(row), time);
  return forces;
}

void BodyForce::set_time(Real time) {
  if (time_ && (time_ == time || !function_.varies_in_time)) return;
  forces_ = forces_at(time);
  time_ = time;
  upload_vectors(forces_, field_);
  Real largest = 0;
  for (const Vec3& force : forces_) largest = std::max(largest, std::isnan(norm(force)) ? INFINITY : norm(force));
  largest_ = communicator_.max(largest);
  if (std::isinf(largest_)) throw ComputationError(fmt::format("the body force is not finite at t = {:.6g}", time));
}

Real BodyForce::driving_rate(Real later, Baseline baseline) const {
  if (!function_.varies_in_time) return baseline == Baseline::rest ? std::sqrt(largest_ * inverse_width_) : 0;
  const std::vector<Vec3> forces = forces_at(later);
  Real largest = 0;
  for (std::size_t i = 0; i < forces.size(); ++i) {
    const Real size = norm(baseline == Baseline::rest ? forces[i] : forces[i] - forces_[i]);
    if (std::isfinite(size)) largest = std::max(largest, size);
  }
  return std::sqrt(communicator_.max(largest) * inverse_width_);
}

}  // namespace eddyline
