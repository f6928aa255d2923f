#include "drivers/estimate/step_counts.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "core/stopwatch.hpp"
#include "core/wall_phases.hpp"
#include "drivers/estimate/course.hpp"
#include "drivers/estimate/kernel_timer.hpp"
#include "drivers/estimate/measure_machine.hpp"
#include "drivers/grids/forest_grid.hpp"
#include "kernels/halo/collectives.hpp"

namespace eddyline {
namespace {

/// The first solves lack earlier solutions to start from, and take more iterations than the rest of a run.
constexpr int skipped_steps = 12;
constexpr int counted_steps = 12;
/// An abrupt start holds the steps back, and the scheme may change while they grow.
constexpr int most_skipped_steps = 60;

double peak_host_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * usage.ru_maxrss;
}

LevelWork::Kind kind_of(std::string_view scope) {
  using enum LevelWork::Kind;
  if (scope == "amg_update") return flow;
  return scope.starts_with("amg")     ? algebraic
         : scope.starts_with("block") ? geometric
         : scope == "solver"          ? krylov
                                      : flow;
}

bool is_collective(const KernelCount& count) {
  return count.name.ends_with(all_reduce_counter) || count.name.ends_with(all_to_all_counter);
}

void count_collectives(const Profile& profile, double steps, StepCounts& counts) {
  double bytes = 0;
  for (const KernelCount& count : profile.kernels()) {
    const ExchangeCount& exchanges = count.exchanges;
    if (count.name.ends_with(all_reduce_counter)) counts.device_sums += exchanges.calls / steps;
    if (!count.name.ends_with(all_to_all_counter) || exchanges.calls == 0) continue;
    counts.all_to_alls += exchanges.calls / steps;
    bytes += exchanges.entries * exchanges.entry_bytes / exchanges.calls / steps;
  }
  if (bytes > 0) counts.all_to_all_bytes = bytes / counts.all_to_alls;
}

std::vector<LevelWork> levels_of(const Profile& profile, double steps) {
  std::vector<LevelWork> levels;
  for (const KernelCount& count : profile.kernels()) {
    if (is_collective(count) || (count.calls == 0 && count.exchanges.calls == 0)) continue;
    const std::size_t dot = count.name.find('.');
    const std::string scope = dot == std::string::npos ? "flow" : count.name.substr(0, dot);
    const auto found = std::ranges::find(levels, scope, &LevelWork::name);
    LevelWork& level = found != levels.end() ? *found : levels.emplace_back(LevelWork{scope, kind_of(scope)});
    const double exchanges = std::max(count.exchanges.calls, 1L);
    level.kernels.push_back({.name = count.name,
                             .family = count.family,
                             .calls = count.calls / steps,
                             .replayed = count.replayed / steps,
                             .awaited = count.awaited / steps,
                             .bytes = count.cost.bytes / std::max(count.calls, 1L),
                             .flops_per_byte = count.cost.flops / std::max(count.cost.bytes, 1.0),
                             .exchanges = count.exchanges.calls / steps,
                             .halo_entries = count.exchanges.entries / exchanges,
                             .halo_entry_bytes = count.exchanges.entry_bytes / exchanges});
    level.rows = std::max(level.rows, level.kernels.back().halo_entries);
  }
  std::ranges::sort(levels, {}, [](const LevelWork& level) { return std::tuple(level.kind, -level.rows); });
  return levels;
}

/// Of the mean viscosity.
Real molecular_share(Simulation& simulation) {
  const FlowSettings& settings = simulation.problem().settings;
  if (!settings.subgrid.has_model() || settings.phases) return 1;
  const std::vector<Real> eddy = simulation.flow().fields()["eddy_viscosity"].values;
  const Real mean = std::reduce(eddy.begin(), eddy.end()) / static_cast<Real>(eddy.size());
  return mean > 0 ? settings.viscosity / (settings.viscosity + mean) : 1;
}

std::shared_ptr<const Ragged<Index>> leaf_neighbours_of(const Grid& grid) {
  const auto* blocks = dynamic_cast<const ForestGrid*>(&grid);
  if (blocks == nullptr) return {};
  const Forest& forest = blocks->blocks().forest;
  auto neighbours = std::make_shared<Ragged<Index>>();
  std::vector<Index> of_leaf;
  for (Index leaf = 0; leaf < std::ssize(forest.leaves()); ++leaf) {
    of_leaf.clear();
    for (int side = 0; side < 2 * forest.dimension(); ++side) {
      std::ranges::copy_if(forest.leaves_across(leaf, side).cells, std::back_inserter(of_leaf),
                           [](Index other) { return other != no_index; });
    }
    neighbours->append(of_leaf);
  }
  return neighbours;
}

/// Of a launch that gives each thread next to nothing to do.
double time_waking() {
  std::vector<double> times(101);
  for (double& seconds : times) {
    const Stopwatch watch;
    for_each_span({0, thread_count()}, 1, Load::even, [](Range /*span*/) {});
    seconds = watch.seconds();
  }
  return median(times);
}

class StepCounter {
 public:
  StepCounter(Simulation& simulation, TimeLoop& loop, std::vector<int> other_threads, StepCounts& counts)
      : simulation_(simulation),
        device_(simulation.device()),
        loop_(loop),
        other_threads_(std::move(other_threads)),
        counts_(counts) {
    std::erase_if(other_threads_,
                  [&](int threads) { return threads == thread_count() || device_.kind() == DeviceKind::gpu; });
  }

