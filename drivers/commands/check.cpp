#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/log.hpp"
#include "drivers/commands/commands.hpp"
#include "drivers/quantities.hpp"
#include "drivers/simulation/time_loop.hpp"
#include "meshes/geometry.hpp"

namespace eddyline {
namespace {

std::string describe_step(const LimitingCell& limit, const Simulation& simulation) {
  if (!std::isfinite(limit.dt)) return "Stable step: unlimited at the start, where nothing moves or diffuses\n";
  const TimeSettings& time = simulation.definition().time;
  const Real dt = time.step.value_or(limit.dt);
  return fmt::format(
      "Stable step: {:.4g} s at the start\n"
      "Limited by: {}, {:.0f}% by convection and {:.0f}% by diffusion\n"
      "Steps to the end: {:.6g}, if each is {:.4g} s\n",
      limit.dt, cell_text(limit.cell, simulation.mesh().cell_shape[limit.cell], limit.centre),
      100 * limit.convection_share, 100 * (1 - limit.convection_share), std::max(1.0, std::round(time.end / dt)), dt);
}

}  // namespace

void check_case(const CaseOptions& options, const Communicator& communicator) {
  Case definition = read_case(options.file, options.overrides);
  log::info("{}", describe_settings(definition));
  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  Simulation simulation(set_up_problem(std::move(definition), communicator), *device, communicator);
  TimeLoop(simulation).start();

  const LimitingCell limit = simulation.flow().limiting_cell();
  const double bytes = communicator.sum(static_cast<double>(device->peak_bytes()));
  if (const std::optional<Real> step = simulation.definition().time.step; step > limit.dt) {
    log::warning("the fixed step of {:.4g} s exceeds the stable one: the run may blow up", *step);
  }
  if (!communicator.is_root()) return;
  const Index cells = simulation.mesh().cell_count();
  fmt::print("Cells: {}\nDevice memory: {}, {:.0f} bytes per cell\n{}The case is ready to run.\n", cells,
             describe_bytes(bytes), bytes / cells, describe_step(limit, simulation));
}

}  // namespace eddyline
