#include "discretization/physics/two_phase/two_phase_flow.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/log.hpp"
#include "core/named_range.hpp"
#include "core/wall_phases.hpp"
#include "discretization/fields/cell_centres.hpp"
#include "discretization/physics/fractional_step.hpp"
#include "discretization/physics/two_phase/leapfrog_kernels.hpp"
#include "discretization/physics/two_phase/mixture_operators.hpp"
#include "discretization/poisson/blocks/variable_solver.hpp"
#include "kernels/solvers/rebuild_rule.hpp"

namespace eddyline::blocks {
namespace {

/// Euler's method, for viscosity.
constexpr Real diffusion_limit = 1.5;
/// A single part with the velocity predicted for its middle, which has the limit of Adams-Bashforth.
constexpr Real midpoint_limit = 0.5;
constexpr int most_viscous_parts = 32;
/// With it, the sweeps keep the fraction within its bounds.
constexpr Real transport_limit = 0.5;
/// A step is at most this many times the lead that the flux has for it.
constexpr Real most_leads = 5;

double rebuild_cost_of(const Cells& cells, const VariablePreconditioner& preconditioner) {
  const double share = cells.communicator().sum(static_cast<double>(cells.count())) / cells.communicator().size();
  return rebuild_cost(cells.device().kind(), share * preconditioner.algebraic_rows_per_cell(), share);
}

/// Velocity Verlet: half a kick, the transport with the flux of the step's middle, and half a kick. The second kick and
/// the next step's first are one, with one projection. The state's u is that of the clock's time, and its flux leads by
/// about half a step. Its Gc p is the whole acceleration by pressure, gravity and surface tension, with its sign
/// turned.
template <int D>
class TwoPhaseFlow final : public FractionalStep<Real> {
 public:
  TwoPhaseFlow(Discretization<Real> discretization, std::unique_ptr<PhaseFields<D>> phases,
               const FlowSettings& settings)
      : FractionalStep(std::move(discretization), settings, settings.phases->liquid.density),
        s_(equations_.state),
        device_(equations_.cells.device()),
        phases_(std::move(phases)),
        liquid_(phases_->liquid()),
        momentum_(dynamic_cast<MixtureMomentum<D>&>(*equations_.momentum)),
        solver_(dynamic_cast<VariableSolver&>(*equations_.pressure_solver)),
        rule_(rebuild_cost_of(equations_.cells, solver_.preconditioner())) {
    weights_ = {1 / settings.time.cfl.value_or(transport_limit), 1 / (most_viscous_parts * diffusion_limit)};
    FieldRegistry& registry = equations_.registry;
    registry.add({.name = "liquid", .remap = Remap::plic, .is_output = true}, liquid_.fraction());
    registry.add({.name = "liquid_at_rebuild", .remap = Remap::none}, fraction_at_rebuild_);
    registry.add({.name = "convection", .remap = Remap::by_mass, .is_optional = true}, convection_);
    registry.add({.name = "acceleration", .remap = Remap::none, .is_optional = true}, acceleration_);
    registry.add_derived([this](FlowFields& fields) { phases_->add_interface(fields); });
    monitors_ = make_monitors(settings.monitors, observed(nullptr));
    solver_.prepare_with([this] {
      update_coefficients();
      rebuild_quietly();
    });
  }

  StepReport start() override {
    const CellCentres centres(equations_.cells);
    settings_.initial.store(centres, {}, s_.u.view());
    equations_.set_time(0);
    liquid_.fill(centres.points(), settings_.phases->initial_liquid);
    follow_liquid();
    rebuild();
    lead_ = 0;
    StepTally tally;
    projection_.project_start(tally);
    tally.energy = phases_->integrate(s_.u.view());
    find_convection();
    equations_.operators->interpolate(1, convection_.view(), BoundaryValues::zero, 0, projection_.spare_flux());
    phases_->add_interface_force(1, 1, projection_.spare_flux(), stage_u_[0].view());
    projection_.tighten_for(0.005);  // The first step keeps what this solve leaves over.
    projection_.find_pressure(convection_.view(), tally);
    phases_->add_interface_force(0, 1, projection_.spare_flux(), s_.grad_p.view());
    return conclude(tally);
  }

