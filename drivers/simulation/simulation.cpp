#include "drivers/simulation/simulation.hpp"

#include <fmt/core.h>

#include "core/log.hpp"
#include "core/wall_phases.hpp"
#include "discretization/grids/blocks/amr/remap.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/grids/set_up.hpp"
#include "drivers/simulation/checkpoint/checkpoints.hpp"

namespace eddyline {
namespace {

void require_cuts(const Grid& grid, const std::vector<SectionPlane>& planes, const Communicator& communicator) {
  if (planes.empty()) return;
  const PlaneFinder finder(grid);
  for (const SectionPlane& plane : planes) {
    const auto is_cut = [&](Index row) { return !section_of(grid, row, plane.point, plane.normal).empty(); };
    if (communicator.any(std::ranges::any_of(finder.rows_near(plane.point, plane.normal), is_cut))) continue;
    throw InputError(plane.name.place, fmt::format("the plane '{}' cuts no cell", plane.name.text),
                     "a plane that lies in a boundary needs a normal that points out of the fluid");
  }
}

}  // namespace

Problem set_up_problem(Case definition, const Communicator& communicator, const Device* device) {
  const InPhase phase(WallPhase::grid);
  GridSetUp made = definition.mesh.is_blocks ? set_up_blocks(definition, communicator, device)
                                             : set_up_mesh(definition, communicator, device);
  log::info("Mesh: {} cells in {}D", made.grid->cell_count(), made.grid->dimension());

  require_cuts(*made.grid, definition.planes, communicator);

  FlowSettings settings = definition.flow;
  if (definition.earlier_run)
    in_phase(WallPhase::reading, [&] { start_from(*definition.earlier_run, *made.grid, communicator, settings); });
  for (const BoundaryEntry* entry : made.boundaries.entries)
    settings.boundaries.push_back(entry != nullptr ? entry->condition : BoundaryCondition());
  settings.boundary_groups = std::move(made.boundaries.groups);
  return {std::move(definition), std::move(made.grid), std::move(settings), std::move(made.adaptation),
          std::move(made.boundaries.names)};
}

Simulation::Simulation(Problem problem, Device& device, const Communicator& communicator)
    : problem_(std::move(problem)), device_(device), communicator_(communicator) {
  make_flow();
}

void Simulation::make_flow() {
  const InPhase phase(WallPhase::operators);
  flow_ = with_place({definition().file.string()}, [&] { return grid().make_flow(device_, problem_.settings); });
}

void Simulation::replace_grid(std::unique_ptr<Grid> grid) {
  flow_.reset();
  problem_.grid = std::move(grid);
  make_flow();
}

StepReport Simulation::start() {
  StepReport report = flow_->start();
  while (problem_.adaptation) {
    const InPhase phase(WallPhase::regridding);
    const log::Quiet quiet;
    std::unique_ptr<ForestGrid> finer = problem_.adaptation->next_grid(device_, forest(), *flow_);
    if (!finer) break;
    replace_grid(std::move(finer));
    report = flow_->start();
  }
  return report;
}

void Simulation::adapt() {
  if (!problem_.adaptation) return;
  const NamedRange range("adapt");
  const InPhase phase(WallPhase::regridding);
  const log::Quiet quiet;
  std::unique_ptr<ForestGrid> next = problem_.adaptation->next_grid(device_, forest(), *flow_);
  if (!next) return;
  const Snapshot snapshot = flow_->save_numbers();
  const std::optional<TwoPhaseSettings>& phases = problem_.settings.phases;
  const Real density_ratio = phases ? phases->gas.density / phases->liquid.density : 1;
  std::map<std::string, Array<Real>> remapped =
      blocks::remap(device_, forest().blocks(), next->blocks(), flow_->remapped_arrays(), density_ratio, communicator_);
  replace_grid(std::move(next));
  for (const CellArray& array : flow_->remapped_arrays()) {
    const Array<Real>& values = remapped.at(array.name);
    device_.copy(values.data(), values.bytes(), array.values.data, Stream::main);
  }
  device_.wait(Stream::main);
  remapped.clear();
  flow_->take_over(snapshot);
}

Snapshot Simulation::save() {
  Snapshot snapshot = flow_->save();
  if (problem_.adaptation) problem_.adaptation->save(forest(), snapshot);
  return snapshot;
}

void Simulation::restore(const Snapshot& snapshot) {
  const auto kind_of = [](bool is_gas, bool has_two_phases) -> std::string_view {
    return is_gas ? "a compressible flow" : has_two_phases ? "two phases" : "one phase";
  };
  const auto saved = kind_of(snapshot.numbers.contains("gamma"), snapshot.cells.contains("liquid"));
  const auto wanted = kind_of(problem_.settings.compressible.has_value(), problem_.settings.phases.has_value());
  if (saved != wanted) {
    throw InputError({}, fmt::format("the saved state is of {}, and the case of {}", saved, wanted),
                     "leave --restart out to begin anew");
  }
  flow_->restore(snapshot);
}

void Simulation::take_grid_from(const Snapshot::Table& numbers) {
  if (!problem_.adaptation) return;
  const InPhase phase(WallPhase::grid);
  const log::Quiet quiet;
  if (auto saved = problem_.adaptation->saved_grid(forest(), numbers)) replace_grid(std::move(saved));
}

}  // namespace eddyline