  /// If the run ends within its start-up, those steps are the counted ones.
  Outset count() {
    counts_.threads = device_.kind() == DeviceKind::gpu ? 1 : thread_count();
    const Round first = start_up();
    const bool is_over = loop_.is_done();
    if (!is_over) timings_.erase(counts_.threads);
    const Round counted = is_over ? first : take_round([&] { return loop_.timing().steps < counted_steps; });
    counts_.last_step = loop_.clock().step;
    counts_.first_step = counts_.last_step - static_cast<long>(counted.steps) + 1;
    counts_.levels = levels_of(device_.profile(), counted.steps);
    count_collectives(device_.profile(), counted.steps, counts_);
    counts_.all_reduces = counted.sums / counted.steps;
    counts_.pressure_iterations = counted.iterations / counted.steps;
    if (counted.iterations <= counted.solves) counts_.has_multigrid = true;  // A direct solver needs none.

    const double bytes_per_step = counted.bytes / counted.steps;
    if (counts_.first_step > 1) counts_.first_work = (first.bytes + counted.bytes) / counts_.last_step / bytes_per_step;
    const double pace = timings_.at(counts_.threads).whole.pace();
    counts_.seconds = bytes_per_step * (device_.kind() == DeviceKind::gpu ? pace_of_a_run().value_or(pace) : pace);
    // A GPU loads each kernel at its first launch.
    if (device_.kind() == DeviceKind::gpu) counts_.job.constant += std::max(0.0, first.seconds - first.bytes * pace);

    const Real step = loop_.is_done() ? loop_.clock().dt : loop_.next_step().nominal_dt;
    counts_.stable_step = simulation_.flow().stable_step();
    return {loop_.clock(), step, step > 1.05 * counts_.stable_step, bytes_per_step};
  }

  /// Cores slow each other by as much as their kernels ask of the memory, so only the case itself can tell.
  void complete_times() {
    constexpr double enough_seconds = 0.5;
    for (const int threads : other_threads_) {
      const Timing& timing = timings_[threads];
      while (!loop_.is_done() && timing.steps < counted_steps && timing.whole.seconds < enough_seconds)
        advance_on(threads);
    }
    for (const auto& [threads, timing] : timings_) {
      for (LevelWork& level : counts_.levels) {
        for (KernelWork& kernel : level.kernels) {
          const auto found = timing.of_kernel.find(kernel.name);
          if (found != timing.of_kernel.end() && found->second.bytes > 0)
            kernel.seconds[threads] = found->second.pace() * kernel.bytes;
        }
      }
      if (threads == 1) continue;
      const ThreadCount sharing(threads);
      counts_.waking_seconds[threads] = time_waking();
    }
  }

 private:
  struct Round {
    double steps = 0;
    double seconds = 0;
    double bytes = 0;
    double sums = 0;
    double solves = 0;
    double iterations = 0;
  };

  struct Tally {
    double seconds = 0;
    double bytes = 0;

    double pace() const { return seconds / bytes; }
  };
  struct Timing {
    int steps = 0;
    Tally whole;
    std::map<std::string, Tally> of_kernel;
  };

  /// Takes a step with every kernel timed. A GPU counts the exchanges of a recording only then.
  void advance_on(int threads) {
    Timing& timing = timings_[threads];
    const auto book = [&](double sign) {
      timing.whole.seconds += sign * loop_.timing().seconds;
      timing.whole.bytes += sign * launched_bytes(device_);
      for (const KernelCount& count : device_.profile().kernels()) {
        timing.of_kernel[count.name].seconds += sign * count.timed_seconds;
        timing.of_kernel[count.name].bytes += sign * count.timed_bytes;
      }
    };
    const ThreadCount sharing(device_.kind() == DeviceKind::gpu ? thread_count() : threads);
    book(-1);
    device_.set_timing(true);
    loop_.advance();
    device_.set_timing(false);
    book(1);
    ++timing.steps;
  }

  /// After the first two steps, which take fresh memory, each of the other numbers of threads gets two.
  Round start_up() {
    Real last_dt = 0;
    const Round round = take_round(
        [&] {
          const Real dt = loop_.clock().dt;
          const bool grows = dt > 1.1 * std::exchange(last_dt, dt);
          return loop_.timing().steps < (grows ? most_skipped_steps : skipped_steps);
        },
        other_threads_);
    if (round.steps > 0) return round;
    throw InputError({simulation_.definition().file.string()}, "the case takes no step", "raise time.end");
  }

