#include <fmt/core.h>

#include <cmath>

#include "core/log.hpp"
#include "core/quantities.hpp"
#include "discretization/fields/diagnosis.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/grids/mesh_grid.hpp"
#include "meshes/unstructured/facts.hpp"

namespace eddyline {
namespace {

std::string describe_limit(const LimitingCell& limit) {
  if (!std::isfinite(limit.dt)) return "Stable step: unlimited at the start, where nothing moves or diffuses\n";
  return fmt::format(
      "Stable step: {:.4g} s at the start\n"
      "Limited by: {}, {:.0f}% by convection and {:.0f}% by diffusion\n",
      limit.dt, to_string(limit.cell), 100 * limit.convection_share, 100 * (1 - limit.convection_share));
}

/// The first step may be far below the stable one: it allows for what drives the flow, and lands on output times.
std::string describe_first_step(Real dt, Real longest, Real end) {
  if (end > TimeSettings::most_steps * dt && end <= TimeSettings::most_steps * longest)
    return fmt::format("First step: {:.4g} s; the steps grow far beyond that\n", dt);
  return fmt::format("First step: {:.4g} s; {:.6g} such steps reach the end\n", dt, std::round(end / dt));
}

/// Collective. Blocks have no poor cells to tell of.
std::string describe_quality(const Grid& grid, const Communicator& communicator) {
  const auto* unstructured = dynamic_cast<const MeshGrid*>(&grid);
  if (unstructured == nullptr) return {};
  const Subdomain& subdomain = unstructured->subdomain();
  PoorCells poor;
  for (const PoorCells& part : communicator.all_gather(find_poor_cells(subdomain.mesh, subdomain.own_cells())))
    poor.add(part);
  return describe_poor_cells(poor, grid.dimension());
}

}  // namespace

void check_case(const CaseOptions& options, const Communicator& communicator) {
  Case definition = read_case(options.file, options.overrides);
  log::info("{}", describe_settings(definition));
  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  Simulation simulation(std::move(definition), *device, communicator);
  TimeLoop loop(simulation);
  loop.start();
  loop.require_reachable_end();

  const LimitingCell limit = simulation.flow().limiting_cell();
  const TimeStep first_step = loop.next_step();
  const std::string scheme =
      simulation.problem().precision.describe() + '\n' + simulation.flow().describe_scheme(first_step.nominal_dt);
  const std::string pace =
      describe_first_step(first_step.dt, simulation.flow().longest_fixed_step(), simulation.definition().time.end);
  const double bytes = communicator.sum(static_cast<double>(device->peak_bytes()));
  const Grid& grid = simulation.grid();
  const std::string quality = describe_quality(grid, communicator);
  if (!communicator.is_root()) return;
  fmt::print("Cells: {}\n{}Device memory: {}, {:.0f} bytes per cell\n{}{}The case is ready to run.\n",
             grid.cell_count(), grid.describe_structure() + quality, describe_bytes(bytes), bytes / grid.cell_count(),
             scheme + describe_limit(limit), pace);
}

}  // namespace eddyline
