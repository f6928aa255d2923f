/// Flows for tests: settings in a line, and a flow that runs itself.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

#include "discretization/incompressible/flow.hpp"
#include "meshes/box.hpp"

namespace eddyline {

constexpr Real pi = std::numbers::pi;

inline VectorFunction uniform(const Vec3& value) {
  return {.at = [=](const Vec3& /*x*/, Real /*t*/) { return value; }};
}

template <class Function>
VectorFunction in_space(const Function& function) {
  return {.at = [=](const Vec3& x, Real /*t*/) { return function(x); }, .varies_in_space = true};
}

/// Every boundary is a wall at rest.
inline FlowSettings walled(const Mesh& mesh, Real viscosity) {
  return {.viscosity = viscosity, .boundaries = std::vector<BoundaryCondition>(mesh.boundary_names.size())};
}

inline Index boundary_named(const Mesh& mesh, std::string_view name) {
  return static_cast<Index>(std::ranges::find(mesh.boundary_names, name) - mesh.boundary_names.begin());
}

/// [0, 2 pi] in each direction.
inline Box periodic_box(int dimension, Index cells) {
  return {.dimension = dimension,
          .upper = {2 * pi, 2 * pi, 2 * pi},
          .cells = {cells, cells, cells},
          .periodic = {true, true, true}};
}

/// A flow on a mesh that outlives it.
class Trial {
 public:
  Trial(Device& device, const Communicator& communicator, const Mesh& mesh, const FlowSettings& settings,
        const std::vector<Vec3>& probes = {})
      : communicator_(communicator),
        mesh_(mesh),
        subdomain_(std::make_unique<Subdomain>(decompose(mesh, communicator))),
        flow_(make_flow(device, communicator, mesh, *subdomain_, settings, probes)) {}

  Flow* operator->() { return flow_.get(); }

  StepReport step(Real dt) { return flow_->advance({dt, flow_->clock().time + dt, dt}); }
  StepReport step() { return step(flow_->automatic_step()); }

  /// In equal automatic steps, as far as these allow.
  StepReport run_to(Real end) {
    StepReport report;
    while (flow_->clock().time < end - 1e-12) {
      const Real remaining = end - flow_->clock().time;
      const Real nominal = flow_->automatic_step();
      const Real dt = remaining / std::ceil(remaining / nominal);
      report = flow_->advance({dt, flow_->clock().time + dt, nominal});
    }
    return report;
  }

  /// Of all ranks' cells, in the mesh's order.
  std::vector<Vec3> velocity() {
    const std::vector<Vec3> by_row = communicator_.all_gather_lists(flow_->fields().velocity).values;
    std::vector<Vec3> by_cell;
    for (const GlobalIndex row : subdomain_->row_of_cell) by_cell.push_back(by_row[row]);
    return by_cell;
  }

  /// The root mean square over the volume of the velocity's distance from `exact(cell)`.
  template <class Exact>
  Real error(const Exact& exact) {
    const std::vector<Vec3> u = velocity();
    Real sum = 0;
    Real volume = 0;
    for (Index cell = 0; cell < mesh_.cell_count(); ++cell) {
      sum += mesh_.cell_volume[cell] * square(norm(u[cell] - exact(cell)));
      volume += mesh_.cell_volume[cell];
    }
    return std::sqrt(sum / volume);
  }

 private:
  Communicator communicator_;
  const Mesh& mesh_;
  std::unique_ptr<Subdomain> subdomain_;
  std::unique_ptr<Flow> flow_;
};

class OnOneCpu : public testing::Test {
 protected:
  Trial started(const Mesh& mesh, const FlowSettings& settings, const std::vector<Vec3>& probes = {}) {
    Trial trial(*device_, Communicator::serial(), mesh, settings, probes);
    first_report = trial->start();
    return trial;
  }

  StepReport first_report;

 private:
  std::unique_ptr<Device> device_ = open_device(DeviceKind::cpu);
};

}  // namespace eddyline
