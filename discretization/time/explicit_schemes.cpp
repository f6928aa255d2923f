/// The three explicit schemes, each a sequence of stages and projections.
#include <array>
#include <utility>

#include <cmath>
#include "discretization/time/integrator.hpp"

namespace eddyline {
namespace {

/// Of Runge-Kutta 4 with one projection, from a von Neumann analysis of the whole step.
struct Tuning {
  StabilityLimits limits;
  Real kappa;  ///< See `DivergenceTerm`.
  Real gamma;
  Real full_courant;  ///< Up to it, the pressure is extrapolated in full.
  Real least_share;   ///< Of that, at the convective limit.

  Real share_at(Real courant) const {
    return courant <= full_courant
               ? 1
               : std::lerp(1.0, least_share,
                           std::min(1.0, (courant - full_courant) / (limits.convection - full_courant)));
  }
};

/// With kappa = 1 a uniform flow does not shorten the step, and gamma keeps a rough one from gaining energy.
Tuning tuning_for(const Geometry& grid) {
  constexpr Real gamma = 0.4;
  if (grid.order() == 4) return {{1.4, 2.5 * 0.75, 1.0}, 1, gamma, 0.7, 0.3};
  if (grid.regularity() == Regularity::irregular) return {{1.4, 2.5, 1.4}, 0.75, 0, 1.4, 1};
  return {{2.2, 2.5, 1.4}, 1, gamma, 1.4, 0.5};
}

/// Fourth-order differences raise the spectral radii of convection and diffusion by these factors.
StabilityLimits limits_on(const Geometry& grid, Real convection, Real diffusion) {
  if (grid.order() == 4) return {convection / 1.372, diffusion * 0.75, convection / 1.372};
  return {convection, diffusion, convection};
}

/// The inner stages are not projected. They take a pressure that is extrapolated from the last two steps, once the
/// start has passed, and fluxes that follow their velocities. The flow carries the error of that pressure into the next
/// one, which limits the step. Where the grid allows it, long steps therefore extrapolate less.
template <class T>
class RungeKutta4 final : public Integrator<T> {
 public:
  RungeKutta4(Equations<T>& equations, OnePhaseMomentum<T>& momentum, Projection<T>& projection)
      : equations_(equations), momentum_(momentum), projection_(projection), s_(equations.state) {}

  StabilityLimits limits() const override { return tuning_.limits; }
  Field<T>& spare_velocity() override { return stage_u_[0]; }

  StepTally advance(const Clock& begin, Real courant, Real tau) override {
    Sources<T>& sources = equations_.sources;
    const Real dt = s_.clock.dt;
    const RhieChow rhie_chow(dt, tau);
    const Real theta = rhie_chow.theta;
    // At a third of the step, the stages' errors cancel.
    const Real e =
        begin.step < 2 ? 0 : tuning_.share_at(courant) * (begin.dt + 2 * dt / 3) / (begin.dt + s_.earlier_dt);
    momentum_.hold_terms(s_.f.view(), pressure_term(1, e), sources.balanced_in_cells());
    if (sources.drag()) equations_.find_pressure_gradient();

    // u_next = u + c dt (R_i - Gc (p + e (p - p_old)))
    const std::array<FieldView<T>, 3> u{stage_u_[0].view(), stage_u_[1].view(), momentum_.spare_field()};
    RungeKuttaStage<T> stage{.u = s_.u.view(),
                             .start = s_.u.view(),
                             .flux = s_.f.view(),
                             .excess = projection_.spare_flux(),
                             .divergence = {T(tuning_.kappa), T(tuning_.gamma)}};
    for (int i = 0; i < 3; ++i) {
      const Real span = i == 2 ? dt : dt / 2;
      take(i == 0 ? StagePlace::first : StagePlace::inner, stage, span, u[i]);
      if (i == 0) projection_.keep_flux_difference(rhie_chow);
      equations_.set_time(i == 2 ? s_.clock.time : begin.time + span);
      stage.u = u[i];
    }

    // u* = u + dt ((R_1 + 2 R_2 + 2 R_3 + R_4) / 6 - Gc p), from the velocities before their mass matrix
    if (equations_.mass)
      equations_.mass->multiply(FieldSum<T>{{{{1, u[0]}, {2, u[1]}, {1, u[2]}, {-4, stage.start}}}}, 1, u[0]);
    stage.second = u[0];
    stage.third = u[1];
    stage.pressure = pressure_term(theta, e * dt);
    stage.theta = T(theta);
    stage.balanced = sources.balanced_in_cells();
    take(StagePlace::last, stage, dt / 6, u[0]);

    StepTally tally;
    projection_.project(u[0], dt, rhie_chow, tally);
    s_.rate_age = 0;
    return tally;
  }

 private:
  PressureTerm<T> pressure_term(Real a, Real b) const {
    return {T(a), T(b), s_.p(), s_.p_change(), s_.grad_p.view(), s_.grad_p_change.view()};
  }

  void take(StagePlace place, RungeKuttaStage<T>& stage, Real span, FieldView<T> next) {
    stage.force = equations_.sources.explicit_force();
    stage.span = T(span);
    stage.next = next;
    momentum_.take_stage(place, stage);
    if (equations_.mass) equations_.mass->solve_change(s_.u.view(), next);
    equations_.sources.apply_drag(span, stage.theta, next);
  }

