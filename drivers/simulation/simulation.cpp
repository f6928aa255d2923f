#include "drivers/simulation/simulation.hpp"

#include <utility>
#include <vector>

#include "drivers/case/placing.hpp"

namespace eddyline {

Simulation::Simulation(Problem problem, Device& device, const Communicator& communicator)
    : problem_(std::move(problem)), device_(device), communicator_(communicator) {
  std::vector<Vec3> probes;
  for (const Probe& probe : definition().probes) probes.push_back(probe.point);
  flow_ = with_place({definition().file.string()}, [&] { return grid().make_flow(device, problem_.settings, probes); });
}

}  // namespace eddyline
