#include "discretization/physics/compressible/gas_flow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "core/memory/large_vector.hpp"
#include "discretization/fields/diagnosis.hpp"
#include "discretization/fields/field_registry.hpp"
#include "discretization/monitors/monitor.hpp"
#include "discretization/physics/compressible/initial_gas.hpp"
#include "discretization/physics/compressible/stepper.hpp"
#include "discretization/time/step_control.hpp"

namespace eddyline::compressible {
namespace {

/// Of the sum over the axes, with which both schemes are stable up to one.
constexpr Real default_courant_number = 0.8;

class GasFlow final : public Flow {
 public:
  GasFlow(Device& device, const Communicator& communicator, const BlockGrid& grid, const FlowSettings& settings)
      : settings_(settings.compressible.value()),
        courant_number_(settings.time.cfl.value_or(default_courant_number)),
        cells_(device, communicator, grid),
        boundaries_(gas_, settings.boundaries),
        monitors_(make_monitors<Real>(
            settings.monitors, {cells_, Interpolation::cell, [this](Probes& probes) { return sample(probes); }})) {
    for (int i = 0; i < gas_.components(); ++i) registry_.add_component({gas_.name_of(i)}, no_index, state_, i);
    registry_.add_derived([this](FlowFields& fields) { add_results(fields); });
  }

  StepReport start() override {
    store_initial_gas(gas_, state_.view());
    boundaries_.set_time(0);
    if (settings_.is_magnetic()) boundaries_.require_fitting_field(state_.view(), Inflows::checked);
    totals_ = stepper_->measure(state_);
    update_monitors();
    return report();
  }

  void restore(const Snapshot& snapshot) override {
    if (settings_.is_magnetic() != snapshot.cells.contains("magnetic_field_x")) {
      throw InputError({}, settings_.is_magnetic() ? "the case has a magnetic field, and the saved state has none"
                                                   : "the saved state has a magnetic field, and the case has none");
    }
    if (const Real gamma = saved_entry(snapshot.numbers, "gamma", 1)[0]; gamma != settings_.gamma) {
      throw InputError({},
                       fmt::format("the saved state has a gamma of {}, and another would change its pressure", gamma));
    }
    registry_.restore(snapshot);
    const std::vector<Real>& clock = saved_entry(snapshot.numbers, "clock", 3);
    clock_ = {static_cast<long>(clock[0]), clock[1], clock[2]};
    std::ranges::copy(saved_entry(snapshot.numbers, "gas_totals", GasTotals::count), totals_.values);
    boundaries_.set_time(clock_.time);
    if (settings_.is_magnetic()) boundaries_.require_fitting_field(state_.view(), Inflows::unchecked);
    update_monitors();
    for (const auto& monitor : monitors_) monitor->restore(snapshot);
  }

  Snapshot save() override {
    Snapshot snapshot;
    snapshot.numbers["clock"] = {static_cast<Real>(clock_.step), clock_.time, clock_.dt};
    snapshot.numbers["gamma"] = {settings_.gamma};
    snapshot.numbers["gas_totals"].assign(std::begin(totals_.values), std::end(totals_.values));
    registry_.save(snapshot);
    for (const auto& monitor : monitors_) monitor->save(snapshot);
    return snapshot;
  }

  Clock clock() const override { return clock_; }

  /// Gravity may add as much speed within a step as crosses a cell in it.
  Real stable_step() override {
    const Real rate = std::max(totals_.maximum(0), boundaries_.inflow_rate());
    return courant_number_ / std::hypot(rate, std::sqrt(norm(settings_.gravity) * norm(gas_.inverse_size())));
  }

  /// Shortened until it also suits what the inflows bring within it.
  Real automatic_step() override {
    return shorten_for_forcing(clock_.time, stable_step(), 1.05 * courant_number_,
                               [&](Real time) { return boundaries_.later_inflow_rate(time); });
  }

  LimitingCell limiting_cell() override {
    std::vector<Real> rates(cells_.count());
    std::ranges::transform(download(), rates.begin(),
                           [&](const WholeState& state) { return gas_.signal_rate(gas_.values_of(state)); });
    return {.cell = largest(cells_, rates).cell, .dt = stable_step(), .convection_share = 1};
  }

  StepReport advance(const TimeStep& step) override {
    const NamedRange range("step");
    const Real begin = std::exchange(clock_, {clock_.step + 1, step.end, step.dt}).time;
    take_step(begin, step.dt, 0);
    boundaries_.set_time(clock_.time);
    update_monitors();
    return report();
  }

  void measure(Readings& row) override {
    const NamedRange range("monitors");
    const auto integral = [&](int sum) { return cells_.topology().cell_volume(0) * totals_.sum(sum); };
    row.add(integral(mass_sum), "mass");
    for (int axis = 0; axis < gas_.velocity_components(); ++axis)
      row.add(integral(momentum_sum + axis), "momentum_", letter_of("xyz", axis));
    row.add(integral(energy_sum), "total_energy");
    row.add(mean_of(troubled_sum), "troubled");
    if (settings_.is_magnetic()) row.add(integral(magnetic_sum), "magnetic_energy");
    for (const auto& monitor : monitors_) monitor->measure(row);
  }

  FlowFields fields() override { return registry_.output(); }
  NamedField field(std::string_view name) const override { return primitive_fields()[name]; }

