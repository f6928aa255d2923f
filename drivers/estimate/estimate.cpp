#include "drivers/estimate/estimate.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace eddyline {
namespace {

void add_mesh_assumptions(const StepCounts& counted, std::vector<std::string>& lines) {
  lines.push_back(fmt::format("The mesh is that of {:.0f} cells, refined evenly.", counted.cells));
  if (counted.pressure_iterations > 0)
    lines.emplace_back(counted.has_multigrid
                           ? "Pressure iterations do not grow with the cells, since the preconditioner is a multigrid."
                           : "Pressure iterations grow as the cells along an axis, since there is no multigrid.");
  lines.emplace_back(counted.time.step ? "The fixed time step stays as it is, and may then be unstable."
                                       : "The time step shrinks with the cells' size: as its square where molecular "
                                         "viscosity sets it, and as its power 1.5 where surface tension does.");
}

void add_machine_assumptions(const StepCounts& counted, const Machine& machine, int ranks,
                             std::vector<std::string>& lines) {
  const auto add_route = [&](const Route& route, std::string_view where) {
    if (!route.is_assumed) return;
    lines.push_back(fmt::format("Messages {} take {:.3g} us and {:.3g} GB/s. That was not measured.", where,
                                1e6 * route.latency, route.bandwidth / 1e9));
  };
  const int sharing = std::min(ranks, machine.ranks_per_node);
  if (sharing > 1) add_route(machine.node, "within a node");
  if (ranks > machine.ranks_per_node) add_route(machine.network, "between nodes");

  const auto speeds = machine.steps.find(mesh_kind(counted.is_blocks));
  if (speeds == machine.steps.end()) lines.emplace_back("Every kernel runs at the speed of its family.");
  const double measured = speeds == machine.steps.end() ? 1 : speeds->second.slowdown.points.back().first;
  if (machine.device == DeviceKind::cpu && sharing > measured) {
    lines.push_back(
        fmt::format("{0} ranks on a node each run as fast as {1} would, although they share its memory. "
                    "Measure that with 'mpirun -n {0} eddyline bench machine'.",
                    sharing, measured));
  }
}

}  // namespace

Estimate make_estimate(const StepCounts& counted, const Machine& machine, std::optional<double> cells, Scaling scaling,
                       const std::vector<int>& ranks) {
  const double base_cells = cells.value_or(counted.cells);
  Estimate estimate{.scaling = scaling,
                    .counted_cells = counted.cells,
                    .counts = with_cells(counted, base_cells),
                    .machine = fmt::format("{}, {} a node", machine.name, machine.ranks_per_node)};
  estimate.alone = predict(estimate.counts, machine, 1);
  for (const int count : ranks) {
    const StepCounts counts = with_cells(counted, scaling == Scaling::weak ? count * base_cells : base_cells);
    const Prediction prediction = predict(counts, machine, count);
    const double speed_up = counts.cells / base_cells * estimate.alone.step.total() / prediction.step.total();
    estimate.rows.push_back({prediction, speed_up / count, steps_to_end(counts)});
  }

  estimate.assumptions = {fmt::format("Steps {} to {} stand for the whole run, on any number of ranks: {:.3g} pressure "
                                      "iterations each, and the time step of the last.",
                                      counted.first_step, counted.last_step, counted.pressure_iterations),
                          "Ranks hold equal bricks of the mesh. Set-up and the writing of results are left out."};
  if (cells || scaling == Scaling::weak) add_mesh_assumptions(counted, estimate.assumptions);
  add_machine_assumptions(counted, machine, std::ranges::max(ranks), estimate.assumptions);
  return estimate;
}

}  // namespace eddyline
