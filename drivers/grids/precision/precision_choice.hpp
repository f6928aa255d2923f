/// What `numerics.precision = "auto"` decides, and why. docs/user/running.md has the rules.
#pragma once

#include <optional>
#include <string>

#include "discretization/fields/snapshot.hpp"
#include "discretization/fields/step_change.hpp"
#include "drivers/case/case.hpp"
#include "drivers/grids/grid.hpp"

namespace eddyline {

/// All after the first two call for double precision. Checkpoints hold these numbers, so a new one comes last.
enum class PrecisionReason {
  given,
  harmless,
  checkpoint,
  physics,
  adaptive_grid,
  tight_tolerance,
  small_grid,
  stretched_cells,
  extreme_scale,
  scalar_offset,
  small_disturbance,
  short_step,
  slow_velocity,
  slow_scalar,
  large_pressure
};

struct PrecisionChoice {
  Precision precision = Precision::fp64;  ///< Of the flow as it is.
  PrecisionReason reason = PrecisionReason::given;
  long since_step = 0;  ///< The last step in single precision, if a run has gone on in double.

  /// Whether it holds only until a reason for double precision shows.
  bool is_provisional() const { return reason == PrecisionReason::harmless; }
  /// Whether one has shown, so that the next step takes double precision.
  bool is_outdated() const { return precision == Precision::fp32 && reason > PrecisionReason::harmless; }

  std::string_view word() const { return precision == Precision::fp32 ? "single" : "double"; }
  std::string_view explanation() const;
  /// A line for the log, without its end.
  std::string describe() const;

  void save(Snapshot::Table& numbers) const;
  /// This choice for a case, as a run that goes on from a checkpoint takes it. It never returns to single precision.
  PrecisionChoice resumed_from(const Snapshot::Table& numbers) const;
};

/// By the case alone, for a grid of that many cells. A grid's cells may yet call for double precision.
PrecisionChoice choose_precision(const Case& definition, double cells);
/// Collective.
PrecisionChoice choose_precision(const Case& definition, const Grid& grid, const Communicator& communicator);

/// Each of these gives the reason for double precision that it finds. A speed is a root mean square, and a step is
/// compared with one that the flow allows.
std::optional<PrecisionReason> judge_speed(Real speed);
std::optional<PrecisionReason> judge_step(Real dt, Real usual_dt);
std::optional<PrecisionReason> judge_change(const StepChange& change);

}  // namespace eddyline
