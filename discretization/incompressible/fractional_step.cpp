#include "discretization/incompressible/fractional_step.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "discretization/incompressible/cell_values.hpp"
#include "discretization/incompressible/time_schemes.hpp"
#include "discretization/incompressible/upload_vectors.hpp"
#include "discretization/les/energy_budget.hpp"
#include "discretization/les/flow_rate.hpp"
#include "discretization/les/results.hpp"

namespace eddyline {
namespace {

/// From one automatic step to the next.
constexpr Real max_growth = 1.25;
/// A step that ends with this Courant number has blown up, even if its numbers are still finite.
constexpr Real absurd_courant_number = 100;
/// So has a flow whose root mean square is this many times the speed that its drives can account for.
constexpr Real absurd_speed_ratio = 1000;
/// The share of the Courant limit that the drives' change within a step may take.
constexpr Real drives_share = 0.25;

/// Upwinding takes steps of Euler's method, which at a large share must be shorter.
Real convection_weight(const FlowSettings& settings, const StabilityLimits& limits) {
  return 1 / settings.cfl.value_or(limits.convection / std::max(1.0, 1.5 * settings.upwind));
}

class FractionalStep final : public Flow {
 public:
  FractionalStep(Device& device, const Communicator& communicator, std::unique_ptr<Operators> operators,
                 const FlowSettings& settings, std::unique_ptr<Integrator> integrator)
      : device_(device),
        communicator_(communicator),
        settings_(settings),
        operators_(std::move(operators)),
        diagnosis_(communicator, *operators_),
        integrator_(std::move(integrator)),
        state_(device, operators_->layout()),
        weights_{convection_weight(settings, integrator_->limits()), 1 / integrator_->limits().diffusion} {
    if (integrator_->keeps_its_matrix()) state_.corrections.emplace(device, operators_->pressure_solver().rows());
    if (settings.bulk_velocity) flow_rate_.emplace(device, communicator, *operators_, *settings.bulk_velocity);
    if (settings.scalar) scalar_.emplace(device, communicator, *operators_, settings, state_);
    if (settings.has_budget) budget_.emplace(device, communicator, *operators_);
    results_ = std::make_unique<FlowResults>(device, communicator, *operators_, settings, state_,
                                             scalar_ ? &*scalar_ : nullptr);
  }

  StepReport start() override {
    const std::vector<Vec3> initial = initial_velocities(*operators_, communicator_, settings_);
    operators_->set_time(0);
    if (scalar_) scalar_->start();
    StepTally tally;
    const auto start_with = [&](const Vec3& shift) {
      std::vector<Vec3> u = initial;
      for (Index row = 0; row < std::ssize(u); ++row) u[row] += operators_->fluid_share(row) > 0 ? shift : Vec3{};
      upload_vectors(u, state_.u);
      tally = integrator_->start(state_);
    };
    flow_rate_ ? flow_rate_->start(start_with, state_) : start_with({});
    return finish(tally);
  }

  void restore(const Snapshot& snapshot) override {
    state_.restore(*operators_, snapshot);
    operators_->set_time(state_.clock.time);
    integrator_->restore(snapshot, state_);
    resume(snapshot);
  }

  void take_over(const Snapshot& snapshot) override {
    state_.restore_cells(operators_->layout().cells, snapshot);
    operators_->set_time(state_.clock.time);
    integrator_->take_over(snapshot, state_);
    resume(snapshot);
  }

  Snapshot save() override {
    Snapshot snapshot = save_cells();
    state_.save_rest(*operators_, snapshot);
    if (scalar_) snapshot.cells["fluid_weights"] = fluid_weights(*operators_);  // For a start on another grid.
    return snapshot;
  }

  Snapshot save_cells() override {
    Snapshot snapshot = state_.save_cells(operators_->layout().cells);
    integrator_->save(snapshot);
    if (flow_rate_) flow_rate_->save(snapshot);
    if (scalar_) scalar_->save(snapshot);
    if (budget_) budget_->save(snapshot);
    results_->save(snapshot);
    return snapshot;
  }

  Clock clock() const override { return state_.clock; }
  Real stable_step() override { return 1 / rates_.weighted; }

  Real automatic_step() override {
    if (state_.clock.step == 0) return first_step();
    Real dt = std::min(stable_step(), max_growth * state_.nominal_dt);
    while (outruns_drives(dt)) dt /= max_growth;
    return dt;
  }

