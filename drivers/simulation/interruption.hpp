/// What ends a run before its time, with a checkpoint: a limit on the wall time, SIGTERM or SIGUSR1.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/parallel/communicator.hpp"
#include "core/stopwatch.hpp"

namespace eddyline {

/// The seconds in "90s", "30m", "1.5h" or "2d", or in Slurm's "MM:SS", "HH:MM:SS" or "D-HH:MM:SS". Throws `InputError`.
double parse_duration(const std::string& text);

/// It catches the two signals from its construction on, and counts the wall time from there.
class Interruption {
 public:
  Interruption(std::optional<double> wall_limit, const Communicator& communicator);

  /// Collective, before each step. Whether any rank has a reason to stop. Where steps are short, the ranks only ask
  /// each other about twenty times a second.
  bool is_due();
  /// "wall_limit", "SIGTERM" or "SIGUSR1", once `is_due` has said so; else empty.
  std::string_view cause() const { return cause_; }
  /// The wall time when the ranks last asked each other, which is the same on all.
  double agreed_seconds() const { return agreed_seconds_; }

 private:
  std::optional<double> wall_limit_;
  Communicator communicator_;
  Stopwatch since_launch_;
  Stopwatch since_asking_;
  double agreed_seconds_ = 0;
  int interval_ = 1;  ///< In steps.
  int steps_to_wait_ = 0;
  std::string_view cause_;
};

}  // namespace eddyline
