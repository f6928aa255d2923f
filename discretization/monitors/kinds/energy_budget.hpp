#pragma once

#include "discretization/input/tables.hpp"
#include "discretization/monitors/monitor.hpp"

namespace eddyline {

/// Where the kinetic energy goes, in m^2/s^3. Each rate is measured from the fields, and none from the change of the
/// energy, so what they leave unexplained shows the error of the time scheme. Dissipation is that of the present
/// velocity; pressure and forces work on the mean of the last step.
template <class T>
class EnergyBudgetMonitor final : public Monitor {
 public:
  explicit EnergyBudgetMonitor(const Observed<T>& flow)
      : equations_(*flow.equations),
        momentum_(*flow.momentum),
        upwind_(flow.upwind),
        earlier_(flow.cells.device(), flow.cells.count(), flow.cells.dimension()),
        earlier_inflow_(flow.cells.device(), equations_.boundaries.all().size()) {}

  /// V u . Gc p = -p M Gamma u, but for the work at the inflows. The fluxes f are free of divergence and Gamma u is not
  /// quite, so this is what the Rhie-Chow interpolation takes.
  void update() override {
    State<T>& s = equations_.state;
    Sources<T>& sources = equations_.sources;
    const Boundaries& boundaries = equations_.boundaries;
    const Real share = std::exchange(earlier_share_, 0.5);
    equations_.find_pressure_gradient();
    own_ = momentum_.energy_rates({s.u.view(), earlier_.view(), T(share), s.grad_p.view(), sources.explicit_force(),
                                   sources.balanced_in_cells(), sources.drag(), s.f.view(), upwind_()});
    own_.viscous -= momentum_.wall_model().viscosity() * boundaries.curved_slip_work<T>(s.u.view());
    if (boundaries.scales().flow > 0) {
      const InflowWork<T> kernel{boundaries.view(), boundaries.given_velocities(), s.p(), share,
                                 earlier_inflow_.view()};
      own_.numerical -= reduce(boundaries.device(), boundaries.all(), kernel).sum(0);
    }
    for (Real* rate : {&own_.viscous, &own_.subgrid, &own_.numerical, &own_.input})
      *rate /= equations_.cells.total_volume();
  }

  void measure(Readings& row) override {
    row.add_sum(own_.viscous, "viscous_dissipation");
    row.add_sum(own_.subgrid, "subgrid_dissipation");
    row.add_sum(own_.numerical, "numerical_dissipation");
    row.add_sum(own_.input, "power_input");
  }

  void save(Snapshot& snapshot) const override {
    equations_.cells.communicator().sum(snapshot.numbers["energy_budget"] = {own_.numerical, own_.input});
  }

  /// The first `update` knew nothing of the last step.
  void restore(const Snapshot& snapshot) override {
    if (!snapshot.numbers.contains("energy_budget")) return;
    const std::vector<Real>& saved = saved_entry(snapshot.numbers, "energy_budget", 2);
    const bool is_root = equations_.cells.communicator().is_root();
    own_.numerical = is_root ? saved[0] : 0;
    own_.input = is_root ? saved[1] : 0;
  }

 private:
  Equations<T>& equations_;
  OnePhaseMomentum<T>& momentum_;
  std::function<View<const T>()> upwind_;
  Field<T> earlier_;
  Array<Real> earlier_inflow_;
  Real earlier_share_ = 0;
  EnergyRates own_;
};

struct EnergyBudget {
  // clang-format off
  static std::vector<TableKeys> keys() {
    return {{.name = "output", .physics = Physics::one_phase, .keys = {
              {.name = "budget", .type = KeyType::flag, .preset = "false", .meaning = "Whether the history has the energy budget."}}}};
  }
  // clang-format on

  static std::vector<EnergyBudget> read(const Tables& tables) {
    const Section output = tables.one("output");
    return std::vector<EnergyBudget>(output.has("budget") && output.flag("budget") ? 1 : 0);
  }

  template <class T>
  std::unique_ptr<Monitor> make(const Observed<T>& flow) const {
    return std::make_unique<EnergyBudgetMonitor<T>>(flow);
  }
};

}  // namespace eddyline
