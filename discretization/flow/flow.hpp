/// A flow as a driver sees it. Every call that is not `const` is collective.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/device/device.hpp"
#include "core/parallel/communicator.hpp"
#include "discretization/flow/cell_label.hpp"
#include "discretization/flow/flow_settings.hpp"
#include "discretization/flow/observation.hpp"
#include "discretization/flow/snapshot.hpp"
#include "meshes/shares/subdomain.hpp"

namespace eddyline {

struct Clock {
  long step = 0;
  Real time = 0;
  Real dt = 0;  ///< Of the step that led here.
};

/// What a step, or the start, leaves to be recorded.
struct StepReport {
  Real kinetic_energy = 0;  ///< The volume mean of |u|^2 / 2, or where density varies of rho |u|^2 / 2.
  Real divergence = 0;      ///< Its root mean square over the volume. In a compressible flow, of the magnetic field.
  Real backflow = 0;        ///< The share of the outflows' area through which fluid enters.
  int pressure_solves = 0;
  int pressure_iterations = 0;
};

struct TimeStep {
  Real dt = 0;
  Real end = 0;  ///< The time after the step. The caller rounds it, so that it lands on output times exactly.
  /// The step that would have been taken with no output time near. It sets the default damping time and the growth of
  /// the automatic step, so that one short step leaves no mark.
  Real nominal_dt = 0;
};

/// The cell with the smallest stable step.
struct LimitingCell {
  CellLabel cell;
  Real dt = 0;
  Real convection_share = 0;  ///< Of 1 / dt; diffusion makes the rest.
  Real capillary_rate = 0;    ///< The inverse of the step that surface tension alone would allow.
};

/// An array of results, with the components of each cell or face in turn.
struct NamedField {
  std::string name;
  int components = 1;
  std::vector<Real> values;
};

/// Values for this rank's cells, in the order of `Subdomain::cells`.
struct FlowFields {
  std::vector<Vec3> velocity;
  std::vector<Real> pressure;
  std::vector<Real> eddy_viscosity;  ///< This and the next are empty for a compressible flow.
  std::vector<Real> q_criterion;     ///< (|rotation|^2 - |strain|^2) / 2, in 1/s^2.
  std::vector<Real> fluid_share;     ///< Of each cell's volume. Empty if there are no solids.
  std::vector<Real> liquid;          ///< Its fraction. Empty with one phase.
  Ragged<Vec3> interface;            ///< A polygon, or in 2D a line, for each cell with both phases.
  std::vector<NamedField> others;    ///< Such as the scalar and the statistics. All ranks have the same names.
};

/// Values on this rank's faces of walls.
struct WallFields {
  struct Face {
    Index boundary = 0;
    Index row = 0;  ///< Of its cell.
    Vec3 centre{};
    Vec3 normal{};
    bool cuts_cell = false;  ///< If not, it is one of the cell's faces.
  };

  std::vector<Face> faces;
  std::vector<NamedField> fields;
};

/// Means and covariances along a coordinate, which is the first column.
struct FlowProfile {
  std::string name;
  std::vector<NamedField> columns;
};

struct TimeSpan {
  Real from = 0;
  Real to = 0;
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
  /// Without what belongs to one grid.
  virtual Snapshot save_cells() { return save(); }
  /// As `restore`, for such a snapshot whose cells were carried over from another grid. The fluxes are found anew.
  virtual void take_over(const Snapshot& snapshot) { restore(snapshot); }

  virtual Clock clock() const = 0;

  /// The longest next step that is stable. Infinite if nothing moves or diffuses.
  virtual Real stable_step() = 0;
  /// `stable_step`, held back at an abrupt start and growing gently from there.
  virtual Real automatic_step() = 0;
  virtual LimitingCell limiting_cell() = 0;

  /// Throws `ComputationError` on all ranks, with the step and the place, after a blow-up or a failed solve.
  virtual StepReport advance(const TimeStep& step) = 0;

  /// The forces on these boundaries of the mesh, and the probes, in one all-reduce.
  virtual Observation observe(std::span<const Index> boundaries) = 0;
  Vec3 force_on(Index boundary) { return observe({&boundary, 1}).forces[0]; }
  std::vector<ProbeValue> sample_probes() { return observe({}).probes; }
  virtual WallFields wall_fields() { return {}; }
  /// Of the settings' lines, and the one named "mean" if all axes but one are homogeneous. All ranks get them whole.
  virtual std::vector<FlowProfile> profiles() { return {}; }
  /// What the means of the cells, walls and profiles cover. Empty until they have a sample.
  virtual std::optional<TimeSpan> averaged_span() const { return {}; }
  virtual FlowFields fields() = 0;
  /// For a grid that follows the flow: two of these fields, at less cost.
  virtual std::vector<Real> velocity_along(int /*axis*/) const { return {}; }
  virtual std::vector<Real> liquid() const { return {}; }
  /// A bit for each cell, which is set at the interface.
  virtual std::vector<std::uint8_t> interface_marks() { return {}; }
};

/// Builds the operators and the pressure solver. The device and the subdomain must outlive the flow.
/// Each probe must lie in the mesh or on its boundary.
std::unique_ptr<Flow> make_flow(Device& device, const Communicator& communicator, const Subdomain& subdomain,
                                const FlowSettings& settings, const std::vector<Vec3>& probes = {});

}  // namespace eddyline
