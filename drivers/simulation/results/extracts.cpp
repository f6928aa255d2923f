#include "drivers/simulation/results/extracts.hpp"

#include <algorithm>

#include "core/parallel/collective.hpp"
#include "core/parallel/exchange.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

/// Makes the folder. A name stays inside it: '/' and '%' are written as in a URL.
std::filesystem::path file_in(const std::filesystem::path& folder, const std::string& name, const char* ending) {
  std::string stem;
  for (const char letter : name) stem += letter == '/' ? "%2F" : letter == '%' ? "%25" : std::string(1, letter);
  std::filesystem::create_directories(folder);
  return folder / (stem + ending);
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

/// Polygons, each with the values of one entry of some fields.
class SurfaceFile {
 public:
  explicit SurfaceFile(const std::vector<NamedField>& source) : source_(source) {}

  void add(const std::vector<Vec3>& polygon, Index entry) {
    if (polygon.empty()) return;
    points_.insert(points_.end(), polygon.begin(), polygon.end());
    lengths_.push_back(std::ssize(polygon));
    entries_.push_back(entry);
  }

  /// Collective. The root writes those of all ranks, if there are any.
  void write(const std::filesystem::path& folder, const std::string& name, const Communicator& communicator,
             FileSet& written) const {
    Ragged<Vec3> polygons{.values = deliver_to(0, points_, communicator)};
    for (const Offset length : deliver_to(0, lengths_, communicator))
      polygons.start.push_back(polygons.start.back() + length);
    std::vector<NamedField> fields;
    for (const NamedField& field : source_) {
      std::vector<Real> values;
      for (const Offset entry : entries_)
        std::copy_n(field.values.begin() + entry * field.components, field.components, std::back_inserter(values));
      fields.push_back({field.name, field.components, deliver_to(0, values, communicator)});
    }
    on_root(communicator, [&] {
      if (polygons.size() == 0) return;
      const std::filesystem::path file = file_in(folder, name, ".vtu");
      write_vtk_polygons(draft_of(file), polygons, fields);
      std::filesystem::rename(draft_of(file), file);
      written.insert(file);
    });
  }

 private:
  const std::vector<NamedField>& source_;
  std::vector<Vec3> points_;
  std::vector<Offset> lengths_;
  std::vector<Index> entries_;
};

void write_planes(const std::filesystem::path& folder, Simulation& simulation, FileSet& written) {
  const FlowFields cells = simulation.flow().fields();
  const std::vector<Real>& fluid_share = cells["fluid_share"].values;
  const Grid& grid = simulation.grid();
  for (const SectionPlane& plane : simulation.definition().planes) {
    SurfaceFile surface(cells.arrays);
    for (Index row = 0; row < grid.row_count(); ++row) {
      if (fluid_share.empty() || fluid_share[row] > 0)
        surface.add(section_of(grid, row, plane.point, plane.normal), row);
    }
    surface.write(folder, plane.name.text, simulation.communicator(), written);
  }
}

void write_walls(const std::filesystem::path& folder, Simulation& simulation, FileSet& written) {
  const WallFields walls = simulation.flow().wall_fields();
  const std::vector<std::string>& names = simulation.problem().boundary_names;
  for (Index boundary = 0; boundary < std::ssize(names); ++boundary) {
    SurfaceFile surface(walls.fields);
    for (Index face = 0; face < std::ssize(walls.faces); ++face) {
      if (walls.faces[face].boundary == boundary) surface.add(polygon_of(simulation.grid(), walls.faces[face]), face);
    }
    surface.write(folder, names[boundary], simulation.communicator(), written);
  }
}

}  // namespace

FileSet write_extracts(const OutputFolder& folder, Simulation& simulation) {
  FileSet written;
  for (const FlowProfile& profile : simulation.flow().profiles()) {
    on_root(simulation.communicator(), [&] {
      const std::filesystem::path file = file_in(folder.profiles(), profile.name, ".csv");
      replace_file(file, csv_of(profile.columns));
      written.insert(file);
    });
  }
  if (!simulation.definition().planes.empty()) write_planes(folder.planes(), simulation, written);
  if (simulation.definition().output.walls) write_walls(folder.walls(), simulation, written);
  return written;
}

}  // namespace eddyline
