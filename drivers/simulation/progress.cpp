#include "drivers/simulation/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <string>

#include "core/quantities.hpp"

namespace eddyline {

Progress::Progress(const TimeLoop& loop, bool is_shown)
    : loop_(loop), is_shown_(is_shown), is_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
  if (is_shown_ && is_terminal_) std::fputs("\033[K", stderr);
}

void Progress::update() {
  if (!is_shown_) return;
  const double seconds = running_.seconds();
  if (seconds < next_line_ && !loop_.is_done()) return;
  next_line_ = seconds + (is_terminal_ ? 0.2 : 5);

  const Clock clock = loop_.clock();
  const double seconds_left = loop_.schedule().steps_left(clock) * seconds / static_cast<double>(loop_.timing().steps);
  const std::string line =
      fmt::format("step {}  t {:.5g}  dt {:.2e}  energy {:.4g}  its {}  left {}", clock.step, clock.time, clock.dt,
                  loop_.report().kinetic_energy, loop_.report().pressure_iterations,
                  describe_duration(loop_.is_done() ? 0 : seconds_left));
  // The cursor goes back to the start of the line, so that a warning overwrites it.
  fmt::print(stderr, "{}{}", line, is_terminal_ ? "\033[K\r" : "\n");
}

}  // namespace eddyline
