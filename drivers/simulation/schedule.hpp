/// The lengths of the steps, and the steps at which results fall due.
#pragma once

#include <algorithm>
#include <optional>

#include "discretization/physics/flow.hpp"
#include "drivers/case/case.hpp"

namespace eddyline {

/// It keeps no state: all follows from the clock, so a restarted run takes the steps of an unbroken one.
class Schedule {
 public:
  Schedule(const TimeSettings& time, const OutputSettings& output) : time_(time), output_(output) {}

  bool has_reached_end(const Clock& clock) const { return clock.time + slack(clock.time) >= time_.end; }
  bool is_done(const Clock& clock) const;

  /// The step to the next multiple of the fixed step, or to the end if that comes first.
  TimeStep fixed_step(const Clock& clock) const;
  /// The first of equal steps, none longer than `nominal`, that land on the next output time or the end.
  TimeStep automatic_step(const Clock& clock, Real nominal) const;

  /// Whether a step from time `before` to time `after` reached or passed an output time.
  bool fields_fall_due(Real before, Real after) const { return passes(output_.every, before, after); }
  bool checkpoint_falls_due(Real before, Real after) const { return passes(output_.checkpoint_every, before, after); }

  /// Whether an automatic step was cut to end there, at an output time or the end.
  bool lands_on_event(Real before, Real after) const { return !time_.step && after == next_event(before); }

  /// At the speed of the last step.
  Real steps_left(const Clock& clock) const;

 private:
  /// Times that differ by no more than this are the same but for round-off.
  Real slack(Real time) const { return time_.step ? 1e-6 * std::min(*time_.step, time_.end) : 1e-13 * time; }
  Real multiples_reached(Real interval, Real time) const;
  bool passes(const std::optional<Real>& interval, Real before, Real after) const;
  Real next_event(Real time) const;

  TimeSettings time_;
  OutputSettings output_;
};

}  // namespace eddyline
