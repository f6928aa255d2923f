#include "drivers/simulation/results/field_series.hpp"

#include <fmt/core.h>

#include <charconv>

#include "core/parallel/collective.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view stem_prefix = "step-";
/// The series' entry among a snapshot's numbers: the step, time and ranks of each state in turn.
constexpr const char* series_name = "field_series";

}  // namespace

std::string FieldSeries::State::stem() const { return fmt::format("{}{:08}", stem_prefix, step); }

void FieldSeries::write() {
  const Communicator& communicator = simulation_.communicator();
  const Clock clock = simulation_.flow().clock();
  if (!states_.empty() && states_.back().step == clock.step) return;

  const State state{clock.step, clock.time, communicator.size()};
  FlowFields fields = simulation_.flow().fields();
  std::vector<NamedField> arrays;  // Without their values.
  for (const NamedField& field : fields.arrays) arrays.push_back({field.name, field.components});
  on_root(communicator, [&] { fs::create_directories(folder_.fields()); });
  Index written = 0;
  collective_try(communicator, [&] {
    if (has_interface()) write_vtk_polygons(folder_.fields() / state.interface(communicator.rank()), fields.interface);
    written = simulation_.grid().write_piece(folder_.fields() / state.piece(communicator.rank()), std::move(fields));
  });

  std::vector<std::string> pieces;
  for (int rank = 0; const Index count : communicator.all_gather(written)) {
    if (count > 0) pieces.push_back(state.piece(rank));
    ++rank;
  }
  states_.push_back(state);
  on_root(communicator, [&] {
    if (state.ranks > 1) replace_file(folder_.fields() / state.file(), join_vtk_pieces(pieces, arrays));
    write_index();
  });
}

void FieldSeries::save(Snapshot& snapshot) const {
  std::vector<Real>& numbers = snapshot.numbers[series_name];
  for (const State& state : states_) {
    numbers.insert(numbers.end(), {static_cast<Real>(state.step), state.time, static_cast<Real>(state.ranks)});
  }
}

void FieldSeries::restore(const Snapshot& snapshot) {
  const std::vector<Real>& numbers = snapshot.numbers.at(series_name);
  states_.clear();
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) {
    states_.push_back({static_cast<long>(numbers[i]), numbers[i + 1], static_cast<int>(numbers[i + 2])});
  }
  on_root(simulation_.communicator(), [&] {
    if (!fs::exists(folder_.fields())) return;
    write_index();
    remove_files_after(simulation_.flow().clock().step);
  });
}

/// States that the user has deleted are left out.
void FieldSeries::write_index() const {
  std::string fields;
  std::string interfaces;
  for (const State& state : states_) {
    const auto entry = [&](int part, const std::string& file) {
      if (!fs::exists(folder_.fields() / file)) return std::string();
      return fmt::format("    <DataSet timestep=\"{}\" part=\"{}\" file=\"{}\"/>\n", state.time, part,
                         (folder_.fields().filename() / file).string());
    };
    fields += entry(0, state.file());
    for (int rank = 0; has_interface() && rank < state.ranks; ++rank) interfaces += entry(rank, state.interface(rank));
  }
  constexpr std::string_view collection =
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"0.1\">\n  <Collection>\n{}  "
      "</Collection>\n</VTKFile>\n";
  replace_file(folder_.field_index(), fmt::format(collection, fields));
  if (has_interface()) replace_file(folder_.interface_index(), fmt::format(collection, interfaces));
}

void FieldSeries::remove_files_after(long step) const {
  for (const fs::path& file : fs::directory_iterator(folder_.fields())) {
    const std::string name = file.filename().string();
    if (!name.starts_with(stem_prefix) || !name.ends_with("vtu")) continue;
    long file_step = 0;
    std::from_chars(name.data() + stem_prefix.size(), name.data() + name.size(), file_step);
    if (file_step > step) fs::remove(file);
  }
}

}  // namespace eddyline
