#include <fmt/core.h>

#include "core/parallel/exchange.hpp"
#include "core/wall_phases.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/estimate/estimate.hpp"
#include "drivers/estimate/measure_machine.hpp"
#include "drivers/grids/precision/precision_choice.hpp"

namespace eddyline {

void estimate_case(const EstimateOptions& options, const Communicator& communicator) {
  constexpr double most_cells = 1e13;
  if (options.cells && !(*options.cells >= 1 && *options.cells <= most_cells)) {
    throw InputError({"--cells"}, fmt::format("the cells must number from 1 to {:g}", most_cells));
  }
  std::vector<int> ranks = options.ranks;
  sort_and_drop_repeats(ranks);
  Case definition = read_case(options.input.file, options.input.overrides);
  if (options.cells) definition.flow.numerics.precision = choose_precision(definition, *options.cells).precision;
  Machine machine;
  if (options.machine) machine = read_machine(*options.machine);

  const std::unique_ptr<Device> device = choose_device(options.device, communicator);
  const double launch_seconds = process_age();
  if (!options.machine) machine = describe_machine(*device, communicator);
  std::vector<JobShape> jobs{shape_on(machine, 1, options.threads)};
  for (const int count : ranks) jobs.push_back(shape_on(machine, count, options.threads));
  const CountPlan plan{.may_be_refined = options.cells || options.is_weak, .is_whole_job = true};
  StepCounts counts = count_for(definition, plan, jobs, machine, *device, communicator);
  if (!options.machine) machine = measure_machine_for(mesh_kind(definition.mesh.is_blocks), *device, communicator);
  if (!communicator.is_root()) return;

  counts.job.constant += std::max(0.0, launch_seconds - (communicator.size() > 1 ? machine.start_seconds : 0));
  const Estimate estimate = make_estimate(counts, machine, options.cells,
                                          options.is_weak ? Scaling::weak : Scaling::strong, ranks, options.threads);
  fmt::print("{}", options.json ? to_json(estimate).dump(2) + '\n' : to_text(estimate));
}

}  // namespace eddyline
