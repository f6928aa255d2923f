#include "drivers/simulation/results/extracts.hpp"

#include <algorithm>
#include <climits>

#include "core/math/random.hpp"
#include "core/parallel/collective.hpp"
#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "drivers/io/files.hpp"
#include "drivers/io/vtk_file.hpp"

namespace eddyline {
namespace {

/// A name stays inside the folder: '/' and '%' are written as in a URL. One that is too long for a file is cut between
/// two characters, and gets a checksum of the whole.
std::filesystem::path file_in(const std::filesystem::path& folder, const std::string& name, const char* ending) {
  std::string stem;
  for (const char letter : name) stem += letter == '/' ? "%2F" : letter == '%' ? "%25" : std::string(1, letter);
  if (draft_of(stem + ending).native().size() <= NAME_MAX) return folder / (stem + ending);
  std::uint64_t sum = 0;
  for (const char letter : name) sum = scramble(sum ^ static_cast<unsigned char>(letter));
  std::size_t length = 100;
  while (length > 0 && (stem[length] & 0xc0) == 0x80) --length;
  return folder / fmt::format("{}-{:016x}{}", stem.substr(0, length), sum, ending);
}

std::string csv_of(const std::vector<NamedField>& columns) {
  std::string text;
  for (const NamedField& column : columns) text += column.name + (&column == &columns.back() ? '\n' : ',');
  for (std::size_t row = 0; row < columns.front().values.size(); ++row) {
    for (const NamedField& column : columns)
      text += fmt::format("{}{}", column.values[row], &column == &columns.back() ? '\n' : ',');
  }
  return text;
}

/// Collective. Each of some entries of the fields may have a polygon. The root writes those of all ranks, if there are
/// any.
template <class PolygonOf>
void write_surface(const std::filesystem::path& file, const std::vector<NamedField>& source,
                   std::span<const Index> entries, const PolygonOf& polygon_of, const Communicator& communicator) {
  const auto add_polygon = [&](Index i, std::vector<Vec3>& corners) {
    for (const Vec3& x : polygon_of(entries[i])) corners.push_back(x);
  };
  const Ragged<Vec3> own = collect_lists<Vec3>(static_cast<Index>(entries.size()), add_polygon, 512);
  std::vector<Offset> lengths;
  std::vector<Offset> kept;
  for (Index i = 0; i < own.size(); ++i) {
    if (own.length(i) == 0) continue;
    lengths.push_back(own.length(i));
    kept.push_back(entries[i]);
  }

  const auto on_the_root = [&](auto list) {
    return communicator.size() == 1 ? list : deliver_to(0, list, communicator);
  };
  Ragged<Vec3> polygons{.values = on_the_root(own.values)};
  for (const Offset length : on_the_root(lengths)) polygons.start.push_back(polygons.start.back() + length);
  std::vector<NamedField> fields;
  for (const NamedField& field : source) {
    const int width = field.components;
    const auto value = [&](Offset i) { return field.values[kept[i / width] * width + i % width]; };
    fields.push_back({field.name, width, on_the_root(large_vector<Real>(std::ssize(kept) * width, value))});
  }
  on_root(communicator, [&] {
    if (polygons.size() == 0) return;
    std::filesystem::create_directories(file.parent_path());
    write_through_draft(
        file, [&](const std::filesystem::path& draft) { write_vtk_polygons(draft, std::move(polygons), fields); });
  });
}

void write_planes(const std::filesystem::path& folder, const Simulation& simulation, const FlowFields& cells) {
  const std::vector<Real>& fluid_share = cells["fluid_share"].values;
  const Grid& grid = simulation.grid();
  const PlaneFinder finder(grid);
  for (const SectionPlane& plane : simulation.definition().planes) {
    std::vector<Index> rows = finder.rows_near(plane.point, plane.normal);
    std::erase_if(rows, [&](Index row) { return !fluid_share.empty() && fluid_share[row] <= 0; });
    const auto section = [&](Index row) { return section_of(grid, row, plane.point, plane.normal); };
    write_surface(file_in(folder, plane.name.text, ".vtu"), cells.arrays, rows, section, simulation.communicator());
  }
}

void write_walls(const std::filesystem::path& folder, Simulation& simulation) {
  const WallFields walls = simulation.flow().wall_fields();
  const std::vector<std::string>& names = simulation.problem().boundary_names;
  const Ragged<Index> faces =
      group_by(large_vector<Index>(std::ssize(walls.faces), [](Offset face) { return face; }),
               static_cast<Index>(names.size()), [&](Index face) { return walls.faces[face].boundary; });
  const auto polygon = [&](Index face) { return polygon_of(simulation.grid(), walls.faces[face]); };
  for (Index boundary = 0; boundary < faces.size(); ++boundary) {
    write_surface(file_in(folder, names[boundary], ".vtu"), walls.fields, faces[boundary], polygon,
                  simulation.communicator());
  }
}

}  // namespace

FileSet extract_files(const OutputFolder& folder, const Problem& problem) {
  const FlowSettings& flow = problem.settings;
  FileSet files;
  if (flow.statistics && std::ranges::count(flow.statistics->homogeneous, true) == problem.grid->dimension() - 1)
    files.insert(file_in(folder.profiles(), "mean", ".csv"));
  for (const Line& line : flow.lines) files.insert(file_in(folder.profiles(), line.name, ".csv"));
  for (const SectionPlane& plane : problem.definition.planes)
    files.insert(file_in(folder.planes(), plane.name.text, ".vtu"));
  for (std::size_t i = 0; problem.definition.output.walls && i < problem.boundary_names.size(); ++i) {
    if (flow.boundaries[i].is_wall()) files.insert(file_in(folder.walls(), problem.boundary_names[i], ".vtu"));
  }
  return files;
}

void write_extracts(const OutputFolder& folder, Simulation& simulation,
                    const std::function<const FlowFields&()>& cells) {
  for (const FlowProfile& profile : simulation.flow().profiles()) {
    on_root(simulation.communicator(), [&] {
      std::filesystem::create_directories(folder.profiles());
      replace_file(file_in(folder.profiles(), profile.name, ".csv"), csv_of(profile.columns), Sync::no);
    });
  }
  if (!simulation.definition().planes.empty()) write_planes(folder.planes(), simulation, cells());
  if (simulation.definition().output.walls) write_walls(folder.walls(), simulation);
}

}  // namespace eddyline
