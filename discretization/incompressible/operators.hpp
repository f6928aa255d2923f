/// What the fractional step needs of a grid. With cell velocities u, face fluxes f and volumes V:
///
///     M      sums the fluxes out of a cell
///     Gamma  maps cell velocities to face fluxes
///     G      is the face gradient times the face's area: -M^T, scaled
///     Gc     is the cell gradient: V Gc = -(M Gamma)^T
///     R      is the acceleration by all but the pressure: convection, viscosity and the body force
///
/// Every call but the accessors is collective. An operator that gathers from a vector renews that vector's ghosts.
/// Sums and maxima that end a pass are this rank's alone, so that the caller can complete several in one all-reduce.
#pragma once

#include <vector>

#include "core/memory/view.hpp"
#include "discretization/flow/flow.hpp"
#include "discretization/incompressible/cell_correction.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

class BodyForce;
class Boundaries;
class FaceTerms;
class WallModel;
struct ProbeGrid;

/// The lengths of a rank's vectors.
struct Layout {
  int dimension = 3;
  Index cells = 0;
  Index cells_and_ghosts = 0;
  Offset fluxes = 0;
};

/// a x. Without a field it is zero, and costs no load.
struct FieldTerm {
  Real a = 0;
  FieldView<const Real> x;
};

/// The flux that carries the momentum of a stage.
enum class StageFlux {
  given,     ///< `flux`.
  leading,   ///< `flux`. What it has beyond the mean of its two cells' velocities is kept as `excess`.
  following  ///< That mean, of the stage's own velocities, plus `excess`.
};

/// One evaluation of R, with the two updates that use it:
///
///     next = start + rate_weight R + earlier_rates + pressure + pressure_change
///     rate_sum = kept_rates rate_sum + added_rate R
struct Stage {
  FieldView<Real> u;
  StageFlux flux_kind = StageFlux::given;
  View<const Real> flux;
  View<Real> excess;
  /// The share of (M f) u that is added back. It makes up for fluxes that have not been projected.
  Real kappa = 0;

  FieldTerm start;
  Real rate_weight = 0;
  FieldTerm earlier_rates;
  FieldTerm pressure;
  FieldTerm pressure_change;
  FieldView<Real> next;

  Real kept_rates = 0;
  Real added_rate = 0;
  FieldView<Real> rate_sum;  ///< May be left out.
};

/// Whether Gamma takes the velocities of walls and inflows as they are given, or as zero.
enum class BoundaryValues { given, zero };

struct FluxBalance {
  Real squared_divergence = 0;   ///< The sum of V (M f / V)^2.
  Real squared_throughflow = 0;  ///< The flow through the cells, in the norm that the pressure solver measures M f in.
};

/// Weights of the Gershgorin bounds of convection and diffusion, whose sum is the inverse of a cell's stable step.
struct RateWeights {
  Real convection = 0;
  Real diffusion = 0;
};

/// The largest among the cells, in 1/s.
struct FastestRates {
  Real weighted = 0;
  Real convection = 0;
  Real diffusion = 0;  ///< Only where the scheme takes shorter steps for it.
};

/// The sizes of what drives the flow.
struct Drives {
  Real flow = 0;   ///< The mean of what flows in and what flows out through the inflows.
  Real speed = 0;  ///< The largest of a wall or an inflow.
  Real force = 0;  ///< The largest per unit mass.
};

/// What a later drive is compared with.
enum class Baseline { rest, present };

class Operators {
 public:
  virtual ~Operators() = default;

  virtual Layout layout() const = 0;
  virtual Real total_volume() const = 0;
  /// What results multiply the energy and the pressure by.
  virtual Real reference_density() const { return 1; }
  /// Solves -M G q = b.
  virtual LinearSolver& pressure_solver() = 0;

  /// Evaluates the boundary velocities and the body force. Throws `ComputationError` if one is not finite.
  virtual void set_time(Real time) = 0;
  virtual Drives drives() const = 0;
  /// The inverse of the time in which the drives of a later time, less the baseline, would move fluid by one cell.
  virtual Real driving_rate(Real later, Baseline baseline) const = 0;

  /// Renews the eddy viscosity and the viscous terms that R takes as constant until the next call.
  virtual void update_viscosity(FieldView<Real> u) = 0;
  virtual void evaluate(const Stage& stage) = 0;

  /// f = a Gamma u + b f
  virtual void map_to_faces(Real a, FieldView<Real> u, BoundaryValues values, Real b, View<Real> f) = 0;
  /// result = f - a G p in another vector, and deficit = -M result. Either may be left out.
  virtual FluxBalance subtract_face_gradient(Real a, View<Real> p, View<const Real> f, View<Real> result,
                                             View<Real> deficit) = 0;
  /// gradient = Gc p
  virtual void cell_gradient(View<Real> p, FieldView<Real> gradient) = 0;
  /// Returns the sum of V |u|^2 / 2.
  virtual Real correct_cells(const CellCorrection& correction) = 0;

  /// If `rates` is given, it receives the weighted convective and diffusive rate of each cell.
  virtual FastestRates fastest_rates(FieldView<Real> u, View<const Real> f, RateWeights weights,
                                     FieldView<Real> rates) = 0;

  /// These take the velocity that `update_viscosity` was last called with.
  virtual Real backflow(View<const Real> f) = 0;
  virtual Vec3 force_on(Index boundary, FieldView<const Real> u, View<const Real> p) = 0;
  virtual bool has_probes() const = 0;
  virtual std::vector<ProbeValue> sample_probes(FieldView<const Real> u, View<const Real> p) = 0;
  /// The pressure p of the projection, with any part that was left out of it. It lasts until the next call.
  virtual View<const Real> whole_pressure(View<const Real> p) { return p; }
  virtual std::vector<Real> liquid_fractions() const { return {}; }
  virtual Real capillary_rate() const { return 0; }
  virtual std::vector<std::uint8_t> interface_marks() { return {}; }
  virtual std::optional<PhaseObservation> observe_phases() const { return {}; }
  /// Fills in the eddy viscosity and Q.
  virtual void derive_fields(FieldView<Real> u, FlowFields& fields) = 0;

  virtual const Boundaries& boundaries() const = 0;
  virtual BodyForce& force() = 0;
  virtual const WallModel& wall_model() const = 0;
  /// Null unless the settings need them.
  virtual FaceTerms* face_terms() = 0;
  virtual ProbeGrid probe_grid() const = 0;
  /// Those between ranks and levels.
  virtual void renew_ghosts(FieldView<Real> field) = 0;

  virtual CellLabel label_of(Index row) const = 0;
  /// With what solids take of it.
  virtual Real volume_of(Index row) const = 0;
  /// The share of a cell that no solid takes.
  virtual Real fluid_share(Index /*row*/) const { return 1; }
  /// Where the fluxes of `Snapshot::cell_faces` stand in a vector of fluxes.
  virtual std::vector<Offset> flux_positions() const = 0;
};

}  // namespace eddyline
