#include "core/host_memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace eddyline {
namespace {

/// The least limit of this process's control groups and of those above them.
double control_group_limit() {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    if (!is_version_2 && line.find(":memory:") == std::string::npos) continue;
    std::filesystem::path group = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory";
    for (const std::filesystem::path& name : std::filesystem::path(line.substr(line.find('/')))) {
      group /= name.relative_path();
      std::ifstream file(group / (is_version_2 ? "memory.max" : "memory.limit_in_bytes"));
      if (double limit = 0; file >> limit) least = std::min(least, limit);
    }
  }
  return least;
}

}  // namespace

HostMemory host_memory() {
  const double limit = control_group_limit();
  HostMemory memory{limit, limit};
  std::ifstream table("/proc/meminfo");
  std::string name;
  for (double kilobytes = 0; table >> name >> kilobytes; table.ignore(8, '\n')) {
    if (name == "MemTotal:") memory.total = std::min(limit, 1024 * kilobytes);
    if (name == "MemAvailable:") memory.free = std::min(limit, 1024 * kilobytes);
  }
  return memory;
}

}  // namespace eddyline
