/// What the scaling model knows of a machine. docs/user/scaling.md describes its file.
#pragma once

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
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
  /// How many times longer a core takes for its work, against the cores of a node that step at once.
  Curve slowdown{{{1, 1}}};
  /// The bytes of halos that a core exchanges a second, with all that they add to its step. Zero if it is not known.
  double halo_bandwidth = 0;
};

constexpr std::string_view mesh_kind(bool is_blocks) { return is_blocks ? "blocks" : "unstructured"; }

/// What a machine's figures were measured on. The times of a case on the same processor hold for that machine too.
struct Origin {
  std::string processor;
  double throughput = 0;  ///< Its `Machine::peak_throughput`, before anyone edited the figures.
};

struct Machine {
  std::string name;
  DeviceKind device = DeviceKind::cpu;
  int ranks_per_node = 1;
  int cores = 0;      ///< Of a node, which its ranks share. Zero if each has one.
  double memory = 0;  ///< The bytes of one GPU, or for the CPU those of a node.
  bool has_nccl = false;
  Origin origin;
  double start_seconds = 0;  ///< What a job of several ranks takes longer to start and end than one rank.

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

  /// The mean of the families' throughput in their largest launches.
  double peak_throughput() const;
};

/// How a job is launched.
struct JobShape {
  int ranks = 1;
  int threads = 1;  ///< Of each.

  /// The cores at work on a node.
  int cores_on(const Machine& machine) const { return std::min(ranks, machine.ranks_per_node) * threads; }
};

/// With the threads that a run takes by default, unless they are given.
JobShape shape_on(const Machine& machine, int ranks, std::optional<int> threads);

nlohmann::ordered_json to_json(const Machine& machine);
/// Throws `InputError`, which names the entry at fault.
Machine read_machine(const std::filesystem::path& file);
std::string to_text(const Machine& machine);

}  // namespace eddyline
