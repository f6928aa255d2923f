#include "discretization/unstructured/body_force.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "discretization/incompressible/upload_vectors.hpp"
#include "discretization/unstructured/face_gradient.hpp"

namespace eddyline {

BodyForce::BodyForce(const Stencil& stencil, VectorFunction function)
    : stencil_(stencil), function_(std::move(function)), narrowest_width_(std::numeric_limits<Real>::infinity()) {
  const Mesh& mesh = stencil.mesh();
  if (function_.varies_in_space) field_ = {stencil.device(), stencil.layout().cells, mesh.dimension};
  for (const Index cell : stencil.subdomain().cells) {
    narrowest_width_ = std::min(narrowest_width_, 2 * mesh.cell_volume[cell] / surface_of(mesh, cell));
  }
}

void BodyForce::set_time(Real time) {
  if (time_ && (time_ == time || !function_.varies_in_time)) return;
  time_ = time;
  if (!function_.varies_in_space) {
    uniform_ = function_.at({}, time);
    largest_force_ = norm(uniform_);
    return;
  }
  std::vector<Vec3> forces;
  largest_force_ = 0;
  for (const Index cell : stencil_.subdomain().cells) {
    forces.push_back(function_.at(stencil_.mesh().cell_centre[cell], time));
    largest_force_ = std::max(largest_force_, norm(forces.back()));
  }
  upload_vectors(forces, field_);
}

Real BodyForce::driving_rate() const {
  const Communicator& communicator = stencil_.communicator();
  return std::sqrt(communicator.max(largest_force_) * communicator.max(1 / narrowest_width_));
}

}  // namespace eddyline
