#include "drivers/simulation/schedule.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace eddyline {
namespace {

/// Turns 3 * 0.1 into the number that is written 0.3, so that a run that ends at an output time takes the same steps as
/// one that passes it.
Real nearest_decimal(Real x) {
  std::array<char, 32> digits{};
  const char* end =
      std::to_chars(digits.begin(), digits.end(), x, std::chars_format::general, std::numeric_limits<Real>::digits10)
          .ptr;
  std::from_chars(digits.begin(), end, x);
  return x;
}

}  // namespace

bool Schedule::is_done(const Clock& clock) const {
  return has_reached_end(clock) || (time_.max_steps && clock.step >= *time_.max_steps);
}

TimeStep Schedule::fixed_step(const Clock& clock) const {
  const Real step = time_.step.value();
  const Real next = (multiples_reached(step, clock.time) + 1) * step;
  const Real end = next > time_.end + slack(next) ? time_.end : next;
  const bool is_whole = std::abs(end - clock.time - step) <= slack(end);
  return {.dt = is_whole ? step : end - clock.time, .end = end, .nominal_dt = step};
}

TimeStep Schedule::automatic_step(const Clock& clock, Real nominal) const {
  const Real event = next_event(clock.time);
  const Real remaining = event - clock.time;
  if (std::isinf(nominal)) nominal = remaining;
  if (nominal >= remaining) return {.dt = remaining, .end = event, .nominal_dt = nominal};

  const Real dt = remaining / std::ceil(remaining / nominal);
  if (!(clock.time + dt > clock.time)) {
    throw ComputationError(
        fmt::format("at step {} the stable step, {:.3g} s, is too short to advance the time {:.6g} s", clock.step + 1,
                    nominal, clock.time),
        "the flow has probably blown up: try a lower time.cfl");
  }
  return {.dt = dt, .end = clock.time + dt, .nominal_dt = nominal};
}

Real Schedule::steps_left(const Clock& clock) const {
  const Real to_end = std::max<Real>(0, (time_.end - clock.time) / clock.dt);
  return time_.max_steps ? std::min(to_end, static_cast<Real>(*time_.max_steps - clock.step)) : to_end;
}

Real Schedule::multiples_reached(Real interval, Real time) const { return std::floor((time + slack(time)) / interval); }

bool Schedule::passes(const std::optional<Real>& interval, Real before, Real after) const {
  return interval && multiples_reached(*interval, after) > multiples_reached(*interval, before);
}

Real Schedule::next_event(Real time) const {
  Real event = time_.end;
  for (const std::optional<Real>& interval : {output_.every, output_.checkpoint_every}) {
    if (interval) event = std::min(event, nearest_decimal((multiples_reached(*interval, time) + 1) * *interval));
  }
  return event + slack(event) >= time_.end ? time_.end : event;
}

}  // namespace eddyline