  Equations<T>& equations_;
  OnePhaseMomentum<T>& momentum_;
  Projection<T>& projection_;
  State<T>& s_;
  Tuning tuning_ = tuning_for(*equations_.geometry);
  std::array<Field<T>, 2> stage_u_{equations_.make_velocity(), equations_.make_velocity()};
};

/// Wray's coefficients, as in Spalart, Moser and Rogers, J. Comput. Phys. 96 (1991).
template <class T>
class RungeKutta3 : public Integrator<T> {
 public:
  RungeKutta3(Equations<T>& equations, OnePhaseMomentum<T>& momentum, Projection<T>& projection)
      : equations_(equations), momentum_(momentum), projection_(projection), s_(equations.state) {}

  StabilityLimits limits() const override { return limits_on(*equations_.geometry, 1.5, 2.2); }
  Field<T>& spare_velocity() override { return predicted_; }

  StepTally advance(const Clock& begin, Real /*courant*/, Real tau) override {
    const Real dt = s_.clock.dt;
    momentum_.complete_terms(s_.f.view());
    StepTally tally;
    take_stage(dt * 8 / 15, 0, begin.time + dt * 8 / 15, tau, tally);
    take_stage(dt * 5 / 12, -dt * 17 / 60, begin.time + dt * 2 / 3, tau, tally);
    take_stage(dt * 3 / 4, -dt * 5 / 12, s_.clock.time, tau, tally);
    s_.rate_age = 0;
    return tally;
  }

 protected:
  /// u* = u + a R(u, f) + b R_old - (a + b) Gc p, projected at the time `end`.
  void take_stage(Real a, Real b, Real end, Real tau, StepTally& tally) {
    const RhieChow rhie_chow(a + b, tau);
    Sources<T>& sources = equations_.sources;
    const Real pushed = a + b - rhie_chow.theta;
    equations_.find_pressure_gradient();
    momentum_.evaluate({.u = s_.u.view(),
                        .flux = s_.f.view(),
                        .force = sources.explicit_force(),
                        .terms = {{{1, s_.u.view()},
                                   b == 0 ? FieldTerm<T>{} : FieldTerm<T>{b, last_rate_.view()},
                                   {-pushed, s_.grad_p.view()},
                                   {pushed, sources.balanced_in_cells()}}},
                        .rate_weight = a,
                        .next = predicted_.view(),
                        .rate = last_rate_.view()});
    if (equations_.mass) equations_.mass->solve_change(s_.u.view(), predicted_.view());
    sources.apply_drag(a + b, rhie_chow.theta, predicted_.view());
    projection_.keep_flux_difference(rhie_chow);
    equations_.set_time(end);
    projection_.project(predicted_.view(), a + b, rhie_chow, tally);
  }

  Equations<T>& equations_;
  OnePhaseMomentum<T>& momentum_;
  Projection<T>& projection_;
  State<T>& s_;
  Field<T> predicted_ = equations_.make_velocity();
  Field<T> last_rate_{equations_.cells.device(), equations_.cells.count(), equations_.cells.dimension()};
};

/// Its first step is one of Runge-Kutta 3, since Euler's method would start it with a gain of energy.
template <class T>
class AdamsBashforth2 final : public RungeKutta3<T> {
 public:
  AdamsBashforth2(Equations<T>& equations, OnePhaseMomentum<T>& momentum, Projection<T>& projection)
      : RungeKutta3<T>(equations, momentum, projection) {
    equations.registry.add({.name = "last_rate", .is_optional = true}, this->last_rate_);
  }

  StabilityLimits limits() const override { return limits_on(*this->equations_.geometry, 0.25, 0.9); }

  StepTally advance(const Clock& begin, Real courant, Real tau) override {
    State<T>& s = this->s_;
    const Real dt = s.clock.dt;
    StepTally tally;
    if (s.rate_age == 0) {
      tally = RungeKutta3<T>::advance(begin, courant, tau);
      s.rate_age = dt / 3;
    } else {
      const Real w = dt / (2 * std::exchange(s.rate_age, dt));
      this->momentum_.complete_terms(s.f.view());
      this->take_stage(dt * (1 + w), -dt * w, s.clock.time, tau, tally);
    }
    return tally;
  }
};

}  // namespace

template <class T>
std::unique_ptr<Integrator<T>> make_integrator(TimeScheme scheme, Equations<T>& equations,
                                               OnePhaseMomentum<T>& momentum, Projection<T>& projection) {
  if (scheme == TimeScheme::rk3) return std::make_unique<RungeKutta3<T>>(equations, momentum, projection);
  if (scheme == TimeScheme::ab2) return std::make_unique<AdamsBashforth2<T>>(equations, momentum, projection);
  return std::make_unique<RungeKutta4<T>>(equations, momentum, projection);
}

template std::unique_ptr<Integrator<float>> make_integrator(TimeScheme, Equations<float>&, OnePhaseMomentum<float>&,
                                                            Projection<float>&);
template std::unique_ptr<Integrator<double>> make_integrator(TimeScheme, Equations<double>&, OnePhaseMomentum<double>&,
                                                             Projection<double>&);

}  // namespace eddyline
