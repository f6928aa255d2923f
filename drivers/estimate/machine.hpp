/// What the scaling model knows of a machine. docs/user/scaling.md describes its file.
#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Points (x, y) with rising x. Between them y is linear in log x, and beyond them constant.
struct Curve {
  std::vector<std::pair<double, double>> points;

  double at(double x) const;
};

/// A way for bytes to travel.
struct Route {
  double latency = 0;    ///< In s.
  double bandwidth = 0;  ///< In bytes per second.
  bool is_assumed = false;

  double seconds_for(double bytes) const { return latency + bytes / bandwidth; }
};

/// What real steps on one kind of mesh add to the speeds of the kernel families.
struct StepSpeeds {
  /// A kernel's speed over its family's, by name. It is one for a kernel that is not listed.
  std::map<std::string, double> efficiency;
  /// How many times longer a step takes, against the ranks of a node that step at once.
  Curve slowdown{{{1, 1}}};
};

constexpr std::string_view mesh_kind(bool is_blocks) { return is_blocks ? "blocks" : "unstructured"; }

struct Machine {
  std::string name;
  DeviceKind device = DeviceKind::cpu;
  int ranks_per_node = 1;
  double memory = 0;  ///< The bytes of one GPU, or for the CPU those of a node.

  double launch_seconds = 0;  ///< Of a kernel with next to no work, in a row of them.
  double replay_seconds = 0;  ///< The same within a recording.
  double wait_seconds = 0;    ///< What it adds when the host waits for its totals.
  double flop_rate = 1e30;    ///< Of a kernel that its arithmetic bounds.
  /// Bytes per second against the bytes of a launch, on data that no cache holds and without the launch's cost.
  std::map<Family, Curve> throughput;
  std::map<std::string, StepSpeeds, std::less<>> steps;  ///< By `mesh_kind`.

  Route host_copy;  ///< Between a GPU and pinned memory, one way.
  Route node;       ///< Between two ranks of one node.
  Route network;    ///< Between two ranks of different nodes.
};

nlohmann::ordered_json to_json(const Machine& machine);
/// Throws `InputError`, which names the entry at fault.
Machine read_machine(const std::filesystem::path& file);
std::string to_text(const Machine& machine);

/// Collective; the root's result is the whole one. What needs ranks that the job lacks is assumed, and marked so.
/// `kinds` are those of `mesh_kind` whose steps are timed.
Machine measure_machine(const std::vector<std::string_view>& kinds, Device& device, const Communicator& communicator);

}  // namespace eddyline
