/// A flow as a driver sees it. Every call that is not `const` is collective.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "discretization/fields/cell_array.hpp"
#include "discretization/fields/cell_label.hpp"
#include "discretization/fields/clock.hpp"
#include "discretization/fields/flow_fields.hpp"
#include "discretization/fields/readings.hpp"
#include "discretization/fields/snapshot.hpp"
#include "discretization/fields/step_change.hpp"

namespace eddyline {

/// What a step, or the start, leaves to be recorded.
struct StepReport {
  Real kinetic_energy = 0;  ///< The volume mean of |u|^2 / 2, or where density varies of rho |u|^2 / 2.
  Real divergence = 0;      ///< Its root mean square over the volume. In a compressible flow, of the magnetic field.
  Real backflow = 0;        ///< The share of the outflows' area through which fluid enters.
  int pressure_solves = 0;
  int pressure_iterations = 0;
};

/// The cell with the smallest stable step.
struct LimitingCell {
  CellLabel cell;
  Real dt = 0;
  Real convection_share = 0;  ///< Of 1 / dt; diffusion makes the rest.
  Real capillary_rate = 0;    ///< The inverse of the step that surface tension alone would allow.
};

class Flow {
 public:
  virtual ~Flow() = default;

  /// Sets the initial velocity, makes it free of divergence and finds its pressure.
  /// Throws `InputError` if more flows into a sealed region than out of it.
  virtual StepReport start() = 0;
  /// Takes the place of `start`. Throws `InputError` if an entry of `save` is missing or has another length.
  virtual void restore(const Snapshot& snapshot) = 0;
  virtual Snapshot save() = 0;
  /// After a step. Until the next one, `save` then needs less than half the room: the state loses the solutions that
  /// the pressure solver starts from, and digits that are of no account. Later steps change within its tolerance.
  virtual void trim_state() {}
  /// These two are the state without what belongs to one grid.
  virtual Snapshot save_numbers() { return save(); }
  virtual std::vector<CellArray> remapped_arrays() { return {}; }
  /// As `restore`, with such numbers, once those arrays are filled from another grid's. The fluxes are found anew.
  virtual void take_over(const Snapshot& snapshot) { restore(snapshot); }

  virtual Clock clock() const = 0;
  /// The longest next step that is stable if it is explicit. Infinite if nothing moves or diffuses.
  virtual Real stable_step() = 0;
  /// Beyond this, a step is unstable or, if it is implicit, far too long to resolve the flow.
  virtual Real longest_fixed_step() { return stable_step(); }
  /// Lines that say how steps like this are taken, if there is a choice.
  virtual std::string describe_scheme(Real /*dt*/) { return {}; }
  /// The longest step that is stable and resolves the flow, held back at an abrupt start and growing gently from there.
  virtual Real automatic_step() = 0;
  virtual LimitingCell limiting_cell() = 0;

  /// Throws `ComputationError` on all ranks, with the step and the place, after a blow-up or a failed solve.
  virtual StepReport advance(const TimeStep& step) = 0;

  /// Appends the flow's own integrals, and then the values of its sources and monitors. The caller completes the row.
  virtual void measure(Readings& row) = 0;
  /// Per unit density, on a boundary of an incompressible flow.
  virtual Vec3 force_on(Index /*boundary*/) { return {}; }

  /// All results of the cells. There are always "velocity" and "pressure".
  virtual FlowFields fields() = 0;
  /// The same for some rows, with the means perhaps left out.
  virtual FlowFields fields_of(const std::vector<Index>& rows) { return fields().of_rows(rows); }
  /// One field of the state, such as "velocity" or "liquid", at less cost.
  virtual NamedField field(std::string_view name) const = 0;
  /// A bit for each cell, which is set at the interface of two phases.
  virtual std::vector<std::uint8_t> interface_marks() { return {}; }

  virtual WallFields wall_fields() { return {}; }
  /// Of the mean flow, or without statistics of the present one. All ranks get all walls.
  virtual std::vector<WallResolution> wall_resolution() { return {}; }
  /// Of the settings' lines, and the one named "mean" if all axes but one are homogeneous. All ranks get them whole.
  virtual std::vector<FlowProfile> profiles() { return {}; }
  /// What the means of the cells, walls and profiles cover. Empty until they have a sample.
  virtual std::optional<TimeSpan> averaged_span() const { return {}; }

  /// Before and after a step in single precision.
  virtual void remember_fields() {}
  virtual StepChange change_of_fields() { return {}; }
};

}  // namespace eddyline
