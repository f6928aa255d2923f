/// Where the wall time of a run goes.
#pragma once

#include <array>
#include <string_view>

#include "core/stopwatch.hpp"

namespace eddyline {

enum class WallPhase {
  launch,
  reading,
  grid,
  operators,
  pressure_solver,
  initial_state,
  steps,
  regridding,
  fields,
  checkpoints,
  report,
  other
};

constexpr std::array<std::string_view, 12> wall_phase_names{"launch",          "reading",       "grid",   "operators",
                                                            "pressure_solver", "initial_state", "steps",  "regridding",
                                                            "fields",          "checkpoints",   "report", "other"};

using PhaseSeconds = std::array<double, wall_phase_names.size()>;

/// While it lives, every moment of its thread is booked to exactly one phase.
class PhaseClock {
 public:
  /// The time before it counts as the launch.
  explicit PhaseClock(double seconds_before = 0);
  PhaseClock(const PhaseClock&) = delete;
  PhaseClock& operator=(const PhaseClock&) = delete;
  ~PhaseClock();

  /// Up to now.
  PhaseSeconds seconds() const;

 private:
  friend class InPhase;
  WallPhase switch_to(WallPhase phase);

  PhaseClock* outer_;
  Stopwatch watch_;
  double booked_ = 0;
  WallPhase phase_ = WallPhase::other;
  PhaseSeconds seconds_{};
};

/// While it lives, the thread's clock, if it has one, books to this phase and not to the one around it. A part of the
/// set-up that a step or a regridding repeats stays theirs.
class InPhase {
 public:
  explicit InPhase(WallPhase phase);
  InPhase(const InPhase&) = delete;
  InPhase& operator=(const InPhase&) = delete;
  ~InPhase();

 private:
  PhaseClock* clock_;
  WallPhase outer_ = WallPhase::other;
};

template <class Action>
decltype(auto) in_phase(WallPhase phase, const Action& action) {
  const InPhase scope(phase);
  return action();
}

/// Since the system started this process, to a hundredth of a second. Zero if it does not say.
double process_age();

}  // namespace eddyline
