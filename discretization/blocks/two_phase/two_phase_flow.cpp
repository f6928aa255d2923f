#include "discretization/blocks/two_phase/two_phase_flow.hpp"

#include <algorithm>
#include <cmath>

#include "core/quiet.hpp"
#include "discretization/blocks/two_phase/two_phase_operators.hpp"
#include "discretization/incompressible/fractional_step.hpp"
#include "kernels/solvers/rebuild_rule.hpp"

namespace eddyline::blocks {
namespace {

/// Euler's method, for viscosity.
constexpr Real diffusion_limit = 1.5;
constexpr int most_viscous_parts = 32;
/// With it, the sweeps keep the fraction within its bounds.
constexpr Real transport_limit = 0.5;
/// In one step, as a share of it. The dynamic pressure is then off by as much.
constexpr Real most_lead_change = 0.05;

template <int D>
double rebuild_cost_of(const Device& device, TwoPhaseOperators<D>& operators) {
  const Distribution& rows = operators.pressure_solver().rows();
  const double cells = static_cast<double>(rows.total()) / rows.communicator().size();
  return rebuild_cost(device.kind(), cells * operators.preconditioner().algebraic_rows_per_cell(), cells);
}

/// The fraction moves with the flux of the last step, and the velocity with the force on the new interface: for waves,
/// a leapfrog. The state's Gc p is the whole acceleration by pressure, gravity and surface tension, with its sign
/// turned.
template <int D>
class TwoPhaseScheme final : public Integrator {
 public:
  TwoPhaseScheme(Device& device, const Communicator& communicator, TwoPhaseOperators<D>& operators,
                 const FlowSettings& settings)
      : device_(device),
        operators_(operators),
        initial_liquid_(settings.phases->initial_liquid),
        cells_(operators.layout().cells),
        predicted_(device, operators.layout().fluxes),
        projection_(device, communicator, operators, settings.pressure_tolerance, predicted_.view()),
        rule_(rebuild_cost_of(device, operators)),
        fraction_at_rebuild_(device, cells_) {
    for (Field<Real>& u : stage_u_) u = {device, operators.layout().cells_and_ghosts, D};
  }

  StabilityLimits limits() const override { return {transport_limit, most_viscous_parts * diffusion_limit}; }
  bool keeps_its_matrix() const override { return false; }

  StepTally start(State& s) override {
    operators_.liquid().fill(initial_liquid_);
    operators_.follow_liquid();
    rebuild();
    StepTally tally;
    projection_.project_start(s, tally);
    operators_.add_interface_force(0, 1, predicted_.view(), stage_u_[0].view());
    projection_.tighten_for(0.005);  // The first step keeps what this solve leaves over.
    projection_.balance_scratch_flux(stage_u_[0], s, tally);
    operators_.add_interface_force(0, 1, predicted_.view(), s.grad_p.view());
    return tally;
  }

  StepTally advance(const Clock& begin, Real /*tau*/, const FastestRates& rates, State& s) override {
    const Real dt = s.clock.dt;
    StepTally tally;
    projection_.tighten_for(dt * rates.weighted);
    const Real ahead = follow_step(dt);
    Field<Real>& v = diffuse(dt, ahead, rates.diffusion, s);   // v = u + dt div(mu (grad u + grad u^T)) / rho
    operators_.liquid().carry(s.clock, s.f.view(), v.view());  // a and rho v move with f
    operators_.follow_liquid();                                // rho and phi, from a
    if (rule_.pays()) rebuild_quietly();

    operators_.set_time(s.clock.time);
    operators_.map_to_faces(1, v.view(), BoundaryValues::given, 0, s.f.view());  // f* = Gamma v
    operators_.cell_gradient(s.p.view(), s.grad_p.view());
    operators_.add_interface_force(1, dt, s.f.view(), s.grad_p.view());  // f* += dt phi G a
    projection_.project_flux(v, dt, dt, s, tally);                       // f = f* - dt G p, with the new p
    rule_.count(tally.pressure_iterations);
    s.earlier_dt = begin.dt;
    return tally;
  }

