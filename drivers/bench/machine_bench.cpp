#include <fmt/core.h>

#include <regex>

#include "core/parallel/collective.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/estimate/measure_machine.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {

BenchReport bench_machine(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (options.size || !options.case_file.empty() || !options.solver_file.empty()) {
    throw InputError({}, "the benchmark 'machine' takes no size, case or solver");
  }
  const std::filesystem::path file = options.output.value_or("machine.json");
  on_root(communicator, [&] {
    if (!options.output && std::filesystem::exists(file)) {
      throw InputError({file.string()}, "the file exists already",
                       "name another with --output, or this one to replace it");
    }
    require_output_file(file, {"a machine file", "\"ranks_per_node\""});
  });

  const Machine machine = measure_machine(device, communicator);
  const nlohmann::ordered_json json = to_json(machine);
  const std::regex pair_on_four_lines(R"(\[\s+([^\s,]+),\s+(\S+)\s+\])");
  on_root(communicator,
          [&] { replace_file(file, std::regex_replace(json.dump(2), pair_on_four_lines, "[$1, $2]") + '\n'); });
  return {fmt::format("{}\nWritten to {}\n", to_text(machine), file.string()), {{"machine", json}}};
}

}  // namespace eddyline