 private:
  /// Waves may speed up within a step, beyond what first order can bear. It is then taken in halves.
  void take_step(Real time, Real dt, int halvings) {
    constexpr int most_halvings = 5;
    if (const std::optional<GasTotals> totals = stepper_->try_step(time, dt, state_)) {
      totals_ = *totals;
    } else if (halvings < most_halvings) {
      if (!std::exchange(has_halved_, true))
        log::warning("{} is too long for the waves in it, and is taken in halves, as later ones may be",
                     step_text(clock_));
      take_step(time, dt / 2, halvings + 1);
      const Real troubled = totals_.sum(troubled_sum);
      take_step(time + dt / 2, dt / 2, halvings + 1);
      totals_.values[troubled_sum] = std::max(troubled, totals_.sum(troubled_sum));
    } else {
      throw ComputationError(
          fmt::format("the flow blew up in {}: even at first order, the density or pressure is not positive in {}",
                      step_text(clock_), to_string(largest(cells_, stepper_->fallbacks()).cell)),
          "try a shorter step, or a gas whose pressure is a larger part of its energy");
    }
  }

  Real mean_of(int sum) const { return totals_.sum(sum) / static_cast<Real>(cells_.topology().rows().total()); }
  StepReport report() const { return {mean_of(kinetic_sum), std::sqrt(mean_of(squared_divergence_sum))}; }

  void update_monitors() {
    for (const auto& monitor : monitors_) monitor->update();
  }

  std::vector<WholeState> download() const {
    std::vector<WholeState> states(cells_.count());
    for (int i = 0; i < gas_.components(); ++i) {
      for (Index row = 0; const Real value : state_.download(i, cells_.count()))
        states[row++][gas_.places()[i]] = value;
    }
    return states;
  }

  FlowFields primitive_fields() const {
    std::vector<NamedField> arrays{{"velocity", 3}, {"pressure"}, {"density"}};
    if (settings_.is_magnetic()) arrays.push_back({"magnetic_field", 3});
    for (NamedField& array : arrays) array.values = large_vector<Real>(Offset{cells_.count()} * array.components);
    std::vector<std::vector<Real>> conserved(gas_.components());
    for (int i = 0; i < gas_.components(); ++i)
      conserved[i] = download_reals(cells_.device(), state_.view().component(i), cells_.count());
    parallel_for(cells_.count(), [&](Offset row) {
      WholeState state{};
      for (int i = 0; i < gas_.components(); ++i) state[gas_.places()[i]] = conserved[i][row];
      const auto [rho, u, p, B] = gas_.values_of(state);
      std::ranges::copy(u.component, &arrays[0].values[3 * row]);
      arrays[1].values[row] = p;
      arrays[2].values[row] = rho;
      if (settings_.is_magnetic()) std::ranges::copy(B.component, &arrays[3].values[3 * row]);
    });
    return {std::move(arrays)};
  }

  /// The degree is that of each cell's reconstruction in the last stage.
  void add_results(FlowFields& fields) {
    std::vector<Real> degrees = stepper_->fallbacks();
    const int degree = settings_.scheme == GasScheme::mood ? settings_.degree : 1;
    parallel_for(cells_.count(), [&](Index row) {
      degrees[row] = degrees[row] == Real{no_fallback} ? degree : Real{first_order} - degrees[row];
    });
    fields.arrays = primitive_fields().arrays;
    const auto density = std::ranges::find(fields.arrays, "density", &NamedField::name);
    const auto added = fields.arrays.insert(density + 1, {"degree", 1, std::move(degrees)});
    fields.arrays.insert(added, {"schlieren", 1, schlieren()});
  }

  std::vector<Real> schlieren() {
    Array<Real> result(cells_.device(), cells_.count());
    const FieldView<Real> density{state_.view().data};
    with_dimension(cells_.dimension(), [&](auto D) {
      boundaries_.stencil().run(
          density, cells_.topology().shape().cells(),
          Schlieren<D>{boundaries_.stencil().view<D>(), gas_.inverse_size(), density.component(0), result.view()});
    });
    return download_reals(cells_.device(), result.view(), cells_.count());
  }

  /// The conserved variables are sampled. Their density is zero on the ranks that lack a probe's cell, which add
  /// nothing.
  std::vector<NamedField> sample(Probes& probes) const {
    std::vector<ProbedField<Real>> conserved;
    for (int i = 0; i < std::min<int>(gas_.components(), WholeGas::count); ++i)
      conserved.push_back({state_.view().component(i)});
    const std::vector<std::vector<Real>> sampled = probes.sample(conserved);
    std::vector<NamedField> variables{{".u"}, {".v"}, {".w"}, {".p"}, {".density"}};
    for (std::size_t probe = 0; probe < sampled[0].size(); ++probe) {
      WholeState state{};
      for (std::size_t i = 0; i < sampled.size(); ++i) state[gas_.places()[i]] = sampled[i][probe];
      const auto [rho, u, p, B] = state[0] > 0 ? gas_.values_of(state) : GasValues{0, {}, 0};
      for (int i = 0; const Real value : {u[0], u[1], u[2], p, rho}) variables[i++].values.push_back(value);
    }
    if (gas_.velocity_components() == 2) variables.erase(variables.begin() + 2);
    return variables;
  }

  GasSettings settings_;
  Real courant_number_;
  blocks::BlockCells cells_;
  GasCells gas_{settings_, cells_};
  GasBoundaries boundaries_;
  Field<Real> state_ = boundaries_.stencil().make_field(gas_.field_components());
  std::unique_ptr<Stepper> stepper_ = make_stepper(gas_, boundaries_);
  FieldRegistry registry_{cells_};
  std::vector<std::unique_ptr<Monitor>> monitors_;
  Clock clock_;
  GasTotals totals_;
  bool has_halved_ = false;
};

}  // namespace

std::unique_ptr<Flow> make_gas_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                    const FlowSettings& settings) {
  return std::make_unique<GasFlow>(device, communicator, grid, settings);
}

}  // namespace eddyline::compressible