  LimitingCell limiting_cell() override {
    const Index cells = operators_->layout().cells;
    Field<Real> rates(device_, cells, 2);
    const Real own = operators_->fastest_rates(state_.u.view(), state_.f.view(), weights_, rates.view()).weighted;
    if (scalar_ && communicator_.max(own) < rates_.weighted) scalar_->limits(rates.view());
    const std::vector<Real> convection = rates.download(0, cells);
    std::vector<Real> total = rates.download(1, cells);
    std::ranges::transform(total, convection, total.begin(), std::plus<>());
    const Extreme fastest = diagnosis_.largest(total, convection);
    return {.cell = fastest.cell,
            .dt = 1 / fastest.value,
            .convection_share = fastest.value > 0 ? fastest.companion / fastest.value : 0,
            .capillary_rate = operators_->capillary_rate()};
  }

  StepReport advance(const TimeStep& step) override {
    const NamedRange range("step");
    const Clock begin = std::exchange(state_.clock, {.step = state_.clock.step + 1, .time = step.end, .dt = step.dt});
    state_.nominal_dt = step.nominal_dt;
    const Real tau = settings_.damping_time.value_or(step.nominal_dt / 4);
    if (scalar_) scalar_->begin_step();
    const StepTally tally = integrator_->advance(begin, tau, rates_, state_);
    if (scalar_) scalar_->end_step();
    const StepReport report = finish(tally);
    results_->sample();
    return report;
  }

  Observation observe(std::span<const Index> boundaries) override {
    const NamedRange range("monitors");
    Observation seen{.phases = operators_->observe_phases()};
    if (!boundaries.empty() || operators_->has_probes()) {
      const View<const Real> p = operators_->whole_pressure(state_.p.view());
      seen.probes = operators_->sample_probes(state_.u.view(), p);
      for (ProbeValue& probe : seen.probes) probe.pressure *= operators_->reference_density();
      for (const Index boundary : boundaries) seen.forces.push_back(operators_->force_on(boundary, state_.u.view(), p));
    }
    if (flow_rate_) flow_rate_->observe(seen);
    if (scalar_) scalar_->observe(seen);
    if (budget_) seen.budget = budget_->rates();
    seen.mean_scalar = mean_scalar_;
    sum_over_ranks(communicator_, seen);
    return seen;
  }

  FlowFields fields() override {
    const Layout layout = operators_->layout();
    FlowFields fields{.velocity = std::vector<Vec3>(layout.cells), .pressure = std::vector<Real>(layout.cells)};
    device_.copy(operators_->whole_pressure(state_.p.view()).data, layout.cells * sizeof(Real), fields.pressure.data(),
                 Stream::main);
    device_.wait(Stream::main);
    for (Real& p : fields.pressure) p *= operators_->reference_density();
    for (int axis = 0; axis < layout.dimension; ++axis) {
      const std::vector<Real> component = velocity_along(axis);
      for (Index row = 0; row < layout.cells; ++row) fields.velocity[row][axis] = component[row];
    }
    operators_->derive_fields(state_.u.view(), fields);
    fields.others = results_->cell_fields();
    return fields;
  }
  WallFields wall_fields() override { return results_->wall_fields(); }
  std::vector<FlowProfile> profiles() override { return results_->profiles(); }
  std::optional<TimeSpan> averaged_span() const override { return results_->averaged_span(); }

  std::vector<Real> velocity_along(int axis) const override {
    return state_.u.download(axis, operators_->layout().cells);
  }
  std::vector<Real> liquid() const override { return operators_->liquid_fractions(); }
  std::vector<std::uint8_t> interface_marks() override { return operators_->interface_marks(); }

 private:
  /// A part that the snapshot lacks starts afresh, but a flow rate is refused.
  void resume(const Snapshot& snapshot) {
    if (flow_rate_) flow_rate_->restore(snapshot);
    if (scalar_) scalar_->restore(snapshot);
    look_ahead({});
    if (budget_) budget_->restore(snapshot);
    results_->restore(snapshot);
  }

