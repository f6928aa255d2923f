#include "drivers/simulation/checkpoint/checkpoint_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>

#include "core/error.hpp"
#include "core/host_limits.hpp"
#include "core/memory/large_vector.hpp"
#include "core/parallel/collective.hpp"
#include "drivers/grids/forest_grid.hpp"
#include "drivers/io/checksum.hpp"
#include "drivers/io/raw_file.hpp"

namespace eddyline {
namespace {

constexpr std::string_view numbers_group = "numbers/";
constexpr std::string_view grid_group = "grid/";
constexpr const char* geometry_array = "mesh_geometry";

constexpr std::string_view cells_group = "cells/";
constexpr std::string_view faces_group = "cell_faces/";
/// On blocks, the centre of each leaf's first cell and the size of its cells stand for all centres.
constexpr std::array<const char*, 3> corner_arrays{"first_centre_x", "first_centre_y", "first_centre_z"};
constexpr std::array<const char*, 3> spacing_arrays{"cell_size_x", "cell_size_y", "cell_size_z"};
/// Along a graded axis those two count the cells of level 0, whose faces have these coordinates.
constexpr std::array<const char*, 3> line_arrays{"graded_faces_x", "graded_faces_y", "graded_faces_z"};

Snapshot::Table centres_of(const Grid& grid) {
  Snapshot::Table table;
  for (int axis = 0; axis < grid.dimension(); ++axis)
    table[centre_arrays[axis]] =
        large_vector<Real>(grid.row_count(), [&](Index row) { return grid.centre_of(row)[axis]; });
  return table;
}

Snapshot::Table leaves_of(const ForestGrid& grid) {
  const Forest& forest = grid.blocks().forest;
  const std::vector<Index>& leaves = grid.blocks().part.leaves;
  Snapshot::Table table;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const bool is_graded = forest.grading().is_graded(axis);
    const auto size_in = [&](Offset i) {
      const int level = forest.leaves()[leaves[i]].level;
      return is_graded ? std::ldexp(1.0, -level) : forest.cell_size(level)[axis];
    };
    table[corner_arrays[axis]] = large_vector<Real>(std::ssize(leaves), [&](Offset i) {
      const Index cell = leaves[i] * forest.cells_per_leaf();
      return is_graded ? (forest.cell_position(cell)[axis] + 0.5) * size_in(i) : forest.cell_centre(cell)[axis];
    });
    table[spacing_arrays[axis]] = large_vector<Real>(std::ssize(leaves), size_in);
  }
  return table;
}

/// The coordinate of each cell's centre, from those arrays.
std::vector<Real> centres_in_leaves(const Hdf5Reader& reader, int axis, blocks::LeafShape shape) {
  const std::vector<Real> first = reader.read_whole<Real>(std::string(grid_group) + corner_arrays[axis]);
  const std::vector<Real> size = reader.read_whole<Real>(std::string(grid_group) + spacing_arrays[axis]);
  const bool is_graded = std::ranges::count(reader.arrays(), line_arrays[axis]) > 0;
  const std::vector<Real> lines = is_graded ? reader.read_whole<Real>(line_arrays[axis]) : std::vector<Real>();
  const auto pieces = static_cast<Index>(lines.size()) - 1;
  return large_vector<Real>(std::ssize(first) * shape.cells(), [&](Offset cell) {
    const Offset leaf = cell / shape.cells();
    const Real x = first[leaf] + shape.place_of(cell % shape.cells())[axis] * size.at(leaf);
    return lines.empty() ? x : piecewise_linear(lines.data(), pieces, std::fmin(std::fmax(x, 0), pieces));
  });
}

bool fits_floats(const std::vector<Real>& values) {
  constexpr Offset run = 1 << 16;
  const auto fits = [](Real value) {
    return std::bit_cast<std::uint64_t>(Real{static_cast<float>(value)}) == std::bit_cast<std::uint64_t>(value);
  };
  std::atomic<bool> all_fit = true;
  const auto check_run = [&](Offset i) {
    if (all_fit &&
        !std::all_of(values.begin() + i * run, values.begin() + std::min((i + 1) * run, std::ssize(values)), fits))
      all_fit = false;
  };
  parallel_for(static_cast<Index>((std::ssize(values) + run - 1) / run), check_run, 1);
  return all_fit;
}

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

CheckpointDraft::CheckpointDraft(std::filesystem::path file, Snapshot snapshot, const Grid& grid,
                                 const Communicator& communicator)
    : file_(std::move(file)) {
  const auto order_of = [&](Entity entity) { return FileOrder(grid.numbering(entity), communicator); };
  const FileOrder cells = order_of(Entity::cell);
  add_parts(cells_group, std::move(snapshot.cells), cells, communicator);
  const auto* forest = dynamic_cast<const ForestGrid*>(&grid);
  if (forest != nullptr) {
    add_parts(grid_group, leaves_of(*forest), order_of(Entity::leaf), communicator);
  } else {
    add_parts(grid_group, centres_of(grid), cells, communicator);
  }
  if (!snapshot.cell_faces.empty())
    add_parts(faces_group, std::move(snapshot.cell_faces), order_of(Entity::cell_face), communicator);

  const Fingerprint fingerprint = grid.fingerprint();
  bool is_reserved = true;
  on_root(communicator, [&] {
    Hdf5Writer::write(file_, [&](const Hdf5Writer& writer) {
      writer.add_attribute("/", "format_version", checkpoint_version);
      writer.add_attribute("/", "mesh_cells", fingerprint.cells);
      writer.add_attribute("/", "mesh_topology", fingerprint.topology);
      writer.add_array(geometry_array, fingerprint.geometry);
      for (int axis = 0; axis < 3 && forest != nullptr; ++axis) {
        const Forest& leaves = forest->blocks().forest;
        if (leaves.grading().is_graded(axis)) writer.add_array(line_arrays[axis], leaves.face_coordinates(axis));
      }
      for (const auto& [name, values] : snapshot.numbers) writer.add_array(std::string(numbers_group) + name, values);
      for (const Part& part : parts_) places_.push_back(writer.add_room(part.name, part.room));
    });
    is_reserved = RawFile(file_, RawFile::Opening::existing).reserve();
  });
  communicator.broadcast(places_);

  // Fields, with all that they are made from, take up to three times a checkpoint's memory.
  double bytes = 0;
  for (const Part& part : parts_) bytes += sizeof(Real) * static_cast<double>(part.values.size());
  const bool has_memory = 4 * bytes * communicator.ranks_per_node() < host_memory().free;
  is_safe_ = !communicator.any(!is_reserved || !has_memory);
}

void CheckpointDraft::add_parts(std::string_view group, Snapshot::Table table, const FileOrder& order,
                                const Communicator& communicator) {
  while (!table.empty()) {
    auto entry = table.extract(table.begin());
    Part part{std::string(group) + entry.key(), order.to_slab(std::move(entry.mapped())), order.slab().begin};
    part.room = {order.slab().total, !communicator.any(!fits_floats(part.values)),
                 joint_checksum(threaded_checksum<Real>(part.values, part.first), communicator)};
    parts_.push_back(std::move(part));
  }
}

void CheckpointDraft::fill() {
  constexpr std::size_t run = 1 << 21;
  RawFile file(file_, RawFile::Opening::existing);
  std::vector<float> floats;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const Part part = std::move(parts_[i]);
    file.move_to(places_[i] + part.first * (part.room.is_float ? 4 : 8));
    for (std::size_t first = 0; first < part.values.size(); first += run) {
      const auto values = std::span(part.values).subspan(first, std::min(run, part.values.size() - first));
      if (part.room.is_float) floats.assign(values.begin(), values.end());
      part.room.is_float ? file.write(floats) : file.write(values);
      if (values.size() == run) file.start_sync();
    }
  }
  file.sync();
  file.close();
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
  const std::vector<std::string> paths = reader.arrays();
  const auto has_corners = [&](int axis) {
    return std::ranges::count(paths, std::string(grid_group) + corner_arrays[axis]) > 0;
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (has_corners(axis) && std::ranges::count(names, centre_arrays[axis]) > 0)
      arrays[centre_arrays[axis]] = centres_in_leaves(reader, axis, {has_corners(2) ? 3 : 2});
  }
  for (const std::string& path : paths) {
    const std::string name = path.substr(path.find('/') + 1);
    const bool is_of_cells = path.starts_with(grid_group) || path.starts_with(cells_group);
    if (is_of_cells && std::ranges::count(names, name) > 0) arrays[name] = reader.read_whole<Real>(path);
  }
  return arrays;
}

Snapshot read_checkpoint(const std::filesystem::path& file, const Grid& grid, const Communicator& communicator) {
  const Fingerprint present = grid.fingerprint();
  std::optional<Hdf5Reader> reader;
  std::vector<std::string> arrays;
  Entity faces = Entity::cell_face;
  Snapshot snapshot{.numbers = read_checkpoint_numbers(file, communicator)};
  collective_try(communicator, [&] {
    check_origin(reader.emplace(file), present, {file.string()});
    arrays = reader->arrays();
    if (reader->attribute("/", "format_version") == 1) faces = Entity::cell_side;
  });
  const auto read_table = [&](std::string_view group, Entity entity) {
    const FileOrder order(grid.numbering(entity), communicator);
    Snapshot::Table table;
    for (const std::string& name : arrays) {
      if (name.starts_with(group))
        table[name.substr(group.size())] = order.from_slab(reader->read<Real>(name, order.slab(), communicator));
    }
    return table;
  };
  snapshot.cells = read_table(cells_group, Entity::cell);
  snapshot.cell_faces = read_table(faces_group, faces);
  return snapshot;
}

}  // namespace eddyline
