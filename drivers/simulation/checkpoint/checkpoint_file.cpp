#include "drivers/simulation/checkpoint/checkpoint_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/parallel/collective.hpp"

namespace eddyline {
namespace {

constexpr std::string_view numbers_group = "numbers/";
constexpr std::string_view grid_group = "grid/";
constexpr const char* geometry_array = "mesh_geometry";

/// A table of a snapshot that is spread over the ranks.
struct MeshTable {
  std::string_view group;
  Snapshot::Table Snapshot::*table;
  Entity entity;
};

constexpr std::array<MeshTable, 2> mesh_tables{
    {{"cells/", &Snapshot::cells, Entity::cell}, {"cell_faces/", &Snapshot::cell_faces, Entity::cell_face}}};

void check_version(const Hdf5Reader& reader, const Place& place) {
  const std::uint64_t version = reader.attribute("/", "format_version");
  if (version > checkpoint_version) {
    throw InputError(place,
                     fmt::format("this checkpoint has format version {}, and this program reads up to version {}",
                                 version, checkpoint_version),
                     "restart with the newer program that wrote it");
  }
}

void check_origin(const Hdf5Reader& reader, const Fingerprint& present, const Place& place) {
  const Fingerprint saved{reader.attribute("/", "mesh_cells"), reader.attribute("/", "mesh_topology"),
                          reader.read_whole<Real>(geometry_array)};
  if (const std::optional<std::string> difference = find_difference(saved, present)) {
    throw InputError(place, "this checkpoint belongs to another mesh: " + *difference,
                     "restart with the [mesh], solids, refinements and periodic pairs of the run that wrote it");
  }
}

}  // namespace

void write_checkpoint(const std::filesystem::path& file, const Snapshot& snapshot, const Grid& grid,
                      const Communicator& communicator) {
  Hdf5Writer::write(file, communicator, [&](const Hdf5Writer& writer) {
    const Fingerprint fingerprint = grid.fingerprint();
    writer.add_attribute("/", "format_version", checkpoint_version);
    writer.add_attribute("/", "mesh_cells", fingerprint.cells);
    writer.add_attribute("/", "mesh_topology", fingerprint.topology);
    writer.add_shared_array(geometry_array, fingerprint.geometry);
    for (const auto& [name, values] : snapshot.numbers) {
      writer.add_shared_array(std::string(numbers_group) + name, values);
    }
    for (const MeshTable& part : mesh_tables) {
      const FileOrder order(grid.numbering(part.entity), communicator);
      for (const auto& [name, values] : snapshot.*part.table) {
        writer.add_array<Real>(std::string(part.group) + name, order.slab(), order.to_slab(values));
      }
      for (int axis = 0; part.entity == Entity::cell && axis < grid.dimension(); ++axis) {
        std::vector<Real> centres(grid.row_count());
        for (Index row = 0; row < grid.row_count(); ++row) centres[row] = grid.centre_of(row)[axis];
        writer.add_array<Real>(std::string(grid_group) + centre_arrays[axis], order.slab(), order.to_slab(centres));
      }
    }
  });
}

Snapshot::Table read_checkpoint_numbers(const std::filesystem::path& file, const Communicator& communicator) {
  Snapshot::Table numbers;
  collective_try(communicator, [&] {
    const Hdf5Reader reader(file);
    check_version(reader, {file.string()});
    for (const std::string& name : reader.arrays()) {
      if (name.starts_with(numbers_group)) numbers[name.substr(numbers_group.size())] = reader.read_whole<Real>(name);
    }
  });
  return numbers;
}

Snapshot::Table read_whole_cell_arrays(const std::filesystem::path& file, const std::vector<std::string>& names) {
  const Hdf5Reader reader(file);
  check_version(reader, {file.string()});
  Snapshot::Table arrays;
  for (const std::string& path : reader.arrays()) {
    const std::string name = path.substr(path.find('/') + 1);
    const bool is_of_cells = path.starts_with(grid_group) || path.starts_with(mesh_tables[0].group);
    if (is_of_cells && std::ranges::count(names, name) > 0) arrays[name] = reader.read_whole<Real>(path);
  }
  return arrays;
}

Snapshot read_checkpoint(const std::filesystem::path& file, const Grid& grid, const Communicator& communicator) {
  const Fingerprint present = grid.fingerprint();
  std::optional<Hdf5Reader> reader;
  std::vector<std::string> arrays;
  Snapshot snapshot{.numbers = read_checkpoint_numbers(file, communicator)};
  collective_try(communicator, [&] {
    check_origin(reader.emplace(file), present, {file.string()});
    arrays = reader->arrays();
  });
  for (const MeshTable& part : mesh_tables) {
    const FileOrder order(grid.numbering(part.entity), communicator);
    for (const std::string& name : arrays) {
      if (!name.starts_with(part.group)) continue;
      (snapshot.*part.table)[name.substr(part.group.size())] =
          order.from_slab(reader->read<Real>(name, order.slab(), communicator));
    }
  }
  return snapshot;
}

}  // namespace eddyline
