#include "discretization/incompressible/time_schemes.hpp"

#include <utility>

namespace eddyline {

TimeSchemes::TimeSchemes(Device& device, const Communicator& communicator, Operators& operators,
                         const FlowSettings& settings)
    : scheme_(settings.scheme),
      operators_(operators),
      flux_excess_(device, operators.layout().fluxes),
      projection_(device, communicator, operators, settings.pressure_tolerance, flux_excess_.view()) {
  const Layout layout = operators.layout();
  for (Field<Real>& u : stage_u_) u = {device, layout.cells_and_ghosts, layout.dimension};
}

StabilityLimits TimeSchemes::limits() const {
  switch (scheme_) {
    case TimeScheme::rk3: return {1.5, 2.2};
    case TimeScheme::ab2: return {0.25, 0.9};
    case TimeScheme::rk4: break;
  }
  return {1.4, 2.5};
}

StepTally TimeSchemes::start(State& s) {
  StepTally tally;
  projection_.project_start(s, tally);
  operators_.update_viscosity(s.u.view());
  Field<Real>& rate = stage_u_[0];
  operators_.evaluate({.u = s.u.view(), .flux = s.f.view(), .rate_weight = 1, .next = rate.view()});
  projection_.find_pressure(rate, s, tally);
  return tally;
}

StepTally TimeSchemes::advance(const Clock& begin, Real tau, const FastestRates& rates, State& s) {
  projection_.tighten_for(s.clock.dt * rates.weighted);
  const StepTally tally = scheme_ == TimeScheme::rk4   ? runge_kutta_4(begin, tau, s)
                          : scheme_ == TimeScheme::rk3 ? runge_kutta_3(begin, tau, s)
                                                       : adams_bashforth(begin, tau, s);
  if (scheme_ != TimeScheme::ab2) s.rate_age = 0;
  s.earlier_dt = begin.dt;
  return tally;
}

void TimeSchemes::take_over(const Snapshot& /*snapshot*/, State& s) {
  projection_.renew_flux(s);
  operators_.cell_gradient(s.p.view(), s.grad_p.view());
}

/// The inner stages are not projected. They take a pressure that is extrapolated from the last two steps, once the
/// start has passed, and fluxes that follow their velocities.
StepTally TimeSchemes::runge_kutta_4(const Clock& begin, Real tau, State& s) {
  constexpr std::array<Real, 3> nodes{0.5, 0.5, 1};
  constexpr std::array<Real, 4> weights{1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
  const Real dt = s.clock.dt;
  const Damping damping(dt, tau);
  Stage stage{.u = s.u.view(),
              .flux_kind = StageFlux::leading,
              .flux = s.f.view(),
              .excess = flux_excess_.view(),
              .kappa = 0.75,
              .start = {1, s.u.view()},
              .rate_sum = s.rates.view()};

  for (int i = 0; i < 3; ++i) {
    // u_next = u + c dt (R_i - Gc (p + extrapolation (p - p_old)))
    const Real span = nodes[i] * dt;
    const Real extrapolation = begin.step < 2 ? 0 : (begin.dt + span) / (begin.dt + s.earlier_dt);
    stage.rate_weight = span;
    stage.pressure = {-span, s.grad_p.view()};
    stage.pressure_change = {-span * extrapolation, s.grad_p_change.view()};
    stage.next = stage_u_[i % 2].view();
    stage.added_rate = weights[i];
    operators_.evaluate(stage);
    if (i == 0) projection_.prepare(damping, s);

    operators_.set_time(i == 2 ? s.clock.time : begin.time + span);
    stage.u = stage.next;
    stage.flux_kind = StageFlux::following;
    stage.kept_rates = 1;
  }

  // u* = u + dt ((R_1 + 2 R_2 + 2 R_3 + R_4) / 6 - Gc p)
  Field<Real>& v = stage_u_[1];
  stage.rate_weight = weights[3] * dt;
  stage.earlier_rates = {dt, s.rates.view()};
  stage.pressure = {damping.theta - dt, s.grad_p.view()};
  stage.pressure_change = {};
  stage.next = v.view();
  stage.rate_sum = {};
  operators_.evaluate(stage);

  StepTally tally;
  projection_.project(v, dt, damping, s, tally);
  return tally;
}

/// Wray's coefficients, as in Spalart, Moser and Rogers, J. Comput. Phys. 96 (1991).
StepTally TimeSchemes::runge_kutta_3(const Clock& begin, Real tau, State& s) {
  const Real dt = s.clock.dt;
  StepTally tally;
  two_level_stage(dt * 8 / 15, 0, begin.time + dt * 8 / 15, tau, s, tally);
  two_level_stage(dt * 5 / 12, -dt * 17 / 60, begin.time + dt * 2 / 3, tau, s, tally);
  two_level_stage(dt * 3 / 4, -dt * 5 / 12, s.clock.time, tau, s, tally);
  return tally;
}

StepTally TimeSchemes::adams_bashforth(const Clock& begin, Real tau, State& s) {
  const Real dt = s.clock.dt;
  if (s.rate_age == 0) {  // Euler's method would start it with a gain of energy.
    s.rate_age = dt / 3;
    return runge_kutta_3(begin, tau, s);
  }
  const Real w = dt / (2 * std::exchange(s.rate_age, dt));
  StepTally tally;
  two_level_stage(dt * (1 + w), -dt * w, s.clock.time, tau, s, tally);
  return tally;
}

void TimeSchemes::two_level_stage(Real a, Real b, Real end, Real tau, State& s, StepTally& tally) {
  const Real dt = a + b;
  const Damping damping(dt, tau);
  Field<Real>& v = stage_u_[0];
  operators_.evaluate({.u = s.u.view(),
                       .flux = s.f.view(),
                       .start = {1, s.u.view()},
                       .rate_weight = a,
                       .earlier_rates = b == 0 ? FieldTerm{} : FieldTerm{b, s.rates.view()},
                       .pressure = {damping.theta - dt, s.grad_p.view()},
                       .next = v.view(),
                       .added_rate = 1,
                       .rate_sum = s.rates.view()});
  projection_.prepare(damping, s);
  operators_.set_time(end);
  projection_.project(v, dt, damping, s, tally);
}

}  // namespace eddyline
