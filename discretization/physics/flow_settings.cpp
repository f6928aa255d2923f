#include "discretization/physics/flow_settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "discretization/boundaries/boundary_kinds.hpp"
#include "discretization/input/tables.hpp"
#include "discretization/monitors/monitor_kinds.hpp"

namespace eddyline {
namespace {

// clang-format off
std::vector<TableKeys> fluid_keys() {
  return {{.name = "fluid", .physics = Physics::one_phase, .keys = {
            {.name = "viscosity", .unit = "m²/s", .limits = not_negative, .meaning = "The kinematic viscosity."}}}};
}
// clang-format on

std::vector<TableKeys> monitor_keys() { return keys_of(MonitorKinds{}); }

/// A table of two phases or of a compressible flow takes the place of [fluid].
Physics physics_of(const Tables& tables, const GridKind& grid) {
  constexpr std::array names{"compressible", "liquid", "gas", "interface"};
  const auto given = std::ranges::find_if(names, [&](const char* name) { return tables.has(name); });
  if (given == names.end()) return Physics::one_phase;
  const bool is_compressible = given == names.begin();
  tables.refuse("fluid", fmt::format("contradicts [{}]", *given),
                "a case has one fluid, two phases or a compressible gas");
  if (!grid.is_blocks) {
    throw InputError(grid.place,
                     is_compressible ? "compressible flow needs a block grid" : "two phases need a block grid",
                     "set mesh.kind = \"blocks\"");
  }
  if (grid.box && grid.box->is_graded())
    tables.one("mesh").refuse("grading", "applies to one incompressible phase only", "remove it, and use more cells");
  if (!is_compressible) return Physics::two_phases;
  for (const char* table : {"refine", "adapt"})
    tables.refuse(table, "cannot be used: a compressible flow needs a grid of one level", "raise mesh.cells");
  tables.refuse("solid", "cannot be used: a compressible flow needs a grid without solids");
  return Physics::compressible;
}

bool is_uniform_torus(const Tables& tables, const GridKind& grid) {
  return grid.is_blocks && !grid.box->is_graded() &&
         std::ranges::count(grid.box->periodic, true) == grid.box->dimension && !tables.has("solid") &&
         !tables.has("refine") && !tables.has("adapt");
}

/// Fourth order is the default where it gives the same error sooner and nothing falls back to second order. A case that
/// sets its own step keeps the order that it was set for.
int order_of(const Tables& tables, const GridKind& grid, const FlowSettings& flow) {
  const Section numerics = tables.one("numerics");
  if (numerics.has("order")) {
    const auto order = static_cast<int>(numerics.number("order"));
    if (order == 3) numerics.refuse("order", "must be 2 or 4");
    if (order == 4 && !grid.is_blocks)
      numerics.refuse("order", "can be 4 only on a block grid", "set mesh.kind = \"blocks\"");
    if (order == 4 && flow.time.scheme == TimeScheme::implicit)
      numerics.refuse("order", "cannot be 4 with the implicit scheme", "leave time.scheme out");
    return order;
  }
  const bool has_own_step =
      flow.time.scheme != TimeScheme::automatic || flow.time.cfl || tables.one("time").has("step");
  const bool has_more_terms =
      flow.subgrid.has_model() || flow.scalar || !flow.sources.empty() || flow.convection.upwind > 0;
  return is_uniform_torus(tables, grid) && !has_own_step && !has_more_terms ? 4 : 2;
}

/// The filter and the implicit scheme are of second order. Nothing in a uniform torus makes the filter's waves.
void set_order(const Tables& tables, const GridKind& grid, FlowSettings& flow) {
  flow.numerics.order = order_of(tables, grid, flow);
  const bool is_given = tables.one("numerics").has("order");
  if (!is_given) tables.one("numerics").note("order", std::to_string(flow.numerics.order));
  if (flow.numerics.order == 2) return;
  if (is_given && flow.time.scheme == TimeScheme::automatic) flow.time.scheme = TimeScheme::rk4;
  if (is_uniform_torus(tables, grid) && !tables.one("turbulence").has("filter")) {
    flow.convection.filter = 0;
    tables.one("turbulence").note("filter", "0");
  }
}

}  // namespace

std::vector<TableKeys> FlowSettings::keys() {
  std::vector<TableKeys> all;
  for (const auto part :
       {fluid_keys, source_keys, SubgridSettings::keys, ConvectionSettings::keys, InitialVelocity::keys, boundary_keys,
        ScalarSettings::keys, TwoPhaseSettings::keys, GasSettings::keys, SchemeSettings::keys, NumericsSettings::keys,
        PressureSettings::keys, monitor_keys, StatisticsSettings::keys, Line::keys}) {
    std::ranges::copy(part(), std::back_inserter(all));
  }
  return all;
}

FlowSettings FlowSettings::read(Tables& tables, const GridKind& grid) {
  tables.set_physics(physics_of(tables, grid));
  FlowSettings flow;
  if (tables.physics() == Physics::compressible) flow.compressible = GasSettings::read(tables, grid);
  if (tables.physics() == Physics::two_phases) flow.phases = TwoPhaseSettings::read(tables, grid);
  if (tables.physics() == Physics::one_phase) flow.viscosity = tables.one("fluid").number("viscosity");
  flow.sources = read_sources(tables);
  flow.scalar = ScalarSettings::read(tables);
  if (!flow.compressible) flow.subgrid = SubgridSettings::read(tables);
  if (flow.phases && flow.subgrid.is_dynamic())
    tables.one("turbulence").refuse("model", "cannot be dynamic with two phases");
  flow.convection = ConvectionSettings::read(tables);
  flow.initial = InitialVelocity::read(tables);
  flow.time = SchemeSettings::read(tables);
  flow.numerics = NumericsSettings::read(tables);
  if (tables.physics() == Physics::one_phase) set_order(tables, grid, flow);
  if (!flow.compressible) flow.pressure = PressureSettings::read(tables, grid);
  flow.monitors = read_all<MonitorFactory>(MonitorKinds{}, tables);
  flow.statistics = StatisticsSettings::read(tables);
  flow.lines = Line::read(tables);
  return flow;
}

std::optional<BoundaryCondition> FlowSettings::read_boundary(const Section& boundary, const GridKind& grid) const {
  std::optional<BoundaryCondition> condition = read_boundary_condition(boundary);
  if (condition && condition->has_wall_model && viscosity == 0)
    boundary.refuse("wall_model", "needs a fluid with viscosity");
  ScalarSettings::read_boundary(boundary, scalar.has_value(), condition);
  if (phases) phases->read_boundary(boundary, grid, condition);
  if (compressible) compressible->read_boundary(boundary, condition);
  return condition;
}

}  // namespace eddyline
