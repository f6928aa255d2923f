#include "discretization/boundaries/synthetic_inflow.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/device/launch.hpp"
#include "core/error.hpp"

namespace eddyline {

SyntheticInflow::SyntheticInflow(const Cells& cells, const std::string& name, const BoundaryCondition& condition,
                                 std::span<const BoundaryFace> faces, Index first_face)
    : device_(cells.device()), first_face_(first_face), drift_(cells.communicator(), condition, faces) {
  const Communicator& communicator = cells.communicator();
  const Fluctuation& fluctuation = condition.fluctuation.value();
  modes_ = random_modes(fluctuation.eddies, cells.dimension());
  flows_.resize(mode_count);
  std::vector<InflowSite> sites;
  Real relieved = 0;
  for (const BoundaryFace& face : faces) {
    const Vec3 size = fluctuation.size.at(face.centre, 0);
    const Vec3 across{size[0] * face.normal[0], size[1] * face.normal[1], size[2] * face.normal[2]};
    sites.push_back({face.centre, size, norm(across) * face.normal});
    relieved += face.area * norm(across);
    for (int n = 0; const Mode& mode : modes_) {
      flows_[n++] +=
          face.area * dot(across, mode.amplitude) * std::polar(1.0, dot(mode.wave, face.centre) + mode.phase);
    }
  }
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