  StepReport advance(const TimeStep& step) override {
    const NamedRange range("step");
    const Clock begin = begin_step(step);
    const Real dt = step.dt;
    StepTally tally;

    move_flux_to_middle(begin, step, tally);
    lead_ = lead_after(step, lead_);
    launch(device_, rows(), HalfKick<D>{dt, acceleration_.view(), s_.u.view(), liquid_.velocity()});
    equations_.set_time(begin.time + dt / 2);
    liquid_.carry(s_.clock, middle_flux_.view(), momentum_.fluidity(), s_.u.view());  // a and rho w move with the flux
    follow_transport(dt, lead_);
    follow_liquid();  // rho, mu and phi, from a
    if (rule_.pays()) rebuild_quietly();
    kick(s_.clock.time, dt, tally);
    tally.energy = phases_->integrate(s_.u.view());
    return end_step(begin, tally);
  }

  Snapshot save_numbers() override {
    Snapshot snapshot = FractionalStep::save_numbers();
    const RebuildRule::State age = rule_.save();
    snapshot.numbers["preconditioner_age"] = {age.solves, age.iterations, age.latest};
    if (solver_.has_raised_precision()) snapshot.numbers["double_preconditioner"] = {1};
    return snapshot;
  }

  Snapshot save() override {
    Snapshot snapshot = FractionalStep::save();
    snapshot.numbers["flux_lead"] = {lead_};
    save_fluxes(*equations_.geometry, middle_flux_, "middle_flux", snapshot);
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
    lead_ = snapshot.numbers.contains("flux_lead") ? saved_entry(snapshot.numbers, "flux_lead", 1)[0] : 0;
    if (lead_ > 0) restore_fluxes(*equations_.geometry, snapshot, "middle_flux", middle_flux_);
    if (snapshot.numbers.contains("double_preconditioner")) solver_.raise_precision();
    if (origin == Origin::other_grid) {
      launch(device_, rows(), Axpy<Real>{{1, phases_->fraction()}, {}, liquid_.wide_fraction().component(0)});
      follow_liquid();
      rebuild();
      return projection_.rebuild_flux();
    }
    set_liquid("liquid_at_rebuild");
    rebuild();
    const std::vector<Real>& age = saved_entry(snapshot.numbers, "preconditioner_age", 3);
    rule_.restore({age[0], age[1], age[2]});
    set_liquid("liquid");
    phases_->integrate(s_.u.view());
  }

  std::vector<std::string_view> unsaved_fields() const override { return {"pressure_change"}; }

  ForcingScales forcing_scales() const override {
    ForcingScales scales = phases_->scales();
    scales.speed = std::max(scales.speed, equations_.boundaries.scales().speed);
    return scales;
  }

  View<const Real> whole_pressure() override { return phases_->whole_pressure(s_.p()); }

  Range rows() const { return equations_.cells.rows(); }

  void follow_liquid() {
    phases_->follow_liquid();
    momentum_.follow_liquid();
    update_coefficients();
  }

  void update_coefficients() { solver_.preconditioner().update_coefficients(phases_->faces().apertures.values); }

  /// Half the next step, if that is as long as this one. A step that is cut short leaves the lead as it was, since the
  /// pressure's error is over the length of the kick.
  static Real lead_after(const TimeStep& step, Real lead) {
    return step.dt < lead ? std::min(lead, step.nominal_dt / 2) : step.dt / 2;
  }

