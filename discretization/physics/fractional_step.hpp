/// What the fractional-step methods of one and of two phases share: the state, the length of the step, the check for a
/// blow-up, and the monitors. Each kind of flow adds its start and its step.
#pragma once

#include <memory>
#include <vector>

#include "core/parallel/deferred_totals.hpp"
#include "discretization/monitors/change_watch.hpp"
#include "discretization/monitors/monitor.hpp"
#include "discretization/physics/flow.hpp"
#include "discretization/physics/flow_settings.hpp"
#include "discretization/time/equations.hpp"
#include "discretization/time/projection.hpp"

namespace eddyline {

template <class T>
class FractionalStep : public Flow {
 public:
  void restore(const Snapshot& snapshot) final;
  void take_over(const Snapshot& snapshot) final;
  Snapshot save() override;
  Snapshot save_numbers() override;
  std::vector<CellArray> remapped_arrays() final { return equations_.registry.remapped_arrays(widened_); }

  Clock clock() const final { return equations_.state.clock; }
  Real stable_step() override { return 1 / radii_.weighted; }
  Real automatic_step() final;
  LimitingCell limiting_cell() override;

  void measure(Readings& row) override;
  Vec3 force_on(Index boundary) final;
  FlowFields fields() final { return equations_.registry.output(); }
  NamedField field(std::string_view name) const final {
    return equations_.registry.download(name, Selection(equations_.cells));
  }

  void remember_fields() final;
  StepChange change_of_fields() final;

 protected:
  /// The state's pressure, and the energy of a `StepTally`, are over the reference density.
  FractionalStep(Discretization<T> discretization, const FlowSettings& settings, Real reference_density);

  enum class Origin { same_grid, other_grid };

  /// Takes up a snapshot whose state and registered fields are in place. From another grid, there are no fluxes yet.
  virtual void resume(const Snapshot& snapshot, Origin origin) = 0;
  /// The optional registered fields that the next step does not read, or that `resume` can derive.
  virtual std::vector<std::string_view> unsaved_fields() const = 0;
  /// Finds the terms that stay fixed through the next step, and this rank's `radii_`.
  virtual void look_ahead(DeferredTotals& totals);
  /// Before the limits on its growth and by the forcing.
  virtual Real longest_step() { return stable_step(); }
  /// Each cell's two weighted bounds, of the equation that limits the step. Returns the largest sum on this rank.
  virtual Real find_rates(FieldView<T> rates);
  /// That which resolves the flow.
  virtual Real courant_number() const { return 1 / weights_.convection; }
  virtual ForcingScales forcing_scales() const;
  /// The inverse of the longest first step, apart from the forcing.
  virtual Real starting_rate() const { return radii_.weighted; }
  /// With its hydrostatic part.
  virtual View<const T> whole_pressure() { return equations_.state.p(); }

  /// Appends the pressure, the eddy viscosity, Q, and the share that solids leave.
  void add_outputs(const Selection& selection, FlowFields& fields);

  /// What monitors see. `scalar` may be null.
  Observed<T> observed(ScalarTransport<T>* scalar);

  /// Moves the clock to the end of the step, and returns it as it was.
  Clock begin_step(const TimeStep& step);
  StepReport end_step(const Clock& begin, const StepTally& tally);
  /// Throws `ComputationError` if the flow has blown up.
  StepReport conclude(const StepTally& tally);

  FlowSettings settings_;
  Equations<T> equations_;
  Projection<T> projection_;
  std::vector<std::unique_ptr<Monitor>> monitors_;
  RateWeights weights_;
  SpectralRadii radii_;

 private:
  void restore_parts(const Snapshot& snapshot, Origin origin);
  /// Derives from the state what the next step and its length depend on. One all-reduce serves that and the report.
  StepReport survey(const StepTally& tally);
  Real forcing_rate(Real later, Baseline baseline) const;
  std::vector<NamedField> sample(Probes& probes, ScalarTransport<T>* scalar);

  Real reference_density_;
  DeferredTotals totals_;
  ChangeWatch watch_{equations_.cells};
  std::vector<Array<Real>> widened_;  ///< See `FieldRegistry::remapped_arrays`.
  Real top_speed_ = 0;
  Real forced_top_speed_ = 0;
  Real strongest_inflow_ = 0;
};

}  // namespace eddyline
