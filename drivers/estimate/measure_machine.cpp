#include "drivers/estimate/measure_machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "core/host_memory.hpp"
#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "drivers/estimate/measure_kernels.hpp"
#include "drivers/simulation/time_loop.hpp"

namespace eddyline {
namespace {

/// Shared memory, and a 100 Gbit/s network with remote memory access.
constexpr Route assumed_node{.latency = 0.5e-6, .bandwidth = 8e9, .is_assumed = true};
constexpr Route assumed_network{.latency = 2e-6, .bandwidth = 12e9, .is_assumed = true};

/// A Taylor-Green vortex that is too large for the caches, and yet set up in seconds.
Case calibration_case(std::string_view kind, DeviceKind device) {
  const bool is_blocks = kind == mesh_kind(true);
  const int n = device == DeviceKind::gpu ? (is_blocks ? 192 : 120) : (is_blocks ? 72 : 56);
  constexpr std::string_view toml = R"toml(
    mesh = {{kind = "{0}", lower = [0, 0, 0], upper = [1, 1, 1], cells = [{1}, {1}, {1}], periodic = ["x", "y", "z"]}}
    fluid.viscosity = 1e-4
    turbulence.model = "wale"
    initial.velocity = ["sin(2*pi*x)*cos(2*pi*y)*cos(2*pi*z)", "-cos(2*pi*x)*sin(2*pi*y)*cos(2*pi*z)", 0]
    time.end = 1e6)toml";
  return parse_case(fmt::format(toml, is_blocks ? "blocks" : "box", n), "calibration");
}

/// A sound wave, whose kernel takes all the arithmetic that it can get.
Case compressible_case(DeviceKind device) {
  constexpr std::string_view toml = R"toml(
    mesh = {{kind = "blocks", lower = [0, 0, 0], upper = [1, 1, 1], cells = [{0}, {0}, {0}], periodic = ["x", "y", "z"]}}
    compressible = {{}}
    initial = {{density = 1, pressure = "2 + x*(1 - x)"}}
    time.end = 1e6)toml";
  return parse_case(fmt::format(toml, device == DeviceKind::gpu ? 128 : 48), "calibration");
}

/// Every rank steps through a problem of its own, so that no exchange is part of the times.
class StepTimer {
 public:
  StepTimer(Case definition, Device& device)
      : device_(device),
        simulation_(set_up_problem(std::move(definition), Communicator::serial(), &device), device,
                    Communicator::serial()),
        loop_(simulation_) {
    loop_.start();
    for (int step = 0; step < 4; ++step) loop_.advance();
  }

  /// Steps for a while if `is_active`, and else leaves the core idle. Returns the seconds for each byte of the kernels.
  double take_turn(bool is_active, const Communicator& communicator) {
    constexpr double seconds = 0.6;
    communicator.barrier();
    std::vector<double> paces;
    for (const Stopwatch watch; is_active && watch.seconds() < seconds;) {
      double bytes = 0;
      for (const KernelCount& count : timed_step()) bytes += count.cost.bytes;
      paces.push_back(loop_.timing().seconds / bytes);
    }
    communicator.barrier_at_rest();
    return is_active ? median(paces) : 0;
  }

  /// The time of a short kernel says more of its launch than of itself, and is left out.
  std::map<std::string, double> efficiencies(const Machine& machine) {
    std::map<std::string, std::vector<double>> samples;
    for (int step = 0; step < 7; ++step) {
      for (const KernelCount& count : timed_step()) {
        if (count.calls == 0) continue;
        const double bytes = count.cost.bytes / count.calls;
        const double work = count.seconds() / count.calls - machine.launch_seconds;
        if (work <= 4 * machine.launch_seconds) continue;
        samples[count.name].push_back(bytes / work / machine.throughput.at(count.family).at(bytes));
      }
    }
    std::map<std::string, double> medians;
    for (const auto& [name, values] : samples) medians[name] = median(values);
    return medians;
  }

  double flop_rate() {
    std::vector<double> rates(5);
    for (double& rate : rates) {
      const KernelCount& busiest =
          *std::ranges::max_element(timed_step(), {}, [](const KernelCount& count) { return count.cost.flops; });
      rate = busiest.cost.flops / busiest.seconds();
    }
    return median(rates);
  }

