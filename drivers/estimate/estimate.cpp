#include "drivers/estimate/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/parallel/exchange.hpp"
#include "drivers/estimate/measure_machine.hpp"

namespace eddyline {
namespace {

void add_mesh_assumptions(const StepCounts& counted, std::vector<std::string>& lines) {
  lines.push_back(fmt::format("The mesh is that of {:.0f} cells, refined evenly.", counted.cells));
  if (counted.pressure_iterations > 0)
    lines.emplace_back(
        counted.has_multigrid
            ? "Pressure iterations do not grow with the cells, since the solver is a multigrid or direct."
            : "Pressure iterations grow as the cells along an axis, since there is no multigrid.");
  lines.emplace_back(counted.time.step ? "The fixed time step stays as it is, and may then be unstable."
                                       : "The time step shrinks with the cells' size: as its square where molecular "
                                         "viscosity sets it, and as its power 1.5 where surface tension does.");
}

void add_machine_assumptions(const StepCounts& counted, const Machine& machine, JobShape largest,
                             std::vector<std::string>& lines) {
  const int ranks = largest.ranks;
  const auto add_route = [&](const Route& route, std::string_view where) {
    if (!route.is_assumed) return;
    lines.push_back(fmt::format("Messages {} take {:.3g} us and {:.3g} GB/s. That was not measured.", where,
                                1e6 * route.latency, route.bandwidth / 1e9));
  };
  const int sharing = std::min(ranks, machine.ranks_per_node);
  if (sharing > 1) add_route(machine.node, "within a node");
  if (ranks > machine.ranks_per_node) add_route(machine.network, "between nodes");

  if (ranks > 1 && machine.device == DeviceKind::gpu)
    lines.push_back(fmt::format("Halos pass through {}.", machine.has_nccl ? "NCCL" : "the host and MPI"));

  const auto speeds = machine.steps.find(mesh_kind(counted.is_blocks));
  double measured = speeds == machine.steps.end() ? 1 : speeds->second.slowdown.points.back().first;
  if (has_own_speeds(counted, machine)) {
    lines.emplace_back("Kernels are as efficient as they were in the counted steps.");
    measured = std::max<double>(measured, counted.threads);
  } else {
    lines.emplace_back(speeds == machine.steps.end()
                           ? "Every kernel runs at the speed of its family."
                           : "Kernels run at the speeds of the machine file, which is not of this processor.");
  }
  if (const int cores = largest.cores_on(machine); machine.device == DeviceKind::cpu && cores > measured) {
    lines.push_back(
        fmt::format("{0} cores of a node each run as fast as {1} would, although they share its memory. "
                    "Measure that with 'eddyline bench machine' on all of them.",
                    cores, measured));
  }
}

void add_job_assumptions(const StepCounts& counted, std::vector<std::string>& lines) {
  lines.emplace_back(counted.job.failure.empty()
                         ? "Set-up and results take what they took here, in proportion to a rank's cells. Partitioning "
                           "a mesh file is left out."
                         : "The writing of results is left out, since it could not be tried: " + counted.job.failure);
}

}  // namespace

StepCounts count_for(const Case& definition, CountPlan plan, const std::vector<JobShape>& jobs, const Machine& machine,
                     Device& device, const Communicator& communicator) {
  StepCounts counts;
  on_root_alone(communicator, [&] {
    const ThreadCount all(own_cores());
    if (machine.origin.processor == processor_of(device)) {
      for (const JobShape& job : jobs) plan.other_threads.push_back(std::min(job.cores_on(machine), thread_count()));
    }
    sort_and_drop_repeats(plan.other_threads);
    counts = count_step(definition, device, plan);
  });
  return counts;
}

Estimate make_estimate(const StepCounts& counted, const Machine& machine, std::optional<double> cells, Scaling scaling,
                       const std::vector<int>& ranks, std::optional<int> threads) {
  const StepCounts timed = with_own_speeds(counted, machine);
  const double base_cells = cells.value_or(counted.cells);
  Estimate estimate{.scaling = scaling,
                    .counted_cells = counted.cells,
                    .counts = with_cells(timed, base_cells),
                    .machine = fmt::format("{}, {} a node", machine.name, machine.ranks_per_node)};
  estimate.alone = predict(estimate.counts, machine, shape_on(machine, 1, threads));
  for (const int count : ranks) {
    const StepCounts counts = with_cells(timed, scaling == Scaling::weak ? count * base_cells : base_cells);
    const Prediction prediction = predict(counts, machine, shape_on(machine, count, threads));
    const double speed_up = counts.cells / base_cells * estimate.alone.step.total() / prediction.step.total();
    const double share_of_cores =
        machine.device == DeviceKind::gpu ? 1 : 1.0 * prediction.threads / estimate.alone.threads;
    estimate.rows.push_back({prediction, speed_up / count / share_of_cores, speed_up, steps_to_end(counts)});
  }

  estimate.assumptions = {
      fmt::format("A step is the mean of steps {} to {}, on any number of ranks: {:.3g} pressure iterations.",
                  counted.first_step, counted.last_step, counted.pressure_iterations),
      counted.course,
      counted.is_blocks ? "Ranks hold equal parts of the grid's curve." : "Ranks hold equal bricks of the mesh."};
  if (!threads && machine.cores > 1)
    estimate.assumptions.push_back(fmt::format(
        "The ranks of a node share its {} cores as threads. For that, 'mpirun -n 1' or '-n 2' needs '--bind-to none'.",
        machine.cores));
  add_job_assumptions(counted, estimate.assumptions);
  if (cells || scaling == Scaling::weak) add_mesh_assumptions(counted, estimate.assumptions);
  add_machine_assumptions(counted, machine, shape_on(machine, std::ranges::max(ranks), threads), estimate.assumptions);
  return estimate;
}

}  // namespace eddyline
