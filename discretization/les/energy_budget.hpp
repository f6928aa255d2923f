/// Where the kinetic energy goes. Each rate is measured from the fields, and none from the change of the energy, so
/// what they leave unexplained shows the error of the time scheme. Every call but the last two is collective.
#pragma once

#include "discretization/incompressible/state.hpp"

namespace eddyline {

class EnergyBudget {
 public:
  EnergyBudget(Device& device, const Communicator& communicator, Operators& operators);

  /// After `update_viscosity`. Dissipation is that of the present velocity; pressure and forces work on the mean of
  /// the last step.
  void measure(State& s, FieldView<const Real> buoyancy);
  void save(Snapshot& snapshot) const;
  /// After the first `measure`, which knows nothing of the last step.
  void restore(const Snapshot& snapshot);

  /// Of an integral over this rank's cells.
  void add_numerical(Real loss) { own_.numerical += loss / operators_.total_volume(); }
  /// This rank's parts.
  const EnergyRates& rates() const { return own_; }

 private:
  Communicator communicator_;
  Operators& operators_;
  Field<Real> earlier_;
  Array<Real> earlier_inflow_;
  Real earlier_share_ = 0;
  EnergyRates own_;
};

}  // namespace eddyline
