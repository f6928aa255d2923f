#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "core/host_limits.hpp"
#include "core/log.hpp"
#include "core/stopwatch.hpp"
#include "drivers/estimate/laplacians.hpp"
#include "drivers/estimate/machine.hpp"
#include "drivers/simulation/time_loop.hpp"
#include "kernels/halo/halo_kernels.hpp"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/sell_matrix.hpp"

namespace eddyline {
namespace {

constexpr Index few_rows = 32;

/// What a machine file takes of several timings: a run gets neither the best of them, nor the one that was disturbed.
double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Launches each family's plainest kernel on parts of P(n), whose vectors together are far larger than any cache.
class KernelTimer {
 public:
  explicit KernelTimer(Device& device)
      : device_(device),
        A_(make_matrix(device)),
        x_(device, A_.rows(), pairs),
        y_(device, A_.rows(), pairs),
        pinned_(device, A_.rows(), Memory::shared) {
    std::vector<Index> all(A_.rows());
    std::iota(all.begin(), all.end(), 0);
    entries_ = {device, all};
  }

  /// Fills in the costs of a launch, the families' throughput and the host copy, as one rank alone has them.
  void measure(Machine& machine) {
    const auto axpy = [&](View<Real> x, View<Real> y) { return Axpy<Real>{{0.5, x}, {0.5, y}, y}; };
    const auto dot = [&](View<Real> x, View<Real> y) { return Dot<Real>{x, y}; };
    const auto spmv = [&](View<Real> x, View<Real> y) { return Multiply<Real>{.A = A_.view(), .x = x, .y = y}; };
    const auto pack = [&](View<Real> x, View<Real> y) {
      return PackHalo<Real>{entries_.view(), FieldView<Real>{x.data}, y, Memory::device};
    };
    const auto pack_for_host = [&](View<Real> x, View<Real> /*y*/) {
      return PackHalo<Real>{entries_.view(), FieldView<Real>{x.data}, pinned_.view(), pinned_.memory()};
    };

    constexpr int calls = 200;
    const View<Real> x = x_.view().component(0);
    const View<Real> y = y_.view().component(0);
    const auto tiny_launch = [&] { launch(device_, {0, few_rows}, axpy(x, y)); };
    machine.launch_seconds = seconds_per_call(calls, tiny_launch);
    const auto replay = device_.record([&] {
      for (int i = 0; i < calls; ++i) tiny_launch();
    });
    machine.replay_seconds = seconds_per_call(1, replay) / calls;
    const double awaited = seconds_per_call(calls, [&] { reduce(device_, {0, few_rows}, dot(x, y)); });
    machine.wait_seconds = std::max(0.0, awaited - machine.launch_seconds);

    machine.throughput = {{Family::spmv, throughput(spmv, machine.launch_seconds)},
                          {Family::axpy, throughput(axpy, machine.launch_seconds)},
                          {Family::dot, throughput(dot, machine.launch_seconds)},
                          {Family::halo, throughput(pack, machine.launch_seconds)}};
    machine.host_copy.latency = seconds_per_call(calls, [&] {
      launch(device_, {0, few_rows}, pack_for_host(x, y));
      device_.wait(Stream::main);
    });
    constexpr Index halo_rows = 1 << 18;
    machine.host_copy.bandwidth = halo_rows * sizeof(Real) / seconds_per_launch(halo_rows, pack_for_host);
  }

 private:
  static constexpr int pairs = 4;

  static SellMatrix<Real> make_matrix(Device& device) {
    const CsrMatrix A = cube_laplacian(device.kind() == DeviceKind::gpu ? 256 : 128, Communicator::serial()).matrix;
    return {device, A, Distribution(Communicator::serial(), A.rows())};
  }

  double seconds_per_call(int calls, const std::function<void()>& call) {
    std::vector<double> rounds(5);
    for (double& seconds : rounds) {
      const Stopwatch watch;
      for (int i = 0; i < calls; ++i) call();
      device_.wait(Stream::main);
      seconds = watch.seconds() / calls;
    }
    return median(rounds);
  }

  /// Each launch takes the rows after those of the last.
  template <class MakeKernel>
  double seconds_per_launch(Index rows, const MakeKernel& kernel_on) {
    return seconds_per_call(std::clamp(A_.rows() / rows * pairs, pairs, 256), [&] {
      next_row_ = round_up(next_row_, rows);
      if (next_row_ + rows > A_.rows()) {
        next_row_ = 0;
        pair_ = (pair_ + 1) % pairs;
      }
      const Index first = std::exchange(next_row_, next_row_ + rows);
      launch(device_, {first, next_row_}, kernel_on(x_.view().component(pair_), y_.view().component(pair_)));
    });
  }

  template <class MakeKernel>
  Curve throughput(const MakeKernel& kernel_on, double launch_seconds) {
    const double bytes_per_row = kernel_on(x_.view().component(0), y_.view().component(0)).cost_per_row().bytes;
    Curve curve;
    for (Index rows = A_.rows(); rows >= 1024; rows /= 4) {
      const double seconds = seconds_per_launch(rows, kernel_on);
      // A launch that hides its work entirely would give no figure.
      const double work = std::max(seconds - launch_seconds, 0.05 * seconds);
      curve.points.emplace_back(rows * bytes_per_row, rows * bytes_per_row / work);
    }
    std::ranges::reverse(curve.points);
    return curve;
  }

  Device& device_;
  SellMatrix<Real> A_;
  Field<Real> x_;
  Field<Real> y_;
  Array<Real> pinned_;
  Array<Index> entries_;
  Index next_row_ = 0;
  int pair_ = 0;
};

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
      : device_(device), simulation_(std::move(definition), device, Communicator::serial()), loop_(simulation_) {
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
    KernelTimer(device).measure(machine);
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