  /// Between the last step's and the leading one, which are both free of divergence. Where the flux has no lead, as at
  /// the start and on a new grid, a kick of its own gives it one.
  void move_flux_to_middle(const Clock& begin, const TimeStep& step, StepTally& tally) {
    const Range faces{0, static_cast<Index>(s_.f.size())};
    Real last_dt = begin.dt;
    if (step.dt > most_leads * lead_) {
      launch(device_, faces, Axpy<Real>{{1, s_.f.view()}, {}, middle_flux_.view()});
      copy(s_.u.view(), liquid_.velocity());
      copy(s_.u.view(), stage_u_[0].view());
      lead_ = lead_after(step, step.nominal_dt / 2);
      last_dt = 0;
      kick(begin.time, last_dt, tally);
    }
    const Real share = (last_dt + step.dt) / (last_dt + 2 * lead_);
    launch(device_, faces, Axpy<Real>{{1 - share, middle_flux_.view()}, {share, s_.f.view()}, middle_flux_.view()});
  }

  /// Of the initial velocity, by a transport that is too short to move anything far, and is then undone.
  void find_convection() {
    const Real rate = equations_.cells.communicator().max(radii().convection);
    if (rate == 0) return;
    const std::vector<Real> fractions = liquid_.fraction().download(0, rows().end);
    const Real dt = 1e-3 / rate;
    copy(s_.u.view(), liquid_.velocity());
    liquid_.carry({.time = dt / 2, .dt = dt}, s_.f.view(), momentum_.fluidity(), s_.u.view());
    follow_transport(dt, transport_limit / (2 * rate));
    liquid_.set(fractions);
  }

  void follow_transport(Real dt, Real lead) {
    launch(device_, rows(),
           FollowTransport<D>{phases_->mixture(), dt, lead, phases_->density(), phases_->fraction(), s_.u.view(),
                              liquid_.velocity(), acceleration_.view(), convection_.view(), stage_u_[0].view(),
                              may_be_stiff(dt / 2 + lead) ? s_.grad_p.view() : FieldView<Real>{}});
  }

  /// From the middle of a step that ends at `time` to the lead, with the forces of that time.
  void kick(Real time, Real dt, StepTally& tally) {
    const Real span = dt / 2 + lead_;
    Operators<Real>& operators = *equations_.operators;
    const int earlier_iterations = tally.pressure_iterations;
    equations_.set_time(time);
    Field<Real>& v = diffuse(span);  // v = w + lead convection + span div(mu (grad u + grad u^T)) / rho
    set_leading_time(time);
    operators.interpolate(1, v.view(), BoundaryValues::given, 0, s_.f.view());  // f* = Gamma v
    operators.cell_gradient(s_.p(), s_.grad_p.view());
    phases_->add_interface_force(1, span, s_.f.view(), s_.grad_p.view());  // f* += span phi G a
    projection_.tighten_for(span * radii_.weighted);
    projection_.project_flux(v.view(), span, span, tally);  // f = f* - span G p, with the new p
    launch(device_, rows(),
           Synchronise<D>{dt, lead_, liquid_.velocity(), convection_.view(), acceleration_.view(), s_.u.view()});
    launch(device_, liquid_.cuts().rows(),
           AccelerateCutCells<D>{liquid_.cut_inertia(2 * lead_, s_.f.view(), momentum_.fluidity()), dt / 2,
                                 acceleration_.view(), s_.u.view()});
    equations_.set_time(time);
    rule_.count(tally.pressure_iterations - earlier_iterations);
  }

  /// A boundary's formula need not hold beyond the end of the run. If it fails before, the next step reports that.
  void set_leading_time(Real time) {
    try {
      equations_.set_time(time + lead_);
    } catch (const ComputationError&) {
      equations_.set_time(time - 1e-9 * lead_);  // The boundaries take `time` itself as evaluated.
    }
  }

  /// This rank's.
  SpectralRadii radii() { return momentum_.spectral_radii(s_.u.view(), s_.f.view(), weights_, {}); }

  /// Wherever the liquid may have gone since `radii_` were found.
  bool may_be_stiff(Real span) const {
    return span * std::max(2 * radii_.diffusion, phases_->largest_diffusion_rate()) > midpoint_limit;
  }