  /// Derives from the state what the next step and its length depend on. One all-reduce serves that and the report.
  StepReport look_ahead(const StepTally& tally) {
    operators_->update_viscosity(state_.u.view());
    if (budget_) budget_->measure(state_, scalar_ ? scalar_->buoyancy() : FieldView<const Real>{});
    if (settings_.upwind > 0) {
      const Real loss = operators_->face_terms()->add_upwinding(state_.u.view(), state_.f.view());
      if (budget_) budget_->add_numerical(loss);
    }
    const FastestRates own = operators_->fastest_rates(state_.u.view(), state_.f.view(), weights_, {});
    const ScalarLimits limits = scalar_ ? scalar_->limits({}) : ScalarLimits{};
    std::array totals{tally.energy,
                      tally.squared_divergence,
                      operators_->backflow(state_.f.view()),
                      flow_rate_ ? flow_rate_->own_bulk(state_) : 0,
                      scalar_ ? scalar_->own_mean() : 0,
                      std::max(own.weighted, limits.rate),
                      own.convection,
                      own.diffusion,
                      limits.buoyancy};
    communicator_.combine(totals, 5);
    const auto [energy, squared_divergence, backflow, bulk, scalar, weighted, convection, diffusion, buoyancy] = totals;
    rates_ = {weighted, convection, diffusion};
    mean_scalar_ = scalar;
    largest_buoyancy_ = buoyancy;
    if (flow_rate_) flow_rate_->note(bulk);
    const Real volume = operators_->total_volume();
    return {energy / volume, std::sqrt(squared_divergence / volume), backflow, tally.pressure_solves,
            tally.pressure_iterations};
  }

  StepReport finish(const StepTally& tally) {
    StepReport report = look_ahead(tally);
    Drives drives = operators_->drives();
    drives.force += largest_buoyancy_;
    const Real speed = std::sqrt(2 * report.kinetic_energy);
    Real& plausible = state_.plausible_speed;
    plausible = std::max(state_.clock.step == 0 ? speed : plausible + state_.clock.dt * drives.force, drives.speed);
    if (!std::isfinite(speed) || (plausible > 0 && speed > absurd_speed_ratio * plausible) ||
        state_.clock.dt * rates_.convection > absurd_courant_number) {
      throw diagnosis_.blow_up(state_.clock, state_.u, operators_->layout().cells);
    }
    if (!std::isfinite(mean_scalar_)) {
      const std::vector<Real> values = scalar_->download();
      throw ComputationError("the scalar blew up in " + step_text(state_.clock) + ": it is not finite in " +
                                 to_string(diagnosis_.largest(values, values).cell),
                             "try a shorter step");
    }
    if (flow_rate_ && state_.clock.step > 0) flow_rate_->steer(state_);
    report.kinetic_energy *= operators_->reference_density();
    return report;
  }

  /// Fluid at rest has no Courant number yet, so the first step goes by what drives it. That may itself start from
  /// zero, and is therefore tried at later and later times.
  Real first_step() {
    constexpr Real shortest = 1e-12;
    constexpr int doublings = 70;
    Real dt = 1 / std::max(rates_.weighted, scalar_ ? scalar_->heating_rate() : 0);
    for (int i = 0; i < doublings && std::ldexp(shortest, i - 1) < dt; ++i) {
      const Real driven = 1 / (weights_.convection * operators_->driving_rate(std::ldexp(shortest, i), Baseline::rest));
      dt = std::min(dt, std::max(driven, std::ldexp(shortest, i - 1)));
    }
    return dt;
  }

  /// Whether the drives change too much within a step. The golden section keeps a whole period from hiding in it.
  bool outruns_drives(Real dt) const {
    const auto is_too_fast = [&](Real share) {
      const Real rate = operators_->driving_rate(state_.clock.time + share * dt, Baseline::present);
      return dt * weights_.convection * rate > drives_share;
    };
    return is_too_fast(1) || is_too_fast(0.382);
  }

  Device& device_;
  Communicator communicator_;
  FlowSettings settings_;
  std::unique_ptr<Operators> operators_;
  Diagnosis diagnosis_;
  std::unique_ptr<Integrator> integrator_;
  State state_;
  RateWeights weights_;
  FastestRates rates_;
  std::optional<FlowRate> flow_rate_;
  std::optional<ScalarTransport> scalar_;
  std::optional<EnergyBudget> budget_;
  std::unique_ptr<FlowResults> results_;
  Real mean_scalar_ = 0;
  Real largest_buoyancy_ = 0;
};

}  // namespace

std::unique_ptr<Flow> make_fractional_step(Device& device, const Communicator& communicator,
                                           std::unique_ptr<Operators> operators, const FlowSettings& settings,
                                           std::unique_ptr<Integrator> integrator) {
  if (!integrator) integrator = std::make_unique<TimeSchemes>(device, communicator, *operators, settings);
  return std::make_unique<FractionalStep>(device, communicator, std::move(operators), settings, std::move(integrator));
}

}  // namespace eddyline
