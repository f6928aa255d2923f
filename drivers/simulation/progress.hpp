#pragma once

#include "core/stopwatch.hpp"
#include "drivers/simulation/time_loop.hpp"

namespace eddyline {

/// A line on standard error with the state of a run and its time left. On a terminal it is rewritten in place;
/// elsewhere a new one follows every few seconds.
class Progress {
 public:
  /// The loop has been started or restored.
  Progress(const TimeLoop& loop, bool is_shown);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// For every step. It costs a look at the clock unless a line is due.
  void update();

 private:
  const TimeLoop& loop_;
  bool is_shown_;
  bool is_terminal_;
  Stopwatch running_;
  double next_line_ = 0;  ///< In seconds of `running_`.
};

}  // namespace eddyline