  /// By the midpoint rule, whose velocity `stage_u_[0]` holds; or else in as many parts as stability needs. Those feel
  /// the last acceleration by the pressure, which is taken out again at the end, so that a steady state does not depend
  /// on their number.
  Field<Real>& diffuse(Real span) {
    const FieldView<Real> w = liquid_.velocity();
    const FieldTerm<Real> ahead{lead_, convection_.view()};
    const Real stiffness = may_be_stiff(span) ? span * equations_.cells.communicator().max(radii().diffusion) : 0;
    if (stiffness <= midpoint_limit) {
      momentum_.update_stress(stage_u_[0].view());
      momentum_.evaluate(
          {.u = stage_u_[0].view(), .terms = {{{1, w}, ahead}}, .rate_weight = span, .next = stage_u_[1].view()});
      return stage_u_[1];
    }
    const int parts =
        static_cast<int>(std::clamp<Real>(std::ceil(stiffness / diffusion_limit), 1, 10 * most_viscous_parts));
    copy(w, stage_u_[0].view());
    momentum_.update_stress(stage_u_[0].view());
    for (int part = 1; part <= parts; ++part) {
      const FieldView<Real> u = stage_u_[(part - 1) % 2].view();
      const FieldTerm<Real> pressure{(part == parts ? span : 0) - span / parts, s_.grad_p.view()};
      momentum_.evaluate({.u = u,
                          .terms = {{{1, u}, pressure, part == parts ? ahead : FieldTerm<Real>{}}},
                          .rate_weight = span / parts,
                          .next = stage_u_[part % 2].view()});
    }
    return stage_u_[parts % 2];
  }

  void copy(FieldView<const Real> from, FieldView<Real> to) {
    for (int i = 0; i < D; ++i) launch(device_, rows(), Axpy<Real>{{1, from.component(i)}, {}, to.component(i)});
  }

  void rebuild_quietly() {
    const log::Quiet quiet;
    rebuild();
  }

  void rebuild() {
    const InPhase phase(WallPhase::pressure_solver);
    solver_.preconditioner().rebuild();
    rule_.reset();
    launch(device_, rows(), Axpy<Real>{{1, phases_->fraction()}, {}, fraction_at_rebuild_.view()});
  }

  State<Real>& s_;
  Device& device_;
  std::unique_ptr<PhaseFields<D>> phases_;
  VolumeOfFluid<D>& liquid_;
  MixtureMomentum<D>& momentum_;
  VariableSolver& solver_;
  RebuildRule rule_;
  Array<Real> fraction_at_rebuild_{device_, rows().end};
  std::array<Field<Real>, 2> stage_u_{equations_.make_velocity(), equations_.make_velocity()};
  Field<Real> convection_ = equations_.make_velocity();  ///< The acceleration by the last transport.
  Field<Real> acceleration_{device_, rows().end, D};     ///< That by all else, in the last kick.
  Array<Real> middle_flux_{device_, s_.f.size()};        ///< That of the last transport.
  Real lead_ = 0;                                        ///< Of the state's flux over the clock.
};

}  // namespace

std::unique_ptr<Flow> make_two_phase_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                          const FlowSettings& settings) {
  const auto geometry = std::make_shared<BlockGeometry>(device, communicator, grid, settings.boundaries);
  return with_dimension(grid.forest.dimension(), [&](auto D) -> std::unique_ptr<Flow> {
    auto phases = std::make_unique<PhaseFields<D>>(*geometry, *settings.phases);
    const auto make_solver = [&] {
      return std::make_unique<VariableSolver>(*geometry, phases->faces().apertures, settings.pressure.solver);
    };
    Discretization<Real> discretization{geometry, std::make_unique<MixtureOperators<D>>(geometry, *phases),
                                        in_phase(WallPhase::pressure_solver, make_solver),
                                        std::make_unique<MixtureMomentum<D>>(*geometry, *phases, settings.subgrid)};
    return std::make_unique<TwoPhaseFlow<D>>(std::move(discretization), std::move(phases), settings);
  });
}

}  // namespace eddyline::blocks
