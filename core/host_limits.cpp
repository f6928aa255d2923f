#include "core/host_limits.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>
#include <string>

namespace eddyline {
namespace {

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// The least `limit_of(folder, is_version_2)` among this process's control groups and those above them.
template <class LimitOf>
double control_group_limit(const std::string& controller, const LimitOf& limit_of) {
  double least = no_limit;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_version_2 = line.starts_with("0::");
    const bool lists_it = line.find(':' + controller + ':') != std::string::npos ||
                          line.find(':' + controller + ',') != std::string::npos;
    if (!is_version_2 && !lists_it) continue;
    std::filesystem::path group = is_version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller;
    for (const std::filesystem::path& name : std::filesystem::path(line.substr(line.find('/')))) {
      group /= name.relative_path();
      least = std::min(least, limit_of(group, is_version_2));
    }
  }
  return least;
}

double memory_limit_of(const std::filesystem::path& group, bool is_version_2) {
  double bytes = 0;
  return std::ifstream(group / (is_version_2 ? "memory.max" : "memory.limit_in_bytes")) >> bytes ? bytes : no_limit;
}

double processor_limit_of(const std::filesystem::path& group, bool is_version_2) {
  double quota = 0;
  double period = 0;
  if (is_version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : no_limit;
}

}  // namespace

HostMemory host_memory() {
  const double limit = control_group_limit("memory", memory_limit_of);
  HostMemory memory{limit, limit};
  std::ifstream table("/proc/meminfo");
  std::string name;
  for (double kilobytes = 0; table >> name >> kilobytes; table.ignore(8, '\n')) {
    if (name == "MemTotal:") memory.total = std::min(limit, 1024 * kilobytes);
    if (name == "MemAvailable:") memory.free = std::min(limit, 1024 * kilobytes);
  }
  return memory;
}

double processor_quota() { return control_group_limit("cpu", processor_limit_of); }

}  // namespace eddyline
