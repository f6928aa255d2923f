#include "drivers/simulation/simulation.hpp"

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "core/quiet.hpp"
#include "discretization/grids/blocks/amr/remap.hpp"
#include "discretization/input/placing.hpp"

namespace eddyline {

Simulation::Simulation(Problem problem, Device& device, const Communicator& communicator)
    : problem_(std::move(problem)), device_(device), communicator_(communicator) {
  make_flow();
}

void Simulation::make_flow() {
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
    const log::Quiet quiet;
    std::unique_ptr<ForestGrid> finer = problem_.adaptation->next_grid(forest(), *flow_);
    if (!finer) break;
    replace_grid(std::move(finer));
    report = flow_->start();
  }
  return report;
}

void Simulation::adapt() {
  if (!problem_.adaptation) return;
  const NamedRange range("adapt");
  const log::Quiet quiet;
  std::unique_ptr<ForestGrid> next = problem_.adaptation->next_grid(forest(), *flow_);
  if (!next) return;
  Snapshot snapshot = flow_->save_cells();
  const std::optional<TwoPhaseSettings>& phases = problem_.settings.phases;
  const Real density_ratio = phases ? phases->gas.density / phases->liquid.density : 1;
  blocks::remap(forest().blocks(), next->blocks(), density_ratio, communicator_, snapshot);
  replace_grid(std::move(next));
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
  const log::Quiet quiet;
  if (auto saved = problem_.adaptation->saved_grid(forest(), numbers)) replace_grid(std::move(saved));
}

}  // namespace eddyline
