#include "discretization/monitors/monitor_factory.hpp"

#include "discretization/monitors/monitor_kinds.hpp"

namespace eddyline {

std::vector<TableKeys> monitor_keys() { return keys_of(MonitorKinds{}); }
std::vector<MonitorFactory> read_monitors(const Tables& tables) {
  return read_all<MonitorFactory>(MonitorKinds{}, tables);
}

}  // namespace eddyline
