#include <fmt/core.h>

#include <csignal>

#include "drivers/cli/commands.hpp"

namespace eddyline {
namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

void run_from_terminal(const RunOptions& given, const Communicator& communicator) {
  for (const int signal : {SIGTERM, SIGUSR1}) std::signal(signal, [](int number) { caught_signal = number; });
  RunOptions options = given;
  options.stop_signal = &caught_signal;
  options.shows_progress = true;
  const auto [folder, summary] = run_case(options, communicator);
  if (!communicator.is_root()) return;
  if (summary.kernels.steps > 0) fmt::print("\n{}\n", to_text(summary.kernels));
  if (!summary.statistics.empty()) fmt::print("{}\n", to_text(summary.statistics));
  fmt::print("{} at step {}, t = {:.9g}. The results are in {}\n",
             summary.status == RunStatus::finished ? "Finished" : "Stopped by " + summary.stopped_by,
             summary.clock.step, summary.clock.time, folder.string());
}

}  // namespace eddyline
