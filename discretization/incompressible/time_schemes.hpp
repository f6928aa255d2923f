/// The three explicit schemes, each a sequence of stages and projections.
#pragma once

#include <array>

#include "discretization/incompressible/projection.hpp"

namespace eddyline {

/// The largest dt times the Gershgorin bound that a scheme is run at, with a margin below its stability limit.
struct StabilityLimits {
  Real convection;
  Real diffusion;
};

constexpr StabilityLimits limits_of(TimeScheme scheme) {
  switch (scheme) {
    case TimeScheme::rk3: return {1.5, 2.2};
    case TimeScheme::ab2: return {0.25, 0.9};
    case TimeScheme::rk4: break;
  }
  return {1.4, 2.5};
}

class TimeSchemes {
 public:
  TimeSchemes(Device& device, const Communicator& communicator, Operators& operators, Real pressure_tolerance);

  /// Makes the velocity of `s` free of divergence, and finds its pressure.
  StepTally start(State& s);
  /// Takes the fields of `s` over a step of dt from the time `begin`. Its clock already shows the end.
  StepTally advance(TimeScheme scheme, const Clock& begin, Real tau, Real stable_step, State& s);

 private:
  StepTally runge_kutta_4(const Clock& begin, Real tau, State& s);
  StepTally runge_kutta_3(const Clock& begin, Real tau, State& s);
  StepTally adams_bashforth(const Clock& begin, Real tau, State& s);

  /// u* = u + a R(u, f) + b R_old - (a + b) Gc p, projected at the time `end`.
  void two_level_stage(Real a, Real b, Real end, Real tau, State& s, StepTally& tally);

  Operators& operators_;
  std::array<Field<Real>, 2> stage_u_;
  Array<Real> flux_excess_;
  Projection projection_;
};

}  // namespace eddyline
