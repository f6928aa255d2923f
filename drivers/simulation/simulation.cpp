#include "drivers/simulation/simulation.hpp"

#include <utility>
#include <vector>

namespace eddyline {

Simulation::Simulation(Problem problem, Device& device, const Communicator& communicator)
    : problem_(std::move(problem)),
      device_(device),
      communicator_(communicator),
      subdomain_(decompose(problem_.mesh, communicator)) {
  std::vector<Vec3> probes;
  for (const Probe& probe : definition().probes) probes.push_back(probe.point);
  flow_ = make_flow(device, communicator_, problem_.mesh, subdomain_, problem_.settings, probes);
}

}  // namespace eddyline
