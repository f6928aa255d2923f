#include "drivers/estimate/step_counts.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "drivers/simulation/time_loop.hpp"

namespace eddyline {
namespace {

/// The first solves lack earlier solutions to start from, and take more iterations than the rest of a run.
constexpr int skipped_steps = 12;
constexpr int counted_steps = 12;

double peak_host_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * usage.ru_maxrss;
}

LevelWork::Kind kind_of(std::string_view scope) {
  using enum LevelWork::Kind;
  if (scope == "amg_update") return flow;
  return scope.starts_with("amg")     ? algebraic
         : scope.starts_with("block") ? geometric
         : scope == "solver"          ? krylov
                                      : flow;
}

std::vector<LevelWork> levels_of(const Profile& profile, double steps) {
  std::vector<LevelWork> levels;
  for (const KernelCount& count : profile.kernels()) {
    if (count.calls == 0) continue;
    const std::size_t dot = count.name.find('.');
    const std::string scope = dot == std::string::npos ? "flow" : count.name.substr(0, dot);
    const auto found = std::ranges::find(levels, scope, &LevelWork::name);
    LevelWork& level = found != levels.end() ? *found : levels.emplace_back(LevelWork{scope, kind_of(scope)});
    const double exchanges = std::max(count.exchanges.calls, 1L);
    level.kernels.push_back({.name = count.name,
                             .family = count.family,
                             .calls = count.calls / steps,
                             .replayed = count.replayed / steps,
                             .awaited = count.awaited / steps,
                             .bytes = count.cost.bytes / count.calls,
                             .flops_per_byte = count.cost.flops / std::max(count.cost.bytes, 1.0),
                             .exchanges = count.exchanges.calls / steps,
                             .halo_entries = count.exchanges.entries / exchanges,
                             .halo_entry_bytes = count.exchanges.entry_bytes / exchanges});
    level.rows = std::max(level.rows, level.kernels.back().halo_entries);
  }
  std::ranges::sort(levels, {}, [](const LevelWork& level) { return std::tuple(level.kind, -level.rows); });
  return levels;
}

/// Of the mean viscosity.
Real molecular_share(Simulation& simulation) {
  const FlowSettings& settings = simulation.problem().settings;
  if (!settings.subgrid.has_model() || settings.phases) return 1;
  const std::vector<Real> eddy = simulation.flow().fields()["eddy_viscosity"].values;
  const Real mean = std::reduce(eddy.begin(), eddy.end()) / static_cast<Real>(eddy.size());
  return mean > 0 ? settings.viscosity / (settings.viscosity + mean) : 1;
}

}  // namespace

StepCounts count_step(Case definition, Device& device) {
  const double bytes_before = peak_host_bytes();
  const SolverSettings& solver = definition.flow.pressure.solver;
  StepCounts counts{.has_multigrid = definition.flow.compressible || solver.has_algebraic_multigrid() ||
                                     solver.preconditioner == PreconditionerType::block_multigrid,
                    .is_blocks = definition.mesh.is_blocks,
                    .time = definition.time};
  if (const std::optional<Box>& box = definition.mesh.box) {
    for (int axis = 0; axis < box->dimension; ++axis) counts.proportions[axis] = box->cells[axis];
    counts.periodic = box->periodic;
  }
  definition.time.max_steps.reset();
  // A few first steps cannot tell how long implicit ones will become, so the estimate is the explicit scheme's.
  if (definition.flow.time.scheme == TimeScheme::automatic && !definition.time.step)
    definition.flow.time.scheme = TimeScheme::rk4;
  Simulation simulation(std::move(definition), device, Communicator::serial());
  TimeLoop loop(simulation);
  loop.start();

  long iterations_before = 0;
  long sums_before = 0;
  for (const int steps : {skipped_steps, counted_steps}) {
    if (loop.is_done()) break;
    loop.reset_timing();
    counts.first_step = loop.clock().step + 1;
    iterations_before = loop.pressure_work().iterations;
    sums_before = Communicator::all_reduces();
    for (int step = 0; step < steps && !loop.is_done(); ++step) {
      device.set_timing(true);  // A GPU counts the exchanges of a recording only then.
      loop.advance();
    }
    device.set_timing(false);
  }
  if (loop.timing().steps == 0) {
    throw InputError({simulation.definition().file.string()}, "the case takes no step", "raise time.end");
  }
  const double steps = loop.timing().steps;
  counts.last_step = loop.clock().step;
  counts.levels = levels_of(device.profile(), steps);
  counts.all_reduces = (Communicator::all_reduces() - sums_before) / steps;
  counts.pressure_iterations = (loop.pressure_work().iterations - iterations_before) / steps;
  counts.cells = static_cast<double>(simulation.grid().cell_count());
  counts.dimension = simulation.grid().dimension();
  counts.device_bytes = static_cast<double>(device.peak_bytes());
  counts.host_bytes = peak_host_bytes() - bytes_before;
  if (device.kind() == DeviceKind::gpu) counts.host_bytes += counts.device_bytes;

  const LimitingCell limit = simulation.flow().limiting_cell();
  counts.stable_step = limit.dt;
  counts.viscous_share = (1 - limit.convection_share) * molecular_share(simulation);
  counts.capillary_rate = limit.capillary_rate;
  return counts;
}

}  // namespace eddyline
