#include <fmt/core.h>

#include <algorithm>

#include "core/quantities.hpp"
#include "core/stopwatch.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/simulation/progress.hpp"
#include "drivers/simulation/results/summary.hpp"
#include "kernels/vectors/bandwidth.hpp"

namespace eddyline {
namespace {

struct Stepping {
  double seconds_setup = 0;
  PressureWork work;  ///< Of the timed steps, without the projection of the initial field.
  Readings last;
  KernelTable table;
};

Stepping take_steps(const BenchOptions& options, Device& device, const Communicator& communicator) {
  const Stopwatch setup;
  Simulation simulation(bench_case(options), device, communicator);
  TimeLoop loop(simulation);
  loop.start();
  const double seconds_setup = communicator.max(setup.seconds());

  const NamedRange range("timed");
  for (int step = 0; step < options.skipped_steps && !loop.is_done(); ++step) loop.advance();
  const PressureWork of_start = loop.pressure_work();
  loop.reset_timing();
  for (Progress progress(loop, communicator.is_root()); !loop.is_done(); progress.update()) loop.advance();
  return {seconds_setup,
          {loop.pressure_work().solves - of_start.solves, loop.pressure_work().iterations - of_start.iterations},
          loop.readings(),
          tabulate_kernels(device, loop.timing(), simulation.grid().cell_count(), communicator)};
}

}  // namespace

BenchReport bench_step(const BenchOptions& options, Device& device, const Communicator& communicator) {
  auto [seconds_setup, work, last, table] = take_steps(options, device, communicator);
  table.bandwidth = measure_bandwidth(device, communicator);

  BenchReport report{.text = fmt::format("{}: set up in {}\n\n{}", options.case_file, describe_duration(seconds_setup),
                                         to_text(table)),
                     .json = {{"case", options.case_file},
                              {"cells", table.cells},
                              {"steps", table.steps},
                              {"seconds_setup", seconds_setup},
                              {"seconds_stepping", table.seconds},
                              {"pressure_solves", work.solves},
                              {"pressure_iterations", work.iterations}}};
  report.text += fmt::format("Pressure: {} iterations in {} solves, {:.2f} a solve\n\nAt the end:\n", work.iterations,
                             work.solves, static_cast<double>(work.iterations) / std::max(work.solves, 1L));
  for (std::size_t i = 0; i < last.columns.size(); ++i)
    report.text += fmt::format("  {:20} {:.9g}\n", last.columns[i].name, last.values[i]);
  report.json["final"] = to_json(last);
  report.json.update(to_json(table));
  return report;
}

}  // namespace eddyline
