#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/parallel/collective.hpp"
#include "core/parallel/threads.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/timed_work.hpp"
#include "drivers/estimate/estimate.hpp"
#include "drivers/estimate/measure_machine.hpp"
#include "kernels/halo/connection.hpp"
#include "kernels/vectors/bandwidth.hpp"

namespace eddyline {
namespace {

/// What some ranks make of the counted steps.
struct RankTrial {
  int ranks = 1;
  double seconds_per_step = 0;
  double iterations_per_step = 0;
  double kinetic_energy = 0;
  double bandwidth = 0;
};

RankTrial take_counted_steps(Case definition, const StepCounts& counts, Device& device,
                             const Communicator& communicator) {
  const log::Quiet quiet;
  definition.time.max_steps = counts.last_step;
  Simulation simulation(std::move(definition), device, communicator);
  TimeLoop loop(simulation);
  loop.start();
  while (loop.clock().step + 1 < counts.first_step) loop.advance();
  loop.reset_timing();
  const long iterations_before = loop.pressure_work().iterations;
  const double seconds = seconds_of(device, communicator, [&] {
    while (!loop.is_done()) loop.advance();
  });
  const double steps = loop.timing().steps;
  return {.ranks = communicator.size(),
          .seconds_per_step = seconds / steps,
          .iterations_per_step = (loop.pressure_work().iterations - iterations_before) / steps,
          .kinetic_energy = loop.report().kinetic_energy};
}

/// Each job has the first of the ranks. The root's trials are the whole ones.
std::vector<RankTrial> take_trials(const Case& definition, const StepCounts& counts, const std::vector<JobShape>& jobs,
                                   Device& device, const Communicator& communicator) {
  std::vector<RankTrial> trials;
  remove_link(device);
  for (const JobShape& job : jobs) {
    const int ranks = job.ranks;
    log::info("Stepping on {} of {} ranks", ranks, communicator.size());
    const bool takes_part = communicator.rank() < ranks;
    const Communicator group = communicator.split(takes_part ? 0 : 1).with(communicator.halo_mode());
    if (takes_part) {
      connect_devices(device, group);
      trials.push_back(take_counted_steps(definition, counts, device, group));
      trials.back().bandwidth = measure_bandwidth(device, group);
      remove_link(device);
    }
    communicator.barrier_at_rest();
    group.release();
  }
  return trials;
}

/// The ranks change only the pressure's error, which at usual tolerances is far smaller than this.
void require_one_flow(const std::vector<RankTrial>& trials) {
  const double expected = trials.front().kinetic_energy;
  for (const RankTrial& trial : trials) {
    if (std::abs(trial.kinetic_energy - expected) <= 1e-3 * expected + 1e-12) continue;
    throw ComputationError(
        fmt::format("the kinetic energy is {} on {} ranks, and {} on one", trial.kinetic_energy, trial.ranks, expected),
        "a loose pressure.tolerance lets the ranks differ so much: tighten it");
  }
}

Machine read_machine_of(const Device& device, const std::string& file) {
  Machine machine = read_machine(file);
  if ((machine.device == DeviceKind::gpu) == (device.kind() == DeviceKind::gpu)) return machine;
  throw InputError({file},
                   fmt::format("it describes a {}, and the steps are timed on a {}", to_string(machine.device),
                               to_string(device.kind())),
                   "change --device, or leave out --machine");
}

void add_trial(const RankTrial& trial, const RankTrial& alone, double estimated, BenchReport& report) {
  const double speed_up = alone.seconds_per_step / trial.seconds_per_step;
  report.text +=
      fmt::format("{:5} {:12.2f} {:12.2f} {:+6.0f}% {:9.2f} {:12.2f} {:11.2f}\n", trial.ranks, 1e3 * estimated,
                  1e3 * trial.seconds_per_step, 100 * (estimated / trial.seconds_per_step - 1), speed_up,
                  trial.bandwidth / alone.bandwidth, trial.iterations_per_step);
  report.json["trials"].push_back({{"ranks", trial.ranks},
                                   {"seconds_estimated", estimated},
                                   {"seconds_per_step", trial.seconds_per_step},
                                   {"speed_up", speed_up},
                                   {"copy_bandwidth", trial.bandwidth},
                                   {"iterations_per_step", trial.iterations_per_step},
                                   {"kinetic_energy", trial.kinetic_energy}});
}

}  // namespace

BenchReport bench_scaling(const BenchOptions& options, Device& device, const Communicator& communicator) {
  const Case definition = bench_case(options);
  Machine machine =
      options.machine ? read_machine_of(device, *options.machine) : describe_machine(device, communicator);
  std::vector<JobShape> jobs;
  for (int ranks = 0; ranks < communicator.size();) {
    ranks = std::clamp(2 * ranks, 1, communicator.size());
    jobs.push_back({ranks, thread_count()});
  }
  StepCounts counts = count_for(definition, {.may_be_refined = false}, jobs, machine, device, communicator);
  for (long* step : {&counts.first_step, &counts.last_step}) *step = static_cast<long>(communicator.max(*step));
  if (!options.machine) machine = measure_machine_for(mesh_kind(definition.mesh.is_blocks), device, communicator);
  const std::vector<RankTrial> trials = take_trials(definition, counts, jobs, device, communicator);
  on_root(communicator, [&] { require_one_flow(trials); });
  if (!communicator.is_root()) return {};

  BenchReport report{
      .text = fmt::format(
          "{}: {:.0f} cells, steps {} to {}, estimated for {}\n\n{:5} {:>12} {:>12} {:>7} {:>9} {:>12} {:>11}\n",
          options.case_file, counts.cells, counts.first_step, counts.last_step, machine.name, "ranks", "estimated/ms",
          "measured/ms", "error", "speed-up", "copy's gain", "iterations"),
      .json = {{"case", options.case_file},
               {"cells", static_cast<GlobalIndex>(counts.cells)},
               {"first_step", counts.first_step},
               {"last_step", counts.last_step},
               {"threads", thread_count()},
               {"machine", machine.name}}};
  counts = with_own_speeds(counts, machine);
  for (const RankTrial& trial : trials) {
    const StepTime step = predict(counts, machine, {trial.ranks, thread_count()}).step;
    add_trial(trial, trials.front(), communicator.halo_mode().overlaps ? step.total() : step.without_overlap(), report);
  }
  return report;
}

}  // namespace eddyline