  void save(Snapshot& snapshot) const override {
    snapshot.cells["liquid"] = operators_.liquid_fractions();
    snapshot.cells["liquid_at_rebuild"] = fraction_at_rebuild_.download();
    snapshot.numbers["velocity_lead"] = {lead_};
    const RebuildRule::State age = rule_.save();
    snapshot.numbers["preconditioner_age"] = {age.solves, age.iterations, age.latest};
  }

  /// The preconditioner is built as it was, so that the next step has the bits of an unbroken run.
  void restore(const Snapshot& snapshot, State& s) override {
    operators_.liquid().set(saved_entry(snapshot.cells, "liquid_at_rebuild", cells_));
    operators_.follow_liquid();
    rebuild();
    const std::vector<Real>& age = saved_entry(snapshot.numbers, "preconditioner_age", 3);
    rule_.restore({age[0], age[1], age[2]});
    lead_ = saved_entry(snapshot.numbers, "velocity_lead", 1)[0];
    operators_.liquid().set(saved_entry(snapshot.cells, "liquid", cells_));
    operators_.follow_liquid();
    operators_.measure(s.u.view());
  }

  void take_over(const Snapshot& snapshot, State& s) override {
    operators_.liquid().set(saved_entry(snapshot.cells, "liquid", cells_));
    operators_.follow_liquid();
    rebuild();
    projection_.renew_flux(s);
    lead_ = saved_entry(snapshot.numbers, "velocity_lead", 1)[0];
  }

 private:
  /// In a leapfrog the velocity leads by half a step. Unless that lead follows the step, one that changes in time with
  /// a wave pumps it up. Returns the time by which it grows.
  Real follow_step(Real dt) {
    if (lead_ == 0) return lead_ = dt / 2;
    const Real growth = std::clamp(dt / 2 - lead_, -most_lead_change * dt, most_lead_change * dt);
    lead_ += growth;
    return growth;
  }

  /// In as many parts as stability needs. They feel the last step's acceleration by the pressure, which is taken out
  /// again at the end, so that a steady state does not depend on their number. It then acts for the time `ahead`.
  Field<Real>& diffuse(Real dt, Real ahead, Real rate, State& s) {
    const int parts =
        static_cast<int>(std::clamp<Real>(std::ceil(dt * rate / diffusion_limit), 1, 10 * most_viscous_parts));
    FieldView<Real> u = s.u.view();
    for (int part = 1; part <= parts; ++part) {
      const FieldTerm pressure{(part == parts ? dt - ahead : 0) - dt / parts, s.grad_p.view()};
      const FieldView<Real> next = stage_u_[part % 2].view();
      operators_.evaluate({.u = u,
                           .start = {1, u},
                           .rate_weight = dt / parts,
                           .pressure = parts > 1 || ahead != 0 ? pressure : FieldTerm{},
                           .next = next});
      u = next;
    }
    return stage_u_[parts % 2];
  }

  void rebuild_quietly() {
    const log::Quiet quiet;
    rebuild();
  }

  void rebuild() {
    operators_.preconditioner().rebuild();
    rule_.reset();
    launch(device_, {0, cells_},
           Axpy<Real>{{1, operators_.liquid().fraction().view()}, {}, fraction_at_rebuild_.view()});
  }

  Device& device_;
  TwoPhaseOperators<D>& operators_;
  MovingRegion initial_liquid_;
  Index cells_;
  std::array<Field<Real>, 2> stage_u_;
  Array<Real> predicted_;
  Projection projection_;
  RebuildRule rule_;
  Array<Real> fraction_at_rebuild_;
  Real lead_ = 0;  ///< Of the velocity over the fraction, in time. None at the start.
};

}  // namespace

std::unique_ptr<Flow> make_two_phase_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                          const FlowSettings& settings, const std::vector<Vec3>& probes) {
  auto geometry = std::make_unique<FlowGeometry>(device, communicator, grid, settings.boundaries);
  return with_dimension(grid.forest.dimension(), [&](auto D) {
    auto operators = std::make_unique<TwoPhaseOperators<D>>(std::move(geometry), settings, probes);
    auto scheme = std::make_unique<TwoPhaseScheme<D>>(device, communicator, *operators, settings);
    return make_fractional_step(device, communicator, std::move(operators), settings, std::move(scheme));
  });
}

}  // namespace eddyline::blocks
