#include "discretization/compressible/gas_flow.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/log.hpp"
#include "discretization/compressible/stepper.hpp"
#include "discretization/flow/diagnosis.hpp"

namespace eddyline::compressible {
namespace {

/// Of the sum over the axes, with which both schemes are stable up to one.
constexpr Real default_courant_number = 0.8;

class GasFlow final : public Flow {
 public:
  GasFlow(Device& device, const Communicator& communicator, const BlockGrid& grid, const FlowSettings& settings,
          const std::vector<Vec3>& probes)
      : device_(device),
        communicator_(communicator),
        settings_(settings.compressible.value()),
        conditions_(settings.boundaries),
        courant_number_(settings.cfl.value_or(default_courant_number)),
        topology_(communicator, grid.forest, grid.part, leaf_width),
        rows_(topology_.rows().owned()),
        cells_(settings_, topology_),
        sides_(device, grid, topology_, conditions_, cells_),
        state_(sides_.stencil().make_field(cells_.components())),
        stepper_(make_stepper(device, topology_, settings_, cells_, sides_)) {
    place_probes(grid, probes);
  }

  StepReport start() override {
    const std::vector<WholeState> states = cells_.initial_states();
    sides_.set_time(0);
    if (settings_.is_magnetic()) sides_.require_fitting_field(states, Inflows::checked);
    std::vector<Real> values(rows_);
    for (int i = 0; i < cells_.components(); ++i) {
      std::ranges::transform(states, values.begin(),
                             [&](const WholeState& state) { return state[cells_.places()[i]]; });
      state_.upload(i, values);
    }
    totals_ = stepper_->measure(state_);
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
    for (int i = 0; i < cells_.components(); ++i)
      state_.upload(i, saved_entry(snapshot.cells, cells_.name_of(i), rows_));
    const std::vector<Real>& clock = saved_entry(snapshot.numbers, "clock", 3);
    clock_ = {static_cast<long>(clock[0]), clock[1], clock[2]};
    std::ranges::copy(saved_entry(snapshot.numbers, "gas_totals", GasTotals::count), totals_.values);
    sides_.set_time(clock_.time);
    if (settings_.is_magnetic()) sides_.require_fitting_field(download(), Inflows::unchecked);
  }

  Snapshot save() override {
    Snapshot snapshot;
    snapshot.numbers["clock"] = {static_cast<Real>(clock_.step), clock_.time, clock_.dt};
    snapshot.numbers["gamma"] = {settings_.gamma};
    snapshot.numbers["gas_totals"].assign(std::begin(totals_.values), std::end(totals_.values));
    for (int i = 0; i < cells_.components(); ++i) snapshot.cells[cells_.name_of(i)] = state_.download(i, rows_);
    return snapshot;
  }

  Clock clock() const override { return clock_; }

  /// Gravity may add as much speed within a step as crosses a cell in it.
  Real stable_step() override {
    const Real rate = std::max(totals_.maximum(0), sides_.inflow_rate());
    return courant_number_ / std::hypot(rate, std::sqrt(norm(settings_.gravity) * norm(cells_.inverse_size())));
  }

  /// Shortened until it also suits what the inflows bring within it.
  Real automatic_step() override {
    for (Real dt = stable_step();;) {
      const Real rate =
          std::max(sides_.later_inflow_rate(clock_.time + dt / 2), sides_.later_inflow_rate(clock_.time + dt));
      if (rate * dt <= 1.05 * courant_number_) return dt;
      dt = std::max(courant_number_ / rate, dt / 2);
    }
  }

  LimitingCell limiting_cell() override {
    std::vector<Real> rates(rows_);
    std::ranges::transform(download(), rates.begin(),
                           [&](const WholeState& state) { return cells_.signal_rate(cells_.values_of(state)); });
    return {.cell = Diagnosis(communicator_, topology_).largest(rates, rates).cell,
            .dt = stable_step(),
            .convection_share = 1};
  }

  StepReport advance(const TimeStep& step) override {
    const NamedRange range("step");
    const Real begin = std::exchange(clock_, {clock_.step + 1, step.end, step.dt}).time;
    take_step(begin, step.dt, 0);
    sides_.set_time(clock_.time);
    return report();
  }

  Observation observe(std::span<const Index> /*boundaries*/) override {
    const NamedRange range("monitors");
    Observation seen{.probes = own_probes()};
    sum_over_ranks(communicator_, seen);
    const auto integral = [&](int sum) { return topology_.cell_volume(0) * totals_.sum(sum); };
    seen.gas = {integral(mass_sum),
                {integral(momentum_sum), integral(momentum_sum + 1), integral(momentum_sum + 2)},
                integral(energy_sum),
                integral(magnetic_sum),
                mean_of(troubled_sum)};
    return seen;
  }