  Round take_round(const std::function<bool()>& goes_on, const std::vector<int>& other_threads = {}) {
    loop_.reset_timing();
    const PressureWork before = loop_.pressure_work();
    const long sums_before = Communicator::all_reduces();
    while (!loop_.is_done() && goes_on()) {
      const long turn = loop_.timing().steps / 2 - 1;
      advance_on(turn >= 0 && turn < std::ssize(other_threads) ? other_threads[turn] : counts_.threads);
    }
    return {.steps = static_cast<double>(loop_.timing().steps),
            .seconds = loop_.timing().seconds,
            .bytes = launched_bytes(device_),
            .sums = static_cast<double>(Communicator::all_reduces() - sums_before),
            .solves = static_cast<double>(loop_.pressure_work().solves - before.solves),
            .iterations = static_cast<double>(loop_.pressure_work().iterations - before.iterations)};
  }

  /// The seconds for each byte, in steps that are mostly not timed and replay their graphs.
  std::optional<double> pace_of_a_run() {
    constexpr int steps = 16;
    const double seconds_before = loop_.timing().seconds;
    const double bytes_before = launched_bytes(device_);
    for (int step = 0; step < steps; ++step) {
      if (loop_.is_done()) return {};
      loop_.advance();
    }
    return (loop_.timing().seconds - seconds_before) / (launched_bytes(device_) - bytes_before);
  }

  Simulation& simulation_;
  Device& device_;
  TimeLoop& loop_;
  std::vector<int> other_threads_;
  std::map<int, Timing> timings_;  ///< By the threads.
  StepCounts& counts_;
};

StepCounts counts_from_settings(const Case& definition, const Device& device) {
  const PreconditionerType preconditioner = definition.flow.pressure.solver.preconditioner;
  StepCounts counts{
      .has_multigrid = preconditioner != PreconditionerType::none && preconditioner != PreconditionerType::jacobi,
      .processor = processor_of(device),
      .is_adaptive = definition.adapt.has_value(),
      .is_blocks = definition.mesh.is_blocks,
      .time = definition.time,
      .job = {.output = definition.output}};
  if (const std::optional<Box>& box = definition.mesh.box) {
    for (int axis = 0; axis < box->dimension; ++axis) counts.proportions[axis] = box->cells[axis];
    counts.periodic = box->periodic;
  }
  return counts;
}

/// Diffusion does not limit an implicit step.
void find_step_limits(Simulation& simulation, const Outset& outset, StepCounts& counts) {
  const LimitingCell limit = simulation.flow().limiting_cell();
  counts.stable_step = outset.is_implicit && !counts.time.step ? outset.step : limit.dt;
  counts.viscous_share = outset.is_implicit ? 0 : (1 - limit.convection_share) * molecular_share(simulation);
  counts.capillary_rate = limit.capillary_rate;
}

}  // namespace

StepCounts count_step(const Case& definition, Device& device, const CountPlan& plan) {
  const double bytes_before = peak_host_bytes();
  StepCounts counts = counts_from_settings(definition, device);
  Case unlimited = definition;
  unlimited.time.max_steps.reset();
  std::optional<Simulation> simulation;
  std::optional<TimeLoop> loop;
  const PhaseClock phases;
  counts.job.set_up = time_host_work(
      [&] { loop.emplace(simulation.emplace(std::move(unlimited), device, Communicator::serial())).start(); });
  const double reading = std::min(counts.job.set_up.serial, phases.seconds()[static_cast<int>(WallPhase::reading)]);
  counts.job.set_up.serial -= reading;
  counts.job.set_up.fixed += reading;

  StepCounter counter(*simulation, *loop, plan.other_threads, counts);
  const Outset outset = counter.count();
  counts.cells = static_cast<double>(simulation->grid().cell_count());
  counts.dimension = simulation->grid().dimension();
  counts.leaf_neighbours = leaf_neighbours_of(simulation->grid());
  counts.device_bytes = static_cast<double>(device.peak_bytes());
  assume_steady_course(outset, counts);
  if (plan.may_be_refined) find_step_limits(*simulation, outset, counts);
  counter.complete_times();
  if (plan.is_whole_job) time_results(*simulation, *loop, counts.job);
  counts.host_bytes = peak_host_bytes() - bytes_before + (device.kind() == DeviceKind::gpu ? counts.device_bytes : 0);
  if (!plan.is_whole_job) return counts;

  std::optional<Case> coarse = coarse_case(definition, counts, device.kind());
  if (!coarse) follow_course(*simulation, *loop, outset, counts);
  loop.reset();
  counts.job.ending = counts.job.ending + time_host_work([&] { simulation.reset(); });
  time_last_copy(device, counts.job);
  if (coarse) follow_coarse_course(std::move(*coarse), device, outset, counts);
  return counts;
}

}  // namespace eddyline