 private:
  const std::deque<KernelCount>& timed_step() {
    loop_.reset_timing();
    loop_.advance();
    return device_.profile().kernels();
  }

  Device& device_;
  Simulation simulation_;
  TimeLoop loop_;
};

StepSpeeds measure_steps(std::string_view kind, const Machine& machine, int node_ranks, Device& device,
                         const Communicator& communicator) {
  log::info("Timing steps ({})", kind);
  StepTimer timer(calibration_case(kind, device.kind()), device);
  StepSpeeds speeds;
  communicator.barrier();
  if (communicator.is_root()) speeds.efficiency = timer.efficiencies(machine);
  communicator.barrier_at_rest();
  if (node_ranks == 1) return speeds;

  // The slowest of many ranks feels every passing disturbance of the node, so no single turn decides.
  std::map<int, std::vector<double>> slowdowns;
  for (int round = 0; round < 3; ++round) {
    const double alone = communicator.max(timer.take_turn(communicator.is_root(), communicator));
    for (int active = 1; active < node_ranks;) {
      active = std::min(2 * active, node_ranks);
      const double slowest = communicator.max(timer.take_turn(communicator.node_rank() < active, communicator));
      slowdowns[active].push_back(slowest / alone);
    }
  }
  for (const auto& [active, values] : slowdowns) speeds.slowdown.points.emplace_back(active, median(values));
  return speeds;
}

/// The root and `partner` send each other a message at the same time, as in a halo exchange.
Route measure_route(int partner, const Communicator& communicator) {
  const auto seconds_for = [&](std::size_t bytes, int repeats) {
    const int other = communicator.is_root() ? partner : 0;
    const bool takes_part = communicator.is_root() || communicator.rank() == partner;
    std::vector<std::byte> outgoing(bytes);
    std::vector<std::byte> incoming(bytes);
    Messages messages(communicator);
    std::vector<double> times(repeats);
    for (int i = 0; takes_part && i < repeats; ++i) {
      const Stopwatch watch;
      std::ranges::fill(outgoing, static_cast<std::byte>(i));  // A halo is fresh from the sender's cache.
      const double filled = watch.seconds();
      messages.receive(other, incoming);
      messages.send(other, outgoing);
      messages.wait_for_all();
      times[i] = watch.seconds() - filled;
    }
    return communicator.max(median(times));
  };
  constexpr std::size_t long_message = 1 << 20;
  return {.latency = seconds_for(8, 200), .bandwidth = long_message / seconds_for(long_message, 20)};
}

}  // namespace

Machine measure_machine(const std::vector<std::string_view>& kinds, Device& device, const Communicator& communicator) {
  const bool is_gpu = device.kind() == DeviceKind::gpu;
  const int node_ranks = communicator.ranks_per_node();
  const int devices = is_gpu ? gpu_count() : static_cast<int>(std::thread::hardware_concurrency());
  Machine machine{
      .name = device.description(),
      .device = is_gpu ? DeviceKind::gpu : DeviceKind::cpu,
      .ranks_per_node = node_ranks > 1 ? node_ranks : std::max(devices, 1),
      .memory = is_gpu ? static_cast<double>(device.free_bytes() + device.bytes_in_use()) : host_memory().total};
  log::info("Timing kernels");
  if (communicator.is_root()) {
    measure_kernels(device, machine);
    machine.flop_rate = StepTimer(compressible_case(device.kind()), device).flop_rate();
  }
  communicator.barrier_at_rest();
  for (const std::string_view kind : kinds) {
    machine.steps[std::string(kind)] = measure_steps(kind, machine, node_ranks, device, communicator);
  }

  // Whichever way ranks are dealt out to nodes, the root's node has the first rank of each node rank.
  const std::vector<int> node_rank_of = communicator.all_gather(communicator.node_rank());
  const auto route_to = [&](int node_rank, const Route& otherwise) {
    const auto found = std::find(node_rank_of.begin() + 1, node_rank_of.end(), node_rank);
    if (found == node_rank_of.end()) return otherwise;
    return measure_route(static_cast<int>(found - node_rank_of.begin()), communicator);
  };
  machine.node = route_to(1, assumed_node);
  machine.network = route_to(0, assumed_network);
  return machine;
}

}  // namespace eddyline
