#include "discretization/unstructured/body_force.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "discretization/incompressible/upload_vectors.hpp"
#include "discretization/unstructured/face_gradient.hpp"

namespace eddyline {

BodyForce::BodyForce(const Stencil& stencil, VectorFunction function)
    : stencil_(stencil), function_(std::move(function)) {
  const Mesh& mesh = stencil.mesh();
  if (function_.varies_in_space) field_ = {stencil.device(), stencil.layout().cells, mesh.dimension};
  for (const Index cell : stencil.subdomain().cells) {
    inverse_width_ = std::max(inverse_width_, surface_of(mesh, cell) / (2 * mesh.cell_volume[cell]));
  }
  inverse_width_ = stencil.communicator().max(inverse_width_);
}

std::vector<Vec3> BodyForce::forces_at(Real time) const {
  if (!function_.varies_in_space) return {function_.at({}, time)};
  std::vector<Vec3> forces;
  for (const Index cell : stencil_.subdomain().cells)
    forces.push_back(function_.at(stencil_.mesh().cell_centre[cell], time));
  return forces;
}

void BodyForce::set_time(Real time) {
  if (time_ && (time_ == time || !function_.varies_in_time)) return;
  forces_ = forces_at(time);
  time_ = time;
  upload_vectors(forces_, field_);
  Real largest = 0;
  for (const Vec3& force : forces_) largest = std::max(largest, std::isnan(norm(force)) ? INFINITY : norm(force));
  largest_ = stencil_.communicator().max(largest);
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
  return std::sqrt(stencil_.communicator().max(largest) * inverse_width_);
}

}  // namespace eddyline
