#include <fmt/core.h>

#include "core/parallel/collective.hpp"
#include "core/parallel/exchange.hpp"
#include "core/parallel/threads.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/estimate/estimate.hpp"

namespace eddyline {

void estimate_case(const EstimateOptions& options, const Communicator& communicator) {
  constexpr double most_cells = 1e13;
  if (options.cells && !(*options.cells >= 1 && *options.cells <= most_cells)) {
    throw InputError({"--cells"}, fmt::format("the cells must number from 1 to {:g}", most_cells));
  }
  set_thread_count(1);  // A rank of the model is one core.
  std::vector<int> ranks = options.ranks;
  sort_and_drop_repeats(ranks);
  const Case definition = read_case(options.input.file, options.input.overrides);
  Machine machine;
  if (options.machine) machine = read_machine(*options.machine);

  const std::unique_ptr<Device> device = choose_device(options.device, communicator);
  StepCounts counts;
  on_root(communicator, [&] { counts = count_step(definition, *device); });
  if (!options.machine) machine = measure_machine({mesh_kind(definition.mesh.is_blocks)}, *device, communicator);
  if (!communicator.is_root()) return;

  const Estimate estimate =
      make_estimate(counts, machine, options.cells, options.is_weak ? Scaling::weak : Scaling::strong, ranks);
  fmt::print("{}", options.json ? to_json(estimate).dump(2) + '\n' : to_text(estimate));
}

}  // namespace eddyline
