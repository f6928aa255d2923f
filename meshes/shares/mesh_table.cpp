#include "meshes/shares/mesh_table.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "meshes/exchange.hpp"
#include "meshes/shares/cell_graph.hpp"
#include "meshes/shares/table_records.hpp"
#include "meshes/unstructured/assemble.hpp"

namespace eddyline {
namespace {

/// Sends the records `chosen[r]` to rank r, and appends those that arrive to `received`, which may be `records`.
void send_records(const Ragged<Index>& records, const Ragged<Index>& chosen, const Communicator& communicator,
                  Ragged<Index>& received) {
  Ragged<Index> lengths{.start = chosen.start, .values = {}};
  Ragged<Index> words;
  for (int rank = 0; rank < communicator.size(); ++rank) {
    for (const Index record : chosen[rank]) {
      lengths.values.push_back(records.length(record));
      words.values.insert(words.values.end(), records[record].begin(), records[record].end());
    }
    words.close_list();
  }
  words = communicator.all_to_all(words);
  lengths = communicator.all_to_all(lengths);
  received.values.insert(received.values.end(), words.values.begin(), words.values.end());
  for (const Index length : lengths.values) received.start.push_back(received.start.back() + length);
}

/// Appends the overlap's records to those of the rank's run, layer by layer. Returns the places of all.
std::vector<Index> fetch_overlap(const Runs& runs, const Communicator& communicator, Ragged<Index>& records) {
  const Range own{static_cast<Index>(runs.begin()), static_cast<Index>(runs.end())};
  std::vector<Index> places(own.size());
  std::iota(places.begin(), places.end(), own.begin);
  for (Index layer = 0, next = 0; layer < overlap_layers; ++layer) {
    std::vector<Index> known(places.begin() + own.size(), places.end());
    std::ranges::sort(known);
    std::vector<Index> wanted;
    for (; next < records.size(); ++next) {
      const CellRecord record(records[next]);
      for (int k = 0; k < record.side_count(); ++k) {
        const Index place = record.side(k).across;
        if (place != no_index && !own.contains(place) && !std::ranges::binary_search(known, place)) {
          wanted.push_back(place);
        }
      }
    }
    sort_and_drop_repeats(wanted);
    places.insert(places.end(), wanted.begin(), wanted.end());

    Ragged<Index> asked = communicator.all_to_all(
        group_by(wanted, communicator.size(), [&](Index place) { return runs.rank_of(place); }));
    for (Index& place : asked.values) place -= own.begin;
    send_records(records, asked, communicator, records);
  }
  return places;
}

/// Gives the parts the points that they use, which so far have their numbers in the whole table.
void fetch_points(const std::vector<Vec3>& own_points, const Communicator& communicator, MeshParts& parts) {
  std::vector<Index> used = parts.cell_points.values;
  sort_and_drop_repeats(used);
  for (Ragged<Index>* lists : {&parts.cell_points, &parts.polyhedron_faces, &parts.named_faces}) {
    for (Index& point : lists->values) point = count_below(used, point);
  }
  const Runs runs(std::ssize(own_points), communicator);
  parts.points = ask(
      used, [&](Index point) { return runs.rank_of(point); },
      [&](Index point) { return own_points[point - runs.begin()]; }, communicator);
}

/// Turns records into parts. A periodic face is named when its twin has come too.
class RecordCollector {
 public:
  explicit RecordCollector(MeshParts& parts) : parts_(parts) {}

  void add(Index place, const CellRecord& record) {
    parts_.cell_numbers.push_back(record.number());
    parts_.cell_shape.push_back(record.shape());
    parts_.cell_points.append(record.corners());
    record.list_faces(faces_);
    if (record.shape() == CellShape::polyhedron) {
      parts_.polyhedra.push_back({parts_.polyhedron_faces.size(), parts_.polyhedron_faces.size() + faces_.size()});
      for (int k = 0; k < faces_.size(); ++k) parts_.polyhedron_faces.append(faces_[k]);
    }
    for (int k = 0; k < record.side_count(); ++k) {
      const CellRecord::Side side = record.side(k);
      if (side.boundary == no_index) continue;
      if (side.across == no_index) {
        name(side.boundary, faces_[k]);
      } else if (const auto twin = single_.extract({side.across, side.twin_side})) {
        parts_.twins.push_back({name(side.boundary, faces_[k]), name(twin.mapped().boundary, twin.mapped().points)});
      } else {
        single_[{place, k}] = {side.boundary, {faces_[k].begin(), faces_[k].end()}};
      }
    }
  }

