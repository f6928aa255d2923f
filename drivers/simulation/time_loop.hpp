/// Takes a simulation through time. It touches no file:
///
///     loop.start();
///     while (!loop.is_done()) loop.advance();
#pragma once

#include "discretization/fields/snapshot.hpp"
#include "discretization/physics/flow.hpp"
#include "drivers/simulation/schedule.hpp"
#include "drivers/simulation/simulation.hpp"

namespace eddyline {

/// This rank's wall time in the start, the steps and their monitors.
struct LoopTiming {
  long steps = 0;
  double seconds = 0;
  double timed_seconds = 0;  ///< The part during which kernels were timed.
  double cell_steps = 0;     ///< The cells of all ranks, summed over the steps.
};

/// Since step 0, also after a restart.
struct PressureWork {
  long solves = 0;
  long iterations = 0;
};

/// Every call that is not `const` is collective.
class TimeLoop {
 public:
  explicit TimeLoop(Simulation& simulation);

  void start();
  /// Takes the place of `start`.
  void restore(const Snapshot& snapshot);
  /// The flow's state and the loop's own.
  Snapshot save();

  bool is_done() const { return schedule_.is_done(clock()); }
  /// After the start or `restore`. Throws `InputError` if the automatic step makes too many steps, even once it has
  /// grown as far as the present flow lets it.
  void require_reachable_end();
  /// The step that `advance` would take. Warns, once, of a fixed step beyond the stable one.
  TimeStep next_step();
  void advance();

  /// Of the last step that succeeded.
  const Clock& clock() const { return clock_; }
  const Schedule& schedule() const { return schedule_; }
  const StepReport& report() const { return report_; }
  const Readings& readings() const { return readings_; }
  const PressureWork& pressure_work() const { return pressure_work_; }
  const LoopTiming& timing() const { return timing_; }

  /// Forgets the wall time and the kernel counts so far, as a benchmark does after its warm-up.
  void reset_timing();

 private:
  template <class Step>
  void measure(const Step& step);
  void take_readings();
  bool is_out_of_reach(Real dt) const;
  std::string describe_pace(Real dt);
  void warn_if_unstable(Real dt);

  Simulation& simulation_;
  Schedule schedule_;
  Readings readings_;
  Clock clock_;
  StepReport report_;
  PressureWork pressure_work_;
  LoopTiming timing_;
  long next_trim_ = 0;  ///< The first step after which the state may be trimmed.
  bool has_warned_ = false;
};

}  // namespace eddyline
