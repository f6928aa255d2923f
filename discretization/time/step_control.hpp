/// The length of an automatic step, where what drives a flow changes faster than the flow itself.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/types.hpp"

namespace eddyline {

/// From one automatic step to the next.
constexpr Real max_step_growth = 1.25;

/// Shortens a step from `time` until dt `rate_at(t)` is at most `limit` within it. The golden section keeps a whole
/// period from hiding in it.
template <class RateAt>
Real shorten_for_forcing(Real time, Real dt, Real limit, const RateAt& rate_at) {
  while (dt * rate_at(time + dt) > limit || dt * rate_at(time + 0.382 * dt) > limit) dt /= max_step_growth;
  return dt;
}

/// Fluid at rest has no Courant number yet, so the first step goes by the inverse of `rate_at(t)`. That may itself
/// start from zero, and is therefore tried at later and later times.
template <class RateAt>
Real shorten_first_step(Real dt, const RateAt& rate_at) {
  constexpr Real shortest = 1e-12;
  constexpr int doublings = 70;
  for (int i = 0; i < doublings && std::ldexp(shortest, i - 1) < dt; ++i) {
    dt = std::min(dt, std::max(1 / rate_at(std::ldexp(shortest, i)), std::ldexp(shortest, i - 1)));
  }
  return dt;
}

}  // namespace eddyline
