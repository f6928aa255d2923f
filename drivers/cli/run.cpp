#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "drivers/cli/commands.hpp"

namespace eddyline {
namespace {

std::atomic<int> caught_signal = 0;
std::atomic<bool> wants_checkpoint = false;
std::atomic<std::chrono::steady_clock::duration> first_interrupt{};

void ask_to_stop(int signal) {
  int none = 0;
  caught_signal.compare_exchange_strong(none, signal);
}

/// `timeout` and the like send one signal twice, to the process and to its group. No key is pressed twice so quickly.
void on_interrupt(int signal) {
  constexpr std::chrono::milliseconds echo(25);
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  if (first_interrupt.load().count() == 0) {
    first_interrupt = now;
    ask_to_stop(signal);
    constexpr std::string_view notice = "\nStopping with a checkpoint. Press Ctrl-C again to end at once.\n";
    [[maybe_unused]] const auto written = write(STDERR_FILENO, notice.data(), notice.size());
  } else if (now - first_interrupt.load() > echo) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

/// OpenMPI's mpirun ends a job with SIGCONT, SIGTERM and SIGKILL, a second apart. But SIGCONT also resumes a job.
void on_continue(int /*signal*/) { wants_checkpoint = true; }

void catch_signals() {
  if (std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr) std::signal(SIGCONT, on_continue);
  std::signal(SIGINT, on_interrupt);
  for (const int signal : {SIGTERM, SIGUSR1}) std::signal(signal, ask_to_stop);
  // Under nohup, a run is meant to outlive its terminal.
  for (const int signal : {SIGHUP, SIGPIPE}) {
    if (std::signal(signal, SIG_IGN) != SIG_IGN) std::signal(signal, ask_to_stop);
  }
}

}  // namespace

void run_from_terminal(const RunOptions& given, const Communicator& communicator) {
  catch_signals();
  RunOptions options = given;
  options.stop_signal = &caught_signal;
  options.checkpoint_request = &wants_checkpoint;
  options.shows_progress = true;
  options.seconds_before = process_age();
  const auto [folder, summary] = run_case(options, communicator);
  if (!communicator.is_root()) return;
  std::string text;
  if (summary.kernels.steps > 0)
    text += fmt::format("\n{}{}\n\n", to_text(summary.kernels), describe_phases(summary.phases));
  if (!summary.statistics.empty()) text += fmt::format("{}\n", to_text(summary.statistics));
  text += fmt::format("{} at step {}, t = {:.9g}. The results are in {}\n",
                      summary.status == RunStatus::finished ? "Finished" : "Stopped by " + summary.stopped_by,
                      summary.clock.step, summary.clock.time, folder.string());
  std::fputs(text.c_str(), stdout);  // It does not throw if the terminal has been closed.
}

}  // namespace eddyline
