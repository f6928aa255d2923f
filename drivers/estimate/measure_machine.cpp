#include "drivers/estimate/measure_machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/device/stream_link.hpp"
#include "core/host_limits.hpp"
#include "core/log.hpp"
#include "core/memory/array.hpp"
#include "core/parallel/collective.hpp"
#include "core/stopwatch.hpp"
#include "drivers/estimate/kernel_timer.hpp"
#include "drivers/simulation/time_loop.hpp"

namespace eddyline {
namespace {

/// Shared memory, NCCL over PCI Express, and a 100 Gbit/s network with remote memory access.
constexpr Route assumed_node{.latency = 0.5e-6, .bandwidth = 8e9, .is_assumed = true};
constexpr Route assumed_nccl_node{.latency = 10e-6, .bandwidth = 20e9, .is_assumed = true};
constexpr Route assumed_network{.latency = 2e-6, .bandwidth = 12e9, .is_assumed = true};
constexpr Route assumed_nccl_network{.latency = 20e-6, .bandwidth = 12e9, .is_assumed = true};
/// Of `mpirun`, and with NCCL's set-up.
constexpr double assumed_start = 0.5;
constexpr double assumed_nccl_start = 2.5;

/// A Taylor-Green vortex on n^3 cells.
Case vortex_case(std::string_view kind, int n) {
  constexpr std::string_view toml = R"toml(
    mesh = {{kind = "{0}", lower = [0, 0, 0], upper = [1, 1, 1], cells = [{1}, {1}, {1}], periodic = ["x", "y", "z"]}}
    fluid.viscosity = 1e-4
    turbulence.model = "wale"
    initial.velocity = ["sin(2*pi*x)*cos(2*pi*y)*cos(2*pi*z)", "-cos(2*pi*x)*sin(2*pi*y)*cos(2*pi*z)", 0]
    time.end = 1e6)toml";
  return parse_case(fmt::format(toml, kind == mesh_kind(true) ? "blocks" : "box", n), "calibration");
}

/// One that is too large for the caches of that many threads, and yet set up in seconds.
Case calibration_case(std::string_view kind, DeviceKind device, int threads) {
  const bool is_blocks = kind == mesh_kind(true);
  if (device == DeviceKind::gpu) return vortex_case(kind, is_blocks ? 192 : 120);
  const double leaves = (is_blocks ? 9 : 7) * std::cbrt(std::max(1.0, threads / 4.0));
  return vortex_case(kind, 8 * static_cast<int>(leaves));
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

/// Every rank steps through a problem of its own.
class StepTimer {
 public:
  StepTimer(Case definition, Device& device, HaloMode mode = {})
      : device_(device),
        simulation_(std::move(definition), device, Communicator::serial().with(mode)),
        loop_(simulation_) {
    loop_.start();
    for (int step = 0; step < 4; ++step) loop_.advance();
  }

  /// Of one step, and for each byte of its kernels but those that copy ghosts.
  struct Pace {
    double seconds = 0;
    double sent_bytes = 0;
  };
  Pace step() {
    double bytes = 0;
    double sent = 0;
    for (const KernelCount& count : timed_step()) {
      if (count.family != Family::halo) bytes += count.cost.bytes;
      sent += count.exchanges.sent_bytes;
    }
    return {loop_.timing().seconds / bytes, sent / bytes};
  }

  /// Steps for a while, and returns the usual `Pace::seconds`.
  double take_turn() {
    constexpr double seconds = 0.4;
    std::vector<double> paces;
    for (const Stopwatch watch; watch.seconds() < seconds;) paces.push_back(step().seconds);
    return median(paces);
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

/// `pace_on(n)` is that of one core while n are at work. The slowest of many feels every passing disturbance of the
/// node, so no single turn decides.
Curve slowdown_up_to(int cores, const std::function<double(int)>& pace_on) {
  std::map<int, std::vector<double>> slowdowns;
  for (int round = 0; round < 3 && cores > 1; ++round) {
    const double alone = pace_on(1);
    for (int active = 1; active < cores;) {
      active = std::min(2 * active, cores);
      slowdowns[active].push_back(pace_on(active) / alone);
    }
  }
  Curve curve{{{1, 1}}};
  for (const auto& [active, values] : slowdowns) curve.points.emplace_back(active, median(values));
  return curve;
}

/// The cores are those of the node's ranks, or of the threads of a rank that is alone there.
StepSpeeds measure_steps(std::string_view kind, const Machine& machine, Device& device,
                         const Communicator& communicator) {
  log::info("Timing steps ({})", kind);
  const int node_ranks = communicator.ranks_per_node();
  const int threads = device.kind() == DeviceKind::cpu && node_ranks == 1 ? own_cores() : 1;
  const log::Quiet quiet;
  set_thread_count(node_ranks == 1 ? own_cores() : 1);
  StepTimer timer(calibration_case(kind, device.kind(), threads), device);
  set_thread_count(1);
  StepSpeeds speeds;
  communicator.barrier();
  if (communicator.is_root()) speeds.efficiency = timer.efficiencies(machine);
  communicator.barrier_at_rest();
  speeds.slowdown = slowdown_up_to(std::max(node_ranks, threads), [&](int active) {
    if (threads > 1) {
      const ThreadCount sharing(active);
      return active * timer.take_turn();
    }
    communicator.barrier();
    const double pace = communicator.node_rank() < active ? timer.take_turn() : 0;
    communicator.barrier_at_rest();
    return communicator.max(pace);
  });
  return speeds;
}

/// From what a step takes longer when the rank sends its periodic sides to itself. That covers the packing, the copies
/// of ghosts, and the slower rows beside them.
double measure_halo_bandwidth(std::string_view kind, Device& device) {
  const log::Quiet quiet;
  const int n = kind == mesh_kind(true) ? 48 : 32;
  StepTimer plain(vortex_case(kind, n), device);
  StepTimer looped(vortex_case(kind, n), device, {.loops_back = true});
  std::vector<double> seconds_per_byte(7);
  for (double& seconds : seconds_per_byte) {
    const StepTimer::Pace with_exchanges = looped.step();
    seconds = (with_exchanges.seconds - plain.step().seconds) / with_exchanges.sent_bytes;
  }
  return median(seconds_per_byte) > 0 ? 1 / median(seconds_per_byte) : 0;
}

/// The root and `partner` send each other a message at the same time, as in a halo exchange.
Route measure_route(int partner, Device& device, const Communicator& communicator) {
  StreamLink* const link = link_of(device, communicator);
  const auto seconds_for = [&](Offset bytes, int repeats) {
    const int other = communicator.is_root() ? partner : 0;
    const bool takes_part = communicator.is_root() || communicator.rank() == partner;
    Array<std::byte> buffers(device, 2 * bytes, link != nullptr ? Memory::device : Memory::shared);
    const std::span outgoing(buffers.data(), bytes);
    const std::span incoming(buffers.data() + bytes, bytes);
    Messages messages(communicator);
    std::vector<double> times(repeats);
    for (int i = 0; takes_part && i < repeats; ++i) {
      if (link == nullptr) std::ranges::fill(outgoing, static_cast<std::byte>(i));  // A halo is fresh from a cache.
      const Stopwatch watch;
      if (link == nullptr) {
        messages.receive(other, incoming);
        messages.send(other, outgoing);
        messages.wait_for_all();
      } else {
        link->receive(other, incoming);
        link->send(other, outgoing);
        link->queue(Stream::halo);
        device.wait(Stream::halo);
      }
      times[i] = watch.seconds();
    }
    return communicator.max(median(times));
  };
  constexpr Offset long_message = 1 << 20;
  return {.latency = seconds_for(8, 200), .bandwidth = long_message / seconds_for(long_message, 20)};
}

void measure_routes(Device& device, const Communicator& communicator, Machine& machine) {
  // Whichever way ranks are dealt out to nodes, the root's node has the first rank of each node rank.
  const std::vector<int> node_rank_of = communicator.all_gather(communicator.node_rank());
  const auto route_to = [&](int node_rank, const Route& otherwise) {
    const auto found = std::find(node_rank_of.begin() + 1, node_rank_of.end(), node_rank);
    if (found == node_rank_of.end()) return otherwise;
    return measure_route(static_cast<int>(found - node_rank_of.begin()), device, communicator);
  };
  machine.node = route_to(1, machine.has_nccl ? assumed_nccl_node : assumed_node);
  machine.network = route_to(0, machine.has_nccl ? assumed_nccl_network : assumed_network);
}

bool has_nccl(Device& device, const Communicator& communicator) {
  if (device.kind() != DeviceKind::gpu) return false;
  if (communicator.size() > 1) return link_of(device, communicator) != nullptr;
  try {
    link_steps(device, communicator).load();
  } catch (const ComputationError&) {
    return false;
  }
  return true;
}

Machine measure(const std::vector<std::string_view>& kinds, Detail detail, Device& device,
                const Communicator& communicator) {
  Machine machine = describe_machine(device, communicator);
  machine.has_nccl = has_nccl(device, communicator);
  machine.start_seconds = machine.has_nccl ? assumed_nccl_start : assumed_start;
  const ThreadCount one(1);
  log::info("Timing kernels");
  on_root_alone(communicator, [&] {
    const log::Quiet quiet;
    time_kernels(device, detail, machine);
    machine.origin.throughput = machine.peak_throughput();
    if (detail == Detail::full) machine.flop_rate = StepTimer(compressible_case(device.kind()), device).flop_rate();
  });
  // A case's own threads show how cores slow each other, if the root may use them all.
  const bool lacks_cores = communicator.any(communicator.is_root() && own_cores() < machine.cores);
  for (const std::string_view kind : kinds) {
    StepSpeeds& speeds = machine.steps[std::string(kind)];
    if (detail == Detail::full || (lacks_cores && device.kind() == DeviceKind::cpu))
      speeds = measure_steps(kind, machine, device, communicator);
    if (device.kind() == DeviceKind::cpu)
      on_root_alone(communicator, [&] { speeds.halo_bandwidth = measure_halo_bandwidth(kind, device); });
  }
  measure_routes(device, communicator, machine);
  return machine;
}

}  // namespace

void on_root_alone(const Communicator& communicator, const std::function<void()>& action) {
  std::exception_ptr failure;
  try {
    if (communicator.is_root()) action();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  communicator.barrier_at_rest();
  collective_try(communicator, [&] {
    if (failure) std::rethrow_exception(failure);
  });
}

std::string processor_of(const Device& device) {
  std::string name = device.description();
  if (device.kind() == DeviceKind::gpu) return name.substr(name.find(", ") + 2);
  if (device.kind() != DeviceKind::cpu) return name;
  std::ifstream facts("/proc/cpuinfo");
  for (std::string line; std::getline(facts, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return name;
}

Machine describe_machine(const Device& device, const Communicator& communicator) {
  const bool is_gpu = device.kind() == DeviceKind::gpu;
  const int node_ranks = communicator.ranks_per_node();
  const Communicator node = communicator.node();
  const int cores = std::max(own_cores(), static_cast<int>(node.sum(cores_of_rank(node))));
  node.release();
  return {.name = device.description(),
          .device = is_gpu ? DeviceKind::gpu : DeviceKind::cpu,
          .ranks_per_node = node_ranks > 1 ? node_ranks
                            : is_gpu       ? gpu_count()
                                           : cores,
          .cores = cores,
          .memory = is_gpu ? static_cast<double>(device.free_bytes() + device.bytes_in_use()) : host_memory().total,
          .origin = {processor_of(device)}};
}

Machine measure_machine(Device& device, const Communicator& communicator) {
  return measure({mesh_kind(false), mesh_kind(true)}, Detail::full, device, communicator);
}

Machine measure_machine_for(std::string_view kind, Device& device, const Communicator& communicator) {
  return measure({kind}, Detail::quick, device, communicator);
}

}  // namespace eddyline
