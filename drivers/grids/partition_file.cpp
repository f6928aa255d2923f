#include "drivers/grids/partition_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "core/parallel/collective.hpp"
#include "core/parallel/exchange.hpp"
#include "core/spelling.hpp"
#include "drivers/io/files.hpp"
#include "drivers/io/hdf5_file.hpp"
#include "meshes/shares/cell_graph.hpp"
#include "meshes/shares/mesh_table.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

/// A rank's run may end within a piece, whose cells are in no useful order. Small pieces keep that cut short.
constexpr Index least_piece_cells = 256;

constexpr const char* version_attribute = "partition_version";
constexpr const char* renewal_hint = "make it again with 'eddyline partition CASE'";

Slab slab_of(const Runs& runs, int width = 1) {
  return {width * runs.begin(), width * runs.end(), width * runs.total()};
}

/// Each rank gets the same share of the pieces, so a number of ranks that divides theirs cuts none.
Runs runs_of_cells(const std::vector<Index>& piece_starts, const Communicator& communicator) {
  const Offset ranks = communicator.size();
  const auto start_of = [&](int rank) {
    const Offset position = (std::ssize(piece_starts) - 1) * rank;
    const Offset piece = position / ranks;
    const Offset cells = rank < ranks ? piece_starts[piece + 1] - piece_starts[piece] : 0;
    return piece_starts[piece] + cells * (position % ranks) / ranks;
  };
  return {start_of(communicator.rank() + 1) - start_of(communicator.rank()), communicator};
}

void require_partition(const Hdf5Reader& reader, const Place& place) {
  if (!reader.has_attribute("/", version_attribute)) {
    throw InputError(place, "this HDF5 file is not a partitioned mesh", "'eddyline partition CASE' makes one");
  }
  if (const std::uint64_t version = reader.attribute("/", version_attribute); version > partition_version) {
    throw InputError(place,
                     fmt::format("this partitioned mesh has format version {}, and this program reads up to version {}",
                                 version, partition_version),
                     renewal_hint);
  }
}

MeshTable read_table(const fs::path& file, Real scale, const Communicator& communicator) {
  std::optional<Hdf5Reader> reader;
  MeshTable table;
  std::vector<Index> piece_starts;
  Offset points = 0;
  Real factor = 1;
  collective_try(communicator, [&] {
    if (!fs::exists(file)) throw InputError({file.string()}, "cannot open the mesh: No such file or directory");
    require_partition(reader.emplace(file), {file.string()});
    table.outline = reader->read_whole<Index>("outline");
    piece_starts = reader->read_whole<Index>("piece_starts");
    factor = scale / reader->read_whole<Real>("scale").at(0);
    points = reader->length("points") / 3;
  });

  const Slab cells = slab_of(runs_of_cells(piece_starts, communicator));
  for (const Index length : reader->read<Index>("record_lengths", cells, communicator)) {
    table.cells.start.push_back(table.cells.start.back() + length);
  }
  const Slab words = slab_of({table.cells.start.back(), communicator});
  table.cells.values = reader->read<Index>("records", words, communicator);

  const Slab coordinates = slab_of(Runs::equal(points, communicator), 3);
  const std::vector<Real> x = reader->read<Real>("points", coordinates, communicator);
  for (std::size_t i = 0; i < x.size(); i += 3) table.points.push_back(factor * Vec3{x[i], x[i + 1], x[i + 2]});
  return table;
}

}  // namespace

bool is_partition_file(const fs::path& file) { return lower_case(file.extension().string()) == ".h5"; }

int write_partition(const fs::path& file, const Mesh& mesh, Real scale) {
  const auto count = static_cast<int>(std::bit_floor<unsigned>(std::max(1, mesh.cell_count() / least_piece_cells)));
  const Ragged<Index> pieces = cut_into_pieces(mesh, count, Cutting::by_halving);
  const MeshTable table = tabulate(mesh, pieces.values);
  std::vector<Index> lengths(table.cells.size());
  for (Index place = 0; place < table.cells.size(); ++place) lengths[place] = table.cells.length(place);
  std::vector<Real> coordinates;
  for (const Vec3& x : table.points) coordinates.insert(coordinates.end(), {x[0], x[1], x[2]});

  Hdf5Writer::write(draft_of(file), [&](const Hdf5Writer& writer) {
    writer.add_attribute("/", version_attribute, partition_version);
    writer.add_array("outline", table.outline);
    writer.add_array("scale", std::vector{scale});
    writer.add_array("piece_starts", std::vector<Index>(pieces.start.begin(), pieces.start.end()));
    writer.add_array("record_lengths", lengths);
    writer.add_array("records", table.cells.values);
    writer.add_array("points", coordinates);
  });
  sync_to_disk(draft_of(file));
  fs::rename(draft_of(file), file);
  return count;
}

MeshShare read_partition(const fs::path& file, Real scale, const Communicator& communicator) {
  MeshTable table;
  try {
    table = read_table(file, scale, communicator);
  } catch (const ComputationError& error) {
    throw InputError({file.string()}, fmt::format("this file is damaged, or not a partitioned mesh: {}", error.what()),
                     renewal_hint);
  }
  return share_from(std::move(table), communicator);
}

}  // namespace eddyline
