/// What ends a run before its time, with a checkpoint: a limit on the wall time, or a signal.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/parallel/communicator.hpp"
#include "core/stopwatch.hpp"

namespace eddyline {

/// The seconds in "90s", "30m", "1.5h" or "2d", or in Slurm's "MM:SS", "HH:MM:SS" or "D-HH:MM:SS". Throws `InputError`.
double parse_duration(const std::string& text);

/// It counts the wall time from its construction.
class Interruption {
 public:
  /// `signal` may be null. Otherwise it is zero until the caller stores a signal's number there. So may
  /// `request`, which asks for a checkpoint alone.
  Interruption(std::optional<double> wall_limit, const std::atomic<int>* signal, std::atomic<bool>* request,
               const Communicator& communicator)
      : wall_limit_(wall_limit), signal_(signal), request_(request), communicator_(communicator) {}

  /// Collective, before each step. Whether any rank has a reason to stop. Where steps are short, the ranks only ask
  /// each other about twenty times a second.
  bool is_due();
  /// "wall_limit" or a signal's name, such as "SIGTERM", once `is_due` has said so; else empty.
  std::string_view cause() const { return cause_; }
  /// Whether any rank had a request when `is_due` last asked. It is told once.
  bool take_request() { return std::exchange(is_requested_, false); }
  /// The wall time when the ranks last asked each other, which is the same on all.
  double agreed_seconds() const { return agreed_seconds_; }

 private:
  std::optional<double> wall_limit_;
  const std::atomic<int>* signal_;
  std::atomic<bool>* request_;
  Communicator communicator_;
  Stopwatch since_launch_;
  Stopwatch since_asking_;
  double agreed_seconds_ = 0;
  int interval_ = 1;  ///< In steps.
  int steps_to_wait_ = 0;
  bool is_requested_ = false;
  std::string_view cause_;
};

}  // namespace eddyline
