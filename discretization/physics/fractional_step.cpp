#include "discretization/physics/fractional_step.hpp"

#include <algorithm>
#include <cmath>

#include "core/memory/large_vector.hpp"
#include "core/named_range.hpp"
#include "discretization/fields/diagnosis.hpp"
#include "discretization/time/step_control.hpp"

namespace eddyline {
namespace {

/// An explicit step that ends with this Courant number has blown up, even if its numbers are still finite.
constexpr Real absurd_courant_number = 100;
/// So has a flow whose root mean square is this many times the speed that its forcing can account for.
constexpr Real absurd_speed_ratio = 1000;
/// And one that is somewhere this many times faster than its forcing ever made it.
constexpr Real absurd_top_speed_ratio = 50;
/// The share of the Courant limit that the change of the forcing within a step may take.
constexpr Real forcing_share = 0.25;

}  // namespace

template <class T>
FractionalStep<T>::FractionalStep(Discretization<T> discretization, const FlowSettings& settings,
                                  Real reference_density)
    : settings_(settings),
      equations_(std::move(discretization), settings.sources),
      projection_(equations_, settings.pressure.tolerance),
      reference_density_(reference_density) {
  equations_.registry.add_derived([this](FlowFields& fields) { add_outputs(Selection(equations_.cells), fields); });
}

template <class T>
Clock FractionalStep<T>::begin_step(const TimeStep& step) {
  State<T>& s = equations_.state;
  projection_.tighten_for(step.dt * radii_.weighted);
  s.nominal_dt = step.nominal_dt;
  return std::exchange(s.clock, {.step = s.clock.step + 1, .time = step.end, .dt = step.dt});
}

template <class T>
StepReport FractionalStep<T>::end_step(const Clock& begin, const StepTally& tally) {
  equations_.state.earlier_dt = begin.dt;
  const StepReport report = conclude(tally);
  equations_.sources.end_step();
  return report;
}

template <class T>
void FractionalStep<T>::look_ahead(DeferredTotals& /*totals*/) {
  State<T>& s = equations_.state;
  equations_.momentum->update_viscosity(s.u.view());
  radii_ = equations_.momentum->spectral_radii(s.u.view(), s.f.view(), weights_, {});
}

template <class T>
StepReport FractionalStep<T>::survey(const StepTally& tally) {
  State<T>& s = equations_.state;
  look_ahead(totals_);
  for (const auto& monitor : monitors_) monitor->update();

  StepReport report{tally.energy, tally.squared_divergence, equations_.boundaries.template backflow<T>(s.f.view()),
                    tally.pressure_solves, tally.pressure_iterations};
  for (Real* sum : {&report.kinetic_energy, &report.divergence, &report.backflow}) totals_.sum(*sum);
  for (Real* radius : {&radii_.weighted, &radii_.convection, &radii_.diffusion}) totals_.maximum(*radius);
  for (Real* sum : {&radii_.squares, &radii_.fourth_powers}) totals_.sum(*sum);
  totals_.maximum(top_speed_ = tally.top_speed);
  equations_.sources.add_totals(totals_);
  totals_.complete(equations_.cells.communicator());

  report.kinetic_energy /= equations_.cells.total_volume();
  report.divergence = std::sqrt(report.divergence / equations_.cells.total_volume());
  return report;
}

template <class T>
StepReport FractionalStep<T>::conclude(const StepTally& tally) {
  State<T>& s = equations_.state;
  StepReport report = survey(tally);
  const ForcingScales forcing = forcing_scales();
  const Real speed = std::sqrt(2 * report.kinetic_energy);
  Real& plausible = s.plausible_speed;
  plausible = std::max(s.clock.step == 0 ? speed : plausible + s.clock.dt * forcing.acceleration, forcing.speed);
  // A contraction can raise the speed by any factor, but the flow follows its inflows at once.
  if (forced_top_speed_ == 0 || forcing.acceleration > 0 || forcing.flow > strongest_inflow_ || settings_.phases) {
    forced_top_speed_ = std::max(forced_top_speed_, top_speed_);
  }
  strongest_inflow_ = std::max(strongest_inflow_, forcing.flow);
  if (!std::isfinite(speed) || top_speed_ > absurd_top_speed_ratio * std::max(forced_top_speed_, plausible) ||
      (plausible > 0 && speed > absurd_speed_ratio * plausible) ||
      (tally.momentum_iterations == 0 && s.clock.dt * radii_.convection > absurd_courant_number)) {
    throw blow_up(equations_.cells, s.clock, s.u.view());
  }
  report.kinetic_energy *= reference_density_;
  return report;
}

template <class T>
ForcingScales FractionalStep<T>::forcing_scales() const {
  ForcingScales scales = equations_.boundaries.scales();
  scales.acceleration = equations_.sources.largest();
  return scales;
}

template <class T>
Real FractionalStep<T>::forcing_rate(Real later, Baseline baseline) const {
  return std::max(equations_.boundaries.forcing_rate(later, baseline),
                  equations_.sources.forcing_rate(later, baseline)) /
         courant_number();
}

template <class T>
Real FractionalStep<T>::automatic_step() {
  const State<T>& s = equations_.state;
  const Real longest = longest_step();
  if (s.clock.step == 0)
    return shorten_first_step(std::min(longest, 1 / starting_rate()),
                              [&](Real t) { return forcing_rate(t, Baseline::rest); });
  return shorten_for_forcing(s.clock.time, std::min(longest, max_step_growth * s.nominal_dt), forcing_share,
                             [&](Real t) { return forcing_rate(t, Baseline::present); });
}

template <class T>
Real FractionalStep<T>::find_rates(FieldView<T> rates) {
  return equations_.momentum->spectral_radii(equations_.state.u.view(), equations_.state.f.view(), weights_, rates)
      .weighted;
}

template <class T>
LimitingCell FractionalStep<T>::limiting_cell() {
  const Cells& cells = equations_.cells;
  Field<T> rates(cells.device(), cells.count(), 2);
  find_rates(rates.view());
  const std::vector<Real> convection = converted<Real>(rates.download(0, cells.count()));
  std::vector<Real> total = converted<Real>(rates.download(1, cells.count()));
  std::ranges::transform(total, convection, total.begin(), std::plus<>());
  const Extreme fastest = largest(cells, total, convection);
  return {fastest.cell, 1 / fastest.value, fastest.value > 0 ? fastest.companion / fastest.value : 0};
}

template <class T>
Snapshot FractionalStep<T>::save_numbers() {
  Snapshot snapshot;
  equations_.state.save(snapshot);
  equations_.sources.save(snapshot);
  for (const auto& monitor : monitors_) monitor->save(snapshot);
  return snapshot;
}

template <class T>
Snapshot FractionalStep<T>::save() {
  Snapshot snapshot = save_numbers();
  equations_.registry.save(snapshot, unsaved_fields());
  save_fluxes(*equations_.geometry, equations_.state.f, "flux", snapshot);
  equations_.pressure_solver->save(snapshot);
  return snapshot;
}

template <class T>
void FractionalStep<T>::restore(const Snapshot& snapshot) {
  equations_.registry.restore(snapshot);
  restore_fluxes(*equations_.geometry, snapshot, "flux", equations_.state.f);
  equations_.pressure_solver->restore(snapshot);
  restore_parts(snapshot, Origin::same_grid);
}

template <class T>
void FractionalStep<T>::take_over(const Snapshot& snapshot) {
  equations_.registry.take_remapped(widened_);
  restore_parts(snapshot, Origin::other_grid);
}

template <class T>
void FractionalStep<T>::restore_parts(const Snapshot& snapshot, Origin origin) {
  equations_.state.restore(snapshot);
  equations_.set_time(equations_.state.clock.time);
  equations_.sources.restore(snapshot);
  resume(snapshot, origin);
  survey({});
  for (const auto& monitor : monitors_) monitor->restore(snapshot);
}

template <class T>
Observed<T> FractionalStep<T>::observed(ScalarTransport<T>* scalar) {
  return {.cells = equations_.cells,
          .interpolation = Interpolation::least_squares,
          .sample = [this, scalar](Probes& probes) { return sample(probes, scalar); },
          .equations = &equations_,
          .boundary_groups = &settings_.boundary_groups,
          .force_on =
              [this](Index boundary) {
                return equations_.momentum->force_on(boundary, equations_.state.u.view(), whole_pressure());
              },
          .scalar = scalar};
}

template <class T>
std::vector<NamedField> FractionalStep<T>::sample(Probes& probes, ScalarTransport<T>* scalar) {
  const int dimension = equations_.cells.dimension();
  std::vector<NamedField> variables{{".u"}, {".v"}, {".w"}};
  std::vector<ProbedField<T>> fields(dimension);
  variables.resize(dimension);
  for (int axis = 0; axis < dimension; ++axis) fields[axis] = {equations_.state.u.view().component(axis)};
  variables.push_back({".p"});
  fields.push_back({whole_pressure(), true});
  if (scalar != nullptr) {
    variables.push_back({".T"});
    fields.push_back({scalar->values()});
  }
  for (int i = 0; std::vector<Real> & values : probes.sample(fields)) variables[i++].values = std::move(values);
  for (Real& p : variables[dimension].values) p *= reference_density_;
  return variables;
}

template <class T>
void FractionalStep<T>::measure(Readings& row) {
  const NamedRange range("monitors");
  equations_.sources.measure(row);
  for (const auto& monitor : monitors_) monitor->measure(row);
}

template <class T>
Vec3 FractionalStep<T>::force_on(Index boundary) {
  Vec3 force = observed(nullptr).force_on(boundary);
  equations_.cells.communicator().sum(force.component);
  return force;
}

template <class T>
void FractionalStep<T>::add_outputs(const Selection& selection, FlowFields& fields) {
  const Cells& cells = equations_.cells;
  std::vector<Real> p = selection.download(whole_pressure());
  if (reference_density_ != 1) parallel_for(selection.count(), [&](Index i) { p[i] *= reference_density_; });
  fields.arrays.push_back({"pressure", 1, std::move(p)});

  equations_.momentum->add_outputs(equations_.state.u.view(), selection, fields);
  if (!cells.has_solids()) return;
  fields.arrays.push_back({"fluid_share", 1, large_vector<Real>(selection.count(), [&](Index i) {
                             return cells.fluid_share(selection.row(i));
                           })});
}

template <class T>
void FractionalStep<T>::remember_fields() {
  if constexpr (std::is_same_v<T, float>)
    watch_.remember(equations_.state.u.view(), equations_.registry.floats_of("scalar"));
}

template <class T>
StepChange FractionalStep<T>::change_of_fields() {
  if constexpr (std::is_same_v<T, float>) {
    const State<T>& s = equations_.state;
    return watch_.measure(s.u.view(), equations_.registry.floats_of("scalar"), s.p(), s.clock.dt);
  }
  return {};
}

template class FractionalStep<float>;
template class FractionalStep<double>;

}  // namespace eddyline
