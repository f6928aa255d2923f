#include "drivers/grids/set_up.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace eddyline {

InputError probe_outside(const Probe& probe, const Bounds& bounds, int dimension) {
  const auto text = [&](const Vec3& x) { return position_text(x, dimension); };
  return {probe.name.place, fmt::format("the probe '{}' at {} is outside the mesh", probe.name.text, text(probe.point)),
          fmt::format("the mesh lies between {} and {}", text(bounds.lower), text(bounds.upper))};
}

Node find_node(const Communicator& communicator) {
  return {static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
          communicator.max(communicator.node_rank()) + 1};
}

}  // namespace eddyline
