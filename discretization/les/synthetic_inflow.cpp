#include "discretization/les/synthetic_inflow.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "core/device/launch.hpp"
#include "core/error.hpp"

namespace eddyline {

SyntheticInflow::SyntheticInflow(Device& device, const Communicator& communicator, int dimension,
                                 const std::string& name, const BoundaryCondition& condition,
                                 std::span<const BoundaryFace> faces, Index first_face)
    : device_(device), first_face_(first_face) {
  const Fluctuation& fluctuation = condition.options.fluctuation.value();
  modes_ = random_modes(fluctuation.eddies, dimension);
  flows_.resize(mode_count);
  std::vector<InflowSite> sites;
  std::array<Real, 2> sums{};
  auto& [area, relieved] = sums;
  for (const BoundaryFace& face : faces) {
    const Vec3 size = fluctuation.size.at(face.centre, 0);
    const Vec3 across{size[0] * face.normal[0], size[1] * face.normal[1], size[2] * face.normal[2]};
    sites.push_back({face.centre, size, norm(across) * face.normal});
    area += face.area;
    relieved += face.area * norm(across);
    velocity_ += face.area * condition.velocity.at(face.centre, 0);
    for (int n = 0; const Mode& mode : modes_) {
      flows_[n++] +=
          face.area * dot(across, mode.amplitude) * std::polar(1.0, dot(mode.wave, face.centre) + mode.phase);
    }
  }
  communicator.sum(sums);
  communicator.sum(velocity_.component);
  communicator.sum({reinterpret_cast<Real*>(flows_.data()), 2 * flows_.size()});
  if (!std::isfinite(relieved)) throw InputError({}, fmt::format("the fluctuation of '{}' is not finite", name));
  if (norm(velocity_) == 0) {
    throw InputError({}, fmt::format("the inflow '{}' has a fluctuation, but no mean velocity at t = 0", name),
                     "that velocity carries the eddies in, so the inflow cannot start from rest");
  }
  velocity_ = velocity_ / area;
  for (InflowSite& site : sites) site.relief *= relieved > 0 ? 1 / relieved : 0;
  device_modes_ = {device, modes_};
  sites_ = {device, sites};
}

void SyntheticInflow::add(Real time, FieldView<const Real> smooth, FieldView<Real> given) const {
  const Vec3 travelled = time * velocity_;
  Real net_flow = 0;
  for (int n = 0; n < mode_count; ++n)
    net_flow += (flows_[n] * std::polar(1.0, -dot(modes_[n].wave, travelled))).real();
  launch(device_, {0, static_cast<Index>(sites_.size())},
         AddFluctuation{sites_.view(), device_modes_.data(), travelled, net_flow, first_face_, smooth, given});
}

}  // namespace eddyline
