#include "drivers/simulation/simulation.hpp"

#include <fmt/core.h>

#include <cmath>
#include "core/host_limits.hpp"
#include "core/log.hpp"
#include "core/wall_phases.hpp"
#include "discretization/grids/blocks/amr/remap.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/grids/set_up.hpp"
#include "drivers/simulation/checkpoint/checkpoints.hpp"

namespace eddyline {
namespace {

/// The first step is watched, and then every so many.
constexpr long steps_between_watches = 16;
constexpr const char* earlier_run_name = "has_earlier_run";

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
  const PrecisionChoice precision = choose_precision(definition, *made.grid, communicator);
  return {std::move(definition),
          std::move(made.grid),
          std::move(settings),
          std::move(made.adaptation),
          std::move(made.boundaries.names),
          precision};
}

Simulation::Simulation(Problem problem, Device& device, const Communicator& communicator)
    : problem_(std::move(problem)), device_(device), communicator_(communicator) {
  make_flow();
}

void Simulation::make_flow() {
  const InPhase phase(WallPhase::operators);
  flow_.reset();
  problem_.settings.numerics.precision = problem_.precision.precision;
  flow_ = with_place({definition().file.string()}, [&] { return grid().make_flow(device_, problem_.settings); });
}

void Simulation::replace_grid(std::unique_ptr<Grid> grid) {
  flow_.reset();
  problem_.grid = std::move(grid);
  make_flow();
}

std::optional<StepReport> Simulation::try_to_start() {
  if (!problem_.precision.is_provisional()) return flow_->start();
  StepReport report;
  try {
    report = flow_->start();
    heed(judge_speed(std::sqrt(2 * report.kinetic_energy)));
  } catch (const OutOfMemory&) {
    throw;
  } catch (const ComputationError&) {
    problem_.precision.reason = PrecisionReason::extreme_scale;  // Any other fault shows again.
  }
  const std::optional<Real> dt = definition().time.step;
  if (dt && report.kinetic_energy > 0 && problem_.precision.is_provisional())
    heed(judge_step(*dt, flow_->stable_step()));
  if (problem_.precision.is_outdated()) return {};
  return report;
}

StepReport Simulation::start() {
  const std::optional<StepReport> tried = try_to_start();
  std::optional<log::Quiet> repeated;
  if (!tried) {
    repeated.emplace();
    problem_.precision.precision = Precision::fp64;
    make_flow();
  }
  StepReport report = tried ? *tried : flow_->start();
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

StepReport Simulation::advance(const TimeStep& step) {
  if (problem_.precision.is_provisional()) heed(judge_step(step.dt, step.nominal_dt));
  if (problem_.precision.is_outdated()) go_on_in_double();
  const bool is_watched = problem_.precision.is_provisional() && flow_->clock().step % steps_between_watches == 0;
  if (!is_watched) return flow_->advance(step);
  flow_->remember_fields();
  const StepReport report = flow_->advance(step);
  heed(judge_change(flow_->change_of_fields()));
  return report;
}

/// The flow at most doubles, and its saved state passes through the host.
void Simulation::heed(std::optional<PrecisionReason> reason) {
  if (!reason || lacks_memory_) return;
  const auto bytes = static_cast<double>(device_.peak_bytes());
  const double on_host = (device_.kind() == DeviceKind::gpu ? 1 : 2) * bytes * communicator_.ranks_per_node();
  lacks_memory_ =
      communicator_.any(bytes > static_cast<double>(device_.available_bytes()) || on_host > host_memory().free);
  if (lacks_memory_) {
    log::warning("at step {} {}, but the memory does not suffice for double precision: round-off may spoil the results",
                 flow_->clock().step, PrecisionChoice{.reason = *reason}.explanation());
  } else {
    problem_.precision.reason = *reason;
  }
}

void Simulation::choose_double_after(long step) {
  problem_.precision = {Precision::fp64, problem_.precision.reason, step};
  log::info("from step {} on, the precision is double, since {}", step + 1, problem_.precision.explanation());
}

bool Simulation::start_anew_if_due() {
  if (!problem_.precision.is_outdated() || flow_->clock().step != 1 || has_earlier_run_) return false;
  choose_double_after(0);
  const log::Quiet quiet;
  make_flow();
  flow_->start();
  return true;
}

void Simulation::go_on_in_double() {
  choose_double_after(flow_->clock().step);
  const InPhase phase(WallPhase::operators);
  const log::Quiet quiet;
  flow_->trim_state();  // What follows from the fields is then found anew, without the round-off that it has gathered.
  const Snapshot snapshot = flow_->save();
  make_flow();
  flow_->restore(snapshot);
}

Snapshot Simulation::save() {
  Snapshot snapshot = flow_->save();
  problem_.precision.save(snapshot.numbers);
  if (has_earlier_run_) snapshot.numbers[earlier_run_name] = {1};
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

void Simulation::prepare_for(const Snapshot::Table& numbers) {
  const log::Quiet quiet;
  problem_.precision = first_choice_.resumed_from(numbers);
  has_earlier_run_ = numbers.contains(earlier_run_name);
  if (problem_.precision.precision != problem_.settings.numerics.precision) make_flow();
  if (!problem_.adaptation) return;
  const InPhase phase(WallPhase::grid);
  if (auto saved = problem_.adaptation->saved_grid(forest(), numbers)) replace_grid(std::move(saved));
}

}  // namespace eddyline