  FlowFields fields() override {
    FlowFields fields{.others = {{"density"}, {"schlieren", 1, schlieren()}, {"degree", 1, stepper_->fallbacks()}}};
    const int degree = settings_.scheme == GasScheme::mood ? settings_.degree : 1;
    for (Real& value : fields.others[2].values) value = value == Real{no_fallback} ? degree : Real{first_order} - value;
    if (settings_.is_magnetic()) fields.others.push_back({"magnetic_field", 3});
    for (const WholeState& state : download()) {
      const GasValues values = cells_.values_of(state);
      fields.velocity.push_back(values.velocity);
      fields.pressure.push_back(values.pressure);
      fields.others[0].values.push_back(values.density);
      if (settings_.is_magnetic())
        std::ranges::copy(values.magnetic_field.component, std::back_inserter(fields.others[3].values));
    }
    return fields;
  }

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
      const std::vector<Real> fallbacks = stepper_->fallbacks();
      throw ComputationError(
          fmt::format("the flow blew up in {}: even at first order, the density or pressure is not positive in {}",
                      step_text(clock_),
                      to_string(Diagnosis(communicator_, topology_).largest(fallbacks, fallbacks).cell)),
          "try a shorter step, or a gas whose pressure is a larger part of its energy");
    }
  }

  Real mean_of(int sum) const { return totals_.sum(sum) / static_cast<Real>(topology_.rows().total()); }
  StepReport report() const { return {mean_of(kinetic_sum), std::sqrt(mean_of(squared_divergence_sum))}; }

  std::vector<WholeState> download() const {
    std::vector<WholeState> states(rows_);
    for (int i = 0; i < cells_.components(); ++i) {
      for (Index row = 0; const Real value : state_.download(i, rows_)) states[row++][cells_.places()[i]] = value;
    }
    return states;
  }

  std::vector<Real> schlieren() {
    Array<Real> result(device_, rows_);
    const FieldView<Real> density{state_.view().data};
    with_dimension(topology_.shape().dimension, [&](auto D) {
      sides_.stencil().run(
          density, topology_.shape().cells(),
          Schlieren<D>{sides_.stencil().view<D>(), cells_.inverse_size(), density.component(0), result.view()});
    });
    return result.download();
  }

  /// A probe has the values of its cell, since a fit would overshoot at a shock.
  void place_probes(const BlockGrid& grid, const std::vector<Vec3>& points) {
    const int per_leaf = topology_.shape().cells();
    std::vector<Index> rows;
    for (const Vec3& point : points) {
      const GlobalIndex cell = find_cell(grid, point, communicator_).value().number;
      const Index leaf = grid.part.position_of(cell / per_leaf);
      owns_probe_.push_back(leaf != no_index);
      if (leaf != no_index) rows.push_back(leaf * per_leaf + static_cast<Index>(cell % per_leaf));
    }
    probe_rows_ = {device_, rows};
    probe_states_ = {device_, std::ssize(rows) * cells_.components()};
  }

  std::vector<ProbeValue> own_probes() {
    std::vector<ProbeValue> probes(owns_probe_.size());
    if (probe_rows_.size() == 0) return probes;
    launch(device_, {0, static_cast<Index>(probe_rows_.size())},
           CopyCells{probe_rows_.view(), state_.view(), probe_states_.view()});
    const std::vector<Real> numbers = probe_states_.download();
    auto number = numbers.begin();
    for (std::size_t i = 0; i < probes.size(); ++i) {
      if (!owns_probe_[i]) continue;
      WholeState state{};
      for (const int place : cells_.places()) state[place] = *number++;
      const GasValues values = cells_.values_of(state);
      probes[i] = {values.velocity, values.pressure, values.density};
    }
    return probes;
  }

  Device& device_;
  Communicator communicator_;
  GasSettings settings_;
  std::vector<BoundaryCondition> conditions_;
  Real courant_number_;
  blocks::LeafTopology topology_;
  Index rows_;
  GasCells cells_;
  Sides sides_;
  Field<Real> state_;
  std::unique_ptr<Stepper> stepper_;
  Clock clock_;
  GasTotals totals_;
  bool has_halved_ = false;
  std::vector<bool> owns_probe_;
  Array<Index> probe_rows_;
  Array<Real> probe_states_;
};

}  // namespace

std::unique_ptr<Flow> make_gas_flow(Device& device, const Communicator& communicator, const BlockGrid& grid,
                                    const FlowSettings& settings, const std::vector<Vec3>& probes) {
  return std::make_unique<GasFlow>(device, communicator, grid, settings, probes);
}

}  // namespace eddyline::compressible
