#include "discretization/physics/two_phase/two_phase_flow.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/log.hpp"
#include "core/named_range.hpp"
#include "discretization/fields/vectors.hpp"
#include "discretization/physics/fractional_step.hpp"
#include "discretization/physics/two_phase/mixture_operators.hpp"
#include "discretization/poisson/blocks/block_solver.hpp"
#include "discretization/poisson/krylov_pressure_solver.hpp"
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

double rebuild_cost_of(const Cells& cells, const VariablePreconditioner& preconditioner) {
  const double share = cells.communicator().sum(static_cast<double>(cells.count())) / cells.communicator().size();
  return rebuild_cost(cells.device().kind(), share * preconditioner.algebraic_rows_per_cell(), share);
}

/// The fraction moves with the flux of the last step, and the velocity with the force on the new interface: for waves,
/// a leapfrog. The state's Gc p is the whole acceleration by pressure, gravity and surface tension, with its sign
/// turned.
template <int D>
class TwoPhaseFlow final : public FractionalStep<Real> {
 public:
  /// The preconditioner is that of the discretization's solver.
  TwoPhaseFlow(Discretization<Real> discretization, std::unique_ptr<PhaseFields<D>> phases,
               VariablePreconditioner& preconditioner, const FlowSettings& settings)
      : FractionalStep(std::move(discretization), settings, settings.phases->liquid.density),
        s_(equations_.state),
        phases_(std::move(phases)),
        liquid_(phases_->liquid()),
        preconditioner_(preconditioner),
        rule_(rebuild_cost_of(equations_.cells, preconditioner)),
        fraction_at_rebuild_(equations_.cells.device(), equations_.cells.count()) {
    weights_ = {1 / settings.time.cfl.value_or(transport_limit), 1 / (most_viscous_parts * diffusion_limit)};
    equations_.registry.add({.name = "liquid", .remap = Remap::plic, .is_output = true}, liquid_.fraction());
    equations_.registry.add({.name = "liquid_at_rebuild", .remap = Remap::none}, fraction_at_rebuild_);
    equations_.registry.add_derived([this](FlowFields& fields) { phases_->add_interface(fields); });
    monitors_ = make_monitors(settings.monitors, observed(nullptr));
  }

  StepReport start() override {
    upload_vectors(settings_.initial.on(equations_.cells), s_.u);
    equations_.set_time(0);
    liquid_.fill(settings_.phases->initial_liquid);
    follow_liquid();
    rebuild();
    StepTally tally;
    projection_.project_start(tally);
    tally.energy = phases_->integrate(s_.u.view());
    phases_->add_interface_force(0, 1, projection_.spare_flux(), stage_u_[0].view());
    projection_.tighten_for(0.005);  // The first step keeps what this solve leaves over.
    projection_.find_pressure(stage_u_[0], tally);
    phases_->add_interface_force(0, 1, projection_.spare_flux(), s_.grad_p.view());
    return conclude(tally);
  }

  StepReport advance(const TimeStep& step) override {
    const NamedRange range("step");
    const Clock begin = begin_step(step);
    const Real dt = step.dt;
    Operators<Real>& operators = *equations_.operators;
    StepTally tally;

    Field<Real>& v = diffuse(dt, follow_step(dt));   // v = u + dt div(mu (grad u + grad u^T)) / rho
    liquid_.carry(s_.clock, s_.f.view(), v.view());  // a and rho v move with f
    follow_liquid();                                 // rho and phi, from a
    if (rule_.pays()) rebuild_quietly();
    equations_.set_time(s_.clock.time);
    operators.interpolate(1, v.view(), BoundaryValues::given, 0, s_.f.view());  // f* = Gamma v
    operators.cell_gradient(s_.p.view(), s_.grad_p.view());
    phases_->add_interface_force(1, dt, s_.f.view(), s_.grad_p.view());  // f* += dt phi G a
    projection_.project_flux(v, dt, dt, tally);                          // f = f* - dt G p, with the new p
    tally.energy = phases_->integrate(s_.u.view());
    rule_.count(tally.pressure_iterations);
    return end_step(begin, tally);
  }

  Snapshot save_cells() override {
    Snapshot snapshot = FractionalStep::save_cells();
    const RebuildRule::State age = rule_.save();
    snapshot.numbers["preconditioner_age"] = {age.solves, age.iterations, age.latest};
    snapshot.numbers["velocity_lead"] = {lead_};
    return snapshot;
  }

