#include "drivers/simulation/results/field_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/parallel/collective.hpp"
#include "drivers/grids/forest_grid.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view index_opening =
    "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n  <Collection>\n";
constexpr std::string_view index_ending = "  </Collection>\n</VTKFile>\n";
/// The series' entry among a snapshot's numbers: the step, time and ranks of each state in turn.
constexpr const char* series_name = "field_series";

/// It stays the same throughout a run, since ParaView wants one kind of data in a series.
FieldLayout layout_for(const Problem& problem) {
  const auto* grid = dynamic_cast<const ForestGrid*>(problem.grid.get());
  if (grid == nullptr || problem.definition.output.unstructured) return FieldLayout::unstructured;
  const Forest& forest = grid->blocks().forest;
  const double filling = forest.box().cell_count() * std::exp2(forest.dimension() * forest.finest_level());
  const bool is_uniform = !problem.adaptation && static_cast<double>(grid->cell_count()) == filling;
  if (!is_uniform) return FieldLayout::levels;
  return forest.box().is_graded() ? FieldLayout::rectilinear : FieldLayout::image;
}

}  // namespace

FieldSeries::FieldSeries(OutputFolder folder, Simulation& simulation)
    : folder_(std::move(folder)),
      simulation_(simulation),
      format_{layout_for(simulation.problem()), simulation.definition().output.double_precision,
              simulation.problem().settings.phases.has_value()} {}

bool FieldSeries::announce() {
  const Clock clock = simulation_.flow().clock();
  if (!states_.empty() && states_.back().step == clock.step) return is_last_pending_;
  states_.push_back({clock.step, clock.time, simulation_.communicator().size()});
  return is_last_pending_ = true;
}

BackgroundWrites::Job FieldSeries::job_for(std::shared_ptr<const FlowFields> fields) {
  is_last_pending_ = false;
  const State state = states_.back();
  const auto files = std::make_shared<FieldFiles>(folder_.fields(), state, format_, simulation_.problem().grid,
                                                  simulation_.communicator());
  const auto commit = [this, files, state] {
    files->join_pieces();
    on_root(simulation_.communicator(), [&] { extend_index(state); });
  };
  return {WallPhase::fields, [files, fields = std::move(fields)] { files->write_pieces(*fields); }, commit};
}

std::optional<FieldLayout> FieldSeries::find_layout(const State& state) const {
  for (const FieldLayout layout :
       {format_.layout, FieldLayout::unstructured, FieldLayout::image, FieldLayout::rectilinear, FieldLayout::levels}) {
    if (fs::exists(folder_.fields() / state.file(layout))) return layout;
  }
  return {};
}

void FieldSeries::renew_index() {
  on_root(simulation_.communicator(), [&] {
    if (fs::exists(folder_.field_index()) || (!states_.empty() && fs::exists(folder_.fields()))) write_index();
  });
}

void FieldSeries::save(Snapshot& snapshot) const {
  std::vector<Real>& numbers = snapshot.numbers[series_name];
  for (const State& state : states_) {
    numbers.insert(numbers.end(), {static_cast<Real>(state.step), state.time, static_cast<Real>(state.ranks)});
  }
}

bool FieldSeries::restore(const Snapshot& snapshot) {
  const std::vector<Real>& numbers = snapshot.numbers.at(series_name);
  states_.clear();
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) {
    states_.push_back({static_cast<long>(numbers[i]), numbers[i + 1], static_cast<int>(numbers[i + 2])});
  }
  renew_index();
  const Communicator& communicator = simulation_.communicator();
  const auto is_unstructured = [&](const State& state) { return find_layout(state) == FieldLayout::unstructured; };
  if (communicator.any(communicator.is_root() && std::ranges::any_of(states_, is_unstructured)))
    format_.layout = FieldLayout::unstructured;
  if (states_.empty() || states_.back().step != simulation_.flow().clock().step) return false;
  is_last_pending_ = communicator.any(communicator.is_root() && !find_layout(states_.back()));
  if (is_last_pending_) states_.back().ranks = communicator.size();
  return is_last_pending_;
}

std::array<std::string, 2> FieldSeries::entries_of(const State& state) const {
  const auto entry = [&](int part, const std::string& file) {
    if (!fs::exists(folder_.fields() / file)) return std::string();
    return fmt::format("    <DataSet timestep=\"{}\" part=\"{}\" file=\"{}\"/>\n", state.time, part,
                       (folder_.fields().filename() / file).string());
  };
  std::array<std::string, 2> entries{entry(0, state.file(find_layout(state).value_or(format_.layout)))};
  for (int rank = 0; format_.has_interface && rank < state.ranks; ++rank)
    entries[1] += entry(rank, state.interface(rank));
  return entries;
}

void FieldSeries::write_index() const {
  std::string fields(index_opening);
  std::string interfaces(index_opening);
  for (const State& state : states_) {
    const auto [field, interface] = entries_of(state);
    fields += field;
    interfaces += interface;
  }
  replace_file(folder_.field_index(), fields.append(index_ending), Sync::no);
  if (format_.has_interface) replace_file(folder_.interface_index(), interfaces.append(index_ending), Sync::no);
}

/// Its cost does not grow with the states so far.
void FieldSeries::extend_index(const State& state) const {
  const auto [field, interface] = entries_of(state);
  if (!insert_before_ending(folder_.field_index(), field, index_ending) ||
      (format_.has_interface && !insert_before_ending(folder_.interface_index(), interface, index_ending))) {
    write_index();
  }
}

}  // namespace eddyline
