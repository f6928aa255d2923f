/// Two-phase flows for tests.
#pragma once

#include "tests/support/flows.hpp"

namespace eddyline {

/// Water and air, with walls all round.
template <class Liquid>
FlowSettings water_and_air(const BlockGrid& grid, Real surface_tension, const Vec3& gravity, const Liquid& liquid) {
  FlowSettings settings = walled(grid, 0);
  settings.phases = {.liquid = {1000, 1e-6},
                     .gas = {1, 1.5e-5},
                     .surface_tension = surface_tension,
                     .gravity = gravity,
                     .initial_liquid = {[=](const Vec3& x, Real /*t*/) { return liquid(x); }}};
  return settings;
}

inline PhaseObservation phases_of(Trial& trial) { return trial->observe({}).phases.value(); }

inline Real top_speed(Trial& trial) {
  Real speed = 0;
  for (const Vec3& u : trial.velocity()) speed = std::max(speed, norm(u));
  return speed;
}

}  // namespace eddyline
