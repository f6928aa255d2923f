/// Everything that defines a flow but its grid. Each part declares and reads its own keys.
#pragma once

#include <optional>
#include <vector>

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/fields/initial_velocity.hpp"
#include "discretization/monitors/monitor_factory.hpp"
#include "discretization/monitors/statistics/statistics_settings.hpp"
#include "discretization/physics/compressible/gas_settings.hpp"
#include "discretization/physics/numerics_settings.hpp"
#include "discretization/physics/two_phase/phase_settings.hpp"
#include "discretization/poisson/pressure_settings.hpp"
#include "discretization/sources/source_factory.hpp"
#include "discretization/subgrid/subgrid_settings.hpp"
#include "discretization/time/scheme_settings.hpp"
#include "discretization/transport/transport_settings.hpp"

namespace eddyline {

struct FlowSettings {
  Real viscosity = 0;  ///< Kinematic, in m^2/s.
  /// One for each of the grid's boundaries. Those of periodic faces are not used.
  std::vector<BoundaryCondition> boundaries;
  BoundaryGroups boundary_groups;
  InitialVelocity initial;
  SubgridSettings subgrid;
  SchemeSettings time;
  NumericsSettings numerics;
  PressureSettings pressure;
  std::vector<MonitorFactory> monitors;

  // With one phase:
  ConvectionSettings convection;
  std::vector<SourceFactory> sources;
  std::optional<ScalarSettings> scalar;
  std::optional<StatisticsSettings> statistics;
  std::vector<Line> lines;

  // On blocks, either of these takes the place of one phase.
  std::optional<TwoPhaseSettings> phases;
  std::optional<GasSettings> compressible;

  static std::vector<TableKeys> keys();
  /// Tells the tables their kind of flow, and reads all but the boundaries, which follow the grid's.
  static FlowSettings read(Tables& tables, const GridKind& grid);

  /// Of a [boundary.NAME]. Nothing if it is periodic.
  std::optional<BoundaryCondition> read_boundary(const Section& boundary, const GridKind& grid) const;
  /// Of a solid that has no such table.
  BoundaryCondition wall_at_rest() const { return {.contact_angle = phases ? phases->contact_angle : 90}; }
};

}  // namespace eddyline
