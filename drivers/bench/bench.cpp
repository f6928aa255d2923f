#include "drivers/bench/bench.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/spelling.hpp"
#include "drivers/bench/benchmarks.hpp"

namespace eddyline {
namespace {

BenchReport measure(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (options.case_file.empty() && !options.overrides.empty()) {
    throw InputError({"--set"}, "there is no case to change", "name one with --case");
  }
  if (options.output && options.name != "machine")
    throw InputError({"--output"}, "only the benchmark 'machine' writes a file");
  if (options.machine && options.name != "scaling")
    throw InputError({"--machine"}, "only the benchmark 'scaling' reads a machine file");
  if (options.skipped_steps > 0 && options.name != "step")
    throw InputError({"--skip"}, "only the benchmark 'step' lets you choose its steps");
  if (options.name == "blocks") return bench_blocks(options, device, communicator);
  if (options.name == "amg") return bench_amg(options, device, communicator);
  if (options.problem)
    throw InputError({"--problem"}, "only the benchmarks 'amg' and 'blocks' have problems to choose from");
  if (options.name == "kernels") return bench_kernels(options, device, communicator);
  if (options.name == "library") return bench_library(options, device, communicator);
  if (options.name == "step") return bench_step(options, device, communicator);
  if (options.name == "overlap") return bench_overlap(options, device, communicator);
  if (options.name == "scaling") return bench_scaling(options, device, communicator);
  if (options.name == "machine") return bench_machine(options, device, communicator);
  throw InputError(
      {}, fmt::format("there is no benchmark '{}'", options.name),
      spelling_hint(options.name, {"kernels", "amg", "library", "blocks", "step", "overlap", "scaling", "machine"}));
}

}  // namespace

void run_bench(const BenchOptions& options, Device& device, const Communicator& communicator) {
  const BenchReport report = measure(options, device, communicator);
  if (!communicator.is_root()) return;
  nlohmann::ordered_json json{{"benchmark", options.name},
                              {"device", to_string(device.kind())},
                              {"device_name", device.description()},
                              {"ranks", communicator.size()}};
  json.update(report.json);
  fmt::print("{}", options.json ? json.dump(2) + '\n' : report.text);
}

}  // namespace eddyline
