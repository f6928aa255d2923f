/// What the fractional step needs of a scheme in time. Every call is collective.
#pragma once

#include "discretization/incompressible/projection.hpp"

namespace eddyline {

/// The largest dt times the Gershgorin bound that a scheme is run at, with a margin below its stability limit.
struct StabilityLimits {
  Real convection;
  Real diffusion;
};

class Integrator {
 public:
  virtual ~Integrator() = default;

  virtual StabilityLimits limits() const = 0;
  /// Whether the pressure matrix never changes, so that a solve can start from the solutions of earlier ones.
  virtual bool keeps_its_matrix() const = 0;

  /// Makes the velocity of `s` free of divergence, and finds its pressure.
  virtual StepTally start(State& s) = 0;
  /// Takes the fields of `s` over a step of dt from the time `begin`. Its clock already shows the end.
  virtual StepTally advance(const Clock& begin, Real tau, const FastestRates& rates, State& s) = 0;

  /// What it carries from step to step beside the state, which is restored before it.
  virtual void save(Snapshot& /*snapshot*/) const {}
  virtual void restore(const Snapshot& /*snapshot*/, State& /*s*/) {}
  /// Takes the place of `restore` if the state has come from another grid, without its fluxes.
  virtual void take_over(const Snapshot& snapshot, State& s) = 0;
};

}  // namespace eddyline