 private:
  struct Face {
    Index boundary;
    std::vector<Index> points;
  };

  Index name(Index boundary, std::span<const Index> points) {
    parts_.named_faces.append(points);
    parts_.named_face_boundary.push_back(boundary);
    return parts_.named_faces.size() - 1;
  }

  MeshParts& parts_;
  Ragged<Index> faces_;
  std::map<std::pair<Index, Index>, Face> single_;  ///< Periodic faces, by place and side.
};

/// The root sends each rank its piece of the cells, and an equal run of the points. It sends to one rank at a time,
/// so that it needs no second copy of the table.
MeshTable spread(const MeshTable& whole, std::span<const Offset> piece_starts, const Communicator& communicator) {
  MeshTable own{.outline = whole.outline};
  communicator.broadcast(own.outline);
  for (int receiver = 0; receiver < communicator.size(); ++receiver) {
    std::vector<Index> cells;
    std::vector<Vec3> points;
    if (communicator.is_root()) {
      cells.resize(piece_starts[receiver + 1] - piece_starts[receiver]);
      std::iota(cells.begin(), cells.end(), piece_starts[receiver]);
      const auto start_of = [&](int rank) { return run_start(std::ssize(whole.points), rank, communicator.size()); };
      points.assign(whole.points.begin() + start_of(receiver), whole.points.begin() + start_of(receiver + 1));
    }
    const auto to_receiver = [&](const auto& /*item*/) { return receiver; };
    send_records(whole.cells, group_by(cells, communicator.size(), to_receiver), communicator, own.cells);
    points = deliver(points, to_receiver, communicator);
    if (communicator.rank() == receiver) own.points = std::move(points);
  }
  return own;
}

}  // namespace

MeshTable tabulate(const Mesh& mesh, std::span<const Index> order) {
  std::vector<Index> place(mesh.cell_count());
  for (Index k = 0; k < mesh.cell_count(); ++k) place[order[k]] = k;
  MeshTable table{.outline = outline_of(mesh), .points = mesh.points};
  table.cells.values.reserve(4 * order.size() + mesh.cell_points.values.size() + 3 * mesh.cell_faces.values.size());
  for (const Index cell : order) append_record(mesh, cell, place, table.cells);
  return table;
}

MeshShare share_from(MeshTable table, const Communicator& communicator) {
  const Runs runs(table.cells.size(), communicator);
  const std::vector<Index> places = fetch_overlap(runs, communicator, table.cells);
  std::vector<std::pair<Index, Index>> by_number(places.size());
  for (Index k = 0; k < table.cells.size(); ++k) by_number[k] = {CellRecord(table.cells[k]).number(), k};
  std::sort(by_number.begin(), by_number.end());

  const Mesh outline = mesh_from_outline(table.outline);
  MeshParts parts = parts_like(outline);
  MeshShare share{.rank = communicator.rank(), .total_cells = runs.total()};
  for (RecordCollector collector(parts); const auto& [number, k] : by_number) {
    collector.add(places[k], CellRecord(table.cells[k]));
    share.ranks.push_back(runs.rank_of(places[k]));
  }
  share.numbers = parts.cell_numbers;
  fetch_points(table.points, communicator, parts);
  table = {};
  share.mesh = assemble(std::move(parts));
  share.mesh.flattening = outline.flattening;
  return share;
}

MeshShare hand_out(Mesh mesh, const Communicator& communicator) {
  if (communicator.size() == 1) return whole_share(std::move(mesh));
  MeshTable table;
  Ragged<Index> pieces;
  if (communicator.is_root()) {
    pieces = cut_into_pieces(mesh, communicator.size(), Cutting::at_once);
    table = tabulate(mesh, pieces.values);
  }
  mesh = {};
  table = spread(table, pieces.start, communicator);
  return share_from(std::move(table), communicator);
}

}  // namespace eddyline
