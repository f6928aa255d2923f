#include "discretization/les/energy_budget.hpp"

#include "discretization/les/face_terms.hpp"
#include "discretization/les/wall_model.hpp"

namespace eddyline {

EnergyBudget::EnergyBudget(Device& device, const Communicator& communicator, Operators& operators)
    : communicator_(communicator),
      operators_(operators),
      earlier_(device, operators.layout().cells, operators.layout().dimension),
      earlier_inflow_(device, operators.boundaries().all().size()) {}

/// V u . Gc p = -p M Gamma u, but for the work at the inflows. The fluxes f are free of divergence and Gamma u is not
/// quite, so this is what coupling the two takes.
void EnergyBudget::measure(State& s, FieldView<const Real> buoyancy) {
  const Real share = std::exchange(earlier_share_, 0.5);
  own_ = operators_.face_terms()->energy_rates({s.u.view(), earlier_.view(), share, s.grad_p.view(), buoyancy});
  own_.subgrid += operators_.wall_model().added_dissipation(s.u.view());
  own_.numerical -= operators_.boundaries().inflow_work(s.p.view(), share, earlier_inflow_.view());
  for (Real* rate : {&own_.viscous, &own_.subgrid, &own_.numerical, &own_.input}) *rate /= operators_.total_volume();
}

void EnergyBudget::save(Snapshot& snapshot) const {
  communicator_.sum(snapshot.numbers["energy_budget"] = {own_.numerical, own_.input});
}

void EnergyBudget::restore(const Snapshot& snapshot) {
  if (!snapshot.numbers.contains("energy_budget")) return;
  const std::vector<Real>& saved = saved_entry(snapshot.numbers, "energy_budget", 2);
  own_.numerical = communicator_.is_root() ? saved[0] : 0;
  own_.input = communicator_.is_root() ? saved[1] : 0;
}

}  // namespace eddyline
