/// The three explicit schemes, each a sequence of stages and projections.
#pragma once

#include <array>

#include "discretization/incompressible/integrator.hpp"

namespace eddyline {

class TimeSchemes final : public Integrator {
 public:
  TimeSchemes(Device& device, const Communicator& communicator, Operators& operators, const FlowSettings& settings);

  StabilityLimits limits() const override;
  bool keeps_its_matrix() const override { return true; }
  StepTally start(State& s) override;
  StepTally advance(const Clock& begin, Real tau, const FastestRates& rates, State& s) override;
  void take_over(const Snapshot& snapshot, State& s) override;

 private:
  StepTally runge_kutta_4(const Clock& begin, Real tau, State& s);
  StepTally runge_kutta_3(const Clock& begin, Real tau, State& s);
  StepTally adams_bashforth(const Clock& begin, Real tau, State& s);

  /// u* = u + a R(u, f) + b R_old - (a + b) Gc p, projected at the time `end`.
  void two_level_stage(Real a, Real b, Real end, Real tau, State& s, StepTally& tally);

  TimeScheme scheme_;
  Operators& operators_;
  std::array<Field<Real>, 2> stage_u_;
  Array<Real> flux_excess_;
  Projection projection_;
};

}  // namespace eddyline