  LimitingCell limiting_cell() override {
    LimitingCell limit = FractionalStep::limiting_cell();
    limit.capillary_rate = phases_->capillary_rate();
    return limit;
  }

  void measure(Readings& row) override {
    phases_->measure(row);
    FractionalStep::measure(row);
  }

  std::vector<std::uint8_t> interface_marks() override { return liquid_.interface_marks(); }

 private:
  /// On the same grid the preconditioner is built as it was, so that the next step has the bits of an unbroken run.
  void resume(const Snapshot& snapshot, Origin origin) override {
    const auto set_liquid = [&](const char* name) {
      liquid_.set(snapshot.cells.at(name));
      follow_liquid();
    };
    lead_ = saved_entry(snapshot.numbers, "velocity_lead", 1)[0];
    set_liquid(origin == Origin::same_grid ? "liquid_at_rebuild" : "liquid");
    rebuild();
    if (origin == Origin::other_grid) return projection_.rebuild_flux();
    const std::vector<Real>& age = saved_entry(snapshot.numbers, "preconditioner_age", 3);
    rule_.restore({age[0], age[1], age[2]});
    set_liquid("liquid");
    phases_->integrate(s_.u.view());
  }

  ForcingScales forcing_scales() const override {
    ForcingScales scales = phases_->scales();
    scales.speed = std::max(scales.speed, equations_.boundaries.scales().speed);
    return scales;
  }

  View<const Real> whole_pressure() override { return phases_->whole_pressure(s_.p.view()); }

  void follow_liquid() {
    phases_->follow_liquid();
    preconditioner_.update_coefficients(phases_->faces().apertures.values);
  }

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
  Field<Real>& diffuse(Real dt, Real ahead) {
    const int parts = static_cast<int>(
        std::clamp<Real>(std::ceil(dt * radii_.diffusion / diffusion_limit), 1, 10 * most_viscous_parts));
    FieldView<Real> u = s_.u.view();
    for (int part = 1; part <= parts; ++part) {
      const FieldTerm<Real> pressure{(part == parts ? dt - ahead : 0) - dt / parts, s_.grad_p.view()};
      const FieldView<Real> next = stage_u_[part % 2].view();
      equations_.momentum->evaluate({.u = u,
                                     .terms = {{{1, u}, parts > 1 || ahead != 0 ? pressure : FieldTerm<Real>{}}},
                                     .rate_weight = dt / parts,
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
    preconditioner_.rebuild();
    rule_.reset();
    launch(equations_.cells.device(), equations_.cells.rows(),
           Axpy<Real>{{1, phases_->fraction()}, {}, fraction_at_rebuild_.view()});
  }

  State<Real>& s_;
  std::unique_ptr<PhaseFields<D>> phases_;
  VolumeOfFluid<D>& liquid_;
  VariablePreconditioner& preconditioner_;
  RebuildRule rule_;
  Array<Real> fraction_at_rebuild_;
  std::array<Field<Real>, 2> stage_u_{equations_.make_velocity(), equations_.make_velocity()};
  Real lead_ = 0;  ///< Of the velocity over the fraction, in time. None at the start.
};

}  // namespace

std::unique_ptr<Flow> make_two_phase_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                          const FlowSettings& settings) {
  const auto geometry = std::make_shared<BlockGeometry>(device, communicator, grid, settings.boundaries);
  return with_dimension(grid.forest.dimension(), [&](auto D) -> std::unique_ptr<Flow> {
    auto phases = std::make_unique<PhaseFields<D>>(*geometry, *settings.phases);
    VariableSolver variable = make_variable_solver(geometry->stencil(), poisson_system(*geometry),
                                                   phases->faces().apertures, settings.pressure.solver);
    Discretization<Real> discretization{
        geometry, std::make_unique<MixtureOperators<D>>(geometry, *phases),
        make_krylov_pressure_solver<Real>(device, std::move(variable.solver), Coefficients::variable),
        std::make_unique<MixtureMomentum<D>>(*geometry, *phases, settings.subgrid)};
    return std::make_unique<TwoPhaseFlow<D>>(std::move(discretization), std::move(phases), *variable.preconditioner,
                                             settings);
  });
}

}  // namespace eddyline::blocks
