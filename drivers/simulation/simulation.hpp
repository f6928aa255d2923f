#pragma once

#include <memory>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"
#include "discretization/incompressible/flow.hpp"
#include "drivers/simulation/problem.hpp"

namespace eddyline {

/// A problem and its flow on a device, yet to be started or restored.
class Simulation {
 public:
  /// Collective. The device must outlive the simulation.
  Simulation(Problem problem, Device& device, const Communicator& communicator);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;

  const Problem& problem() const { return problem_; }
  const Case& definition() const { return problem_.definition; }
  const Grid& grid() const { return *problem_.grid; }
  const Communicator& communicator() const { return communicator_; }
  Device& device() { return device_; }
  Flow& flow() { return *flow_; }

 private:
  Problem problem_;
  Device& device_;
  Communicator communicator_;
  std::unique_ptr<Flow> flow_;
};

}  // namespace eddyline
