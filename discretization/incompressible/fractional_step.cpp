#include "discretization/incompressible/fractional_step.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "discretization/incompressible/time_schemes.hpp"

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

void sum_over_ranks(const Communicator& communicator, Observation& seen) {
  std::vector<Real> numbers;
  const auto for_each_number = [&](const auto& visit) {
    for (Vec3& force : seen.forces) std::ranges::for_each(force.component, visit);
    for (ProbeValue& probe : seen.probes) {
      std::ranges::for_each(probe.velocity.component, visit);
      visit(probe.pressure);
    }
    if (!seen.phases) return;
    for (PhaseIntegrals* phase : {&seen.phases->liquid, &seen.phases->gas}) {
      visit(phase->volume);
      std::ranges::for_each(phase->position.component, visit);
      std::ranges::for_each(phase->velocity.component, visit);
    }
    visit(seen.phases->interface_area);
  };
  for_each_number([&](Real number) { numbers.push_back(number); });
  if (numbers.empty()) return;
  communicator.sum(numbers);
  auto sum = numbers.begin();
  for_each_number([&](Real& number) { number = *sum++; });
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
        weights_{1 / settings.cfl.value_or(integrator_->limits().convection), 1 / integrator_->limits().diffusion} {
    if (integrator_->keeps_its_matrix()) state_.corrections.emplace(device, operators_->pressure_solver().rows());
  }

  StepReport start() override {
    set_initial_velocity();
    operators_->set_time(0);
    return finish(integrator_->start(state_));
  }

  void restore(const Snapshot& snapshot) override {
    state_.restore(*operators_, snapshot);
    operators_->set_time(state_.clock.time);
    integrator_->restore(snapshot, state_);
    look_ahead({});
  }

  void take_over(const Snapshot& snapshot) override {
    state_.restore_cells(operators_->layout().cells, snapshot);
    operators_->set_time(state_.clock.time);
    integrator_->take_over(snapshot, state_);
    look_ahead({});
  }

  Snapshot save() override {
    Snapshot snapshot = save_cells();
    state_.save_rest(*operators_, snapshot);
    return snapshot;
  }

  Snapshot save_cells() override {
    Snapshot snapshot = state_.save_cells(operators_->layout().cells);
    integrator_->save(snapshot);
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
    operators_->fastest_rates(state_.u.view(), state_.f.view(), weights_, rates.view());
    const std::vector<Real> convection = rates.download(0, cells);
    std::vector<Real> total = rates.download(1, cells);
    std::ranges::transform(total, convection, total.begin(), std::plus<>());
    const Extreme fastest = diagnosis_.largest(total, convection);
    return {.cell = fastest.cell,
            .dt = 1 / fastest.value,
            .convection_share = fastest.value > 0 ? fastest.companion / fastest.value : 0};
  }

  StepReport advance(const TimeStep& step) override {
    const NamedRange range("step");
    const Clock begin = std::exchange(state_.clock, {.step = state_.clock.step + 1, .time = step.end, .dt = step.dt});
    state_.nominal_dt = step.nominal_dt;
    const Real tau = settings_.damping_time.value_or(step.nominal_dt / 4);
    return finish(integrator_->advance(begin, tau, rates_, state_));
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
    return fields;
  }

  std::vector<Real> velocity_along(int axis) const override {
    return state_.u.download(axis, operators_->layout().cells);
  }
  std::vector<Real> liquid() const override { return operators_->liquid_fractions(); }
  std::vector<std::uint8_t> interface_marks() override { return operators_->interface_marks(); }

 private:
  void set_initial_velocity() {
    const Layout layout = operators_->layout();
    std::vector<std::vector<Real>> components(layout.dimension, std::vector<Real>(layout.cells));
    std::vector<Real> faults(layout.cells, 0);
    for (Index row = 0; row < layout.cells; ++row) {
      if (operators_->fluid_share(row) == 0) continue;
      const Vec3 u = settings_.initial_velocity.at(operators_->label_of(row).centre, 0);
      for (int axis = 0; axis < layout.dimension; ++axis) {
        components[axis][row] = u[axis];
        if (!std::isfinite(u[axis])) faults[row] = 1;
      }
    }
    if (communicator_.any(std::ranges::count(faults, 1) > 0)) {
      throw InputError({},
                       "the initial velocity is not finite in " + to_string(diagnosis_.largest(faults, faults).cell));
    }
    for (int axis = 0; axis < layout.dimension; ++axis) state_.u.upload(axis, components[axis]);
  }

  /// Derives from the state what the next step and its length depend on. One all-reduce serves that and the report.
  StepReport look_ahead(const StepTally& tally) {
    operators_->update_viscosity(state_.u.view());
    const FastestRates own = operators_->fastest_rates(state_.u.view(), state_.f.view(), weights_, {});
    std::array totals{tally.energy, tally.squared_divergence, operators_->backflow(state_.f.view()),
                      own.weighted, own.convection,           own.diffusion};
    communicator_.combine(totals, 3);
    const auto [energy, squared_divergence, backflow, weighted, convection, diffusion] = totals;
    rates_ = {weighted, convection, diffusion};
    const Real volume = operators_->total_volume();
    return {energy / volume, std::sqrt(squared_divergence / volume), backflow, tally.pressure_solves,
            tally.pressure_iterations};
  }

  StepReport finish(const StepTally& tally) {
    StepReport report = look_ahead(tally);
    const Drives drives = operators_->drives();
    const Real speed = std::sqrt(2 * report.kinetic_energy);
    Real& plausible = state_.plausible_speed;
    plausible = std::max(state_.clock.step == 0 ? speed : plausible + state_.clock.dt * drives.force, drives.speed);
    if (!std::isfinite(speed) || (plausible > 0 && speed > absurd_speed_ratio * plausible) ||
        state_.clock.dt * rates_.convection > absurd_courant_number) {
      throw diagnosis_.blow_up(state_.clock, state_.u);
    }
    report.kinetic_energy *= operators_->reference_density();
    return report;
  }

  /// Fluid at rest has no Courant number yet, so the first step goes by what drives it. That may itself start from
  /// zero, and is therefore tried at later and later times.
  Real first_step() {
    constexpr Real shortest = 1e-12;
    constexpr int doublings = 70;
    Real dt = stable_step();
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
};

}  // namespace

std::unique_ptr<Flow> make_fractional_step(Device& device, const Communicator& communicator,
                                           std::unique_ptr<Operators> operators, const FlowSettings& settings,
                                           std::unique_ptr<Integrator> integrator) {
  if (!integrator) integrator = std::make_unique<TimeSchemes>(device, communicator, *operators, settings);
  return std::make_unique<FractionalStep>(device, communicator, std::move(operators), settings, std::move(integrator));
}

}  // namespace eddyline
