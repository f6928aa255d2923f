#include "meshes/shares/mesh_table.hpp"

#include <array>
#include <bit>
#include <map>
#include <utility>

#include "core/parallel/exchange.hpp"
#include "meshes/shares/cell_graph.hpp"
#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

using RealAsWords = std::array<Index, 2>;

/// Its length, and then its entries.
template <class List>
void append_list(const List& list, std::vector<Index>& words) {
  words.push_back(static_cast<Index>(list.size()));
  words.insert(words.end(), list.begin(), list.end());
}

class WordReader {
 public:
  explicit WordReader(std::span<const Index> words) : rest_(words) {}

  bool is_done() const { return rest_.empty(); }
  Index word() { return take(1).front(); }
  std::span<const Index> list() { return take(word()); }
  std::string text() {
    const std::span<const Index> letters = list();
    return {letters.begin(), letters.end()};
  }

 private:
  std::span<const Index> take(std::size_t count) {
    const std::span<const Index> taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  std::span<const Index> rest_;
};

std::vector<Index> outline_of(const Mesh& mesh) {
  std::vector<Index> words{mesh.dimension};
  append_list(mesh.boundary_numbers, words);
  for (const std::string& name : mesh.boundary_names) append_list(name, words);
  if (!mesh.flattening) return words;
  append_list(std::bit_cast<RealAsWords>(mesh.flattening->thickness), words);
  for (const Flattening::Patch& patch : mesh.flattening->patches) {
    append_list(patch.name, words);
    words.push_back(patch.faces);
  }
  return words;
}

/// A mesh without cells.
Mesh mesh_from_outline(std::span<const Index> outline) {
  WordReader reader(outline);
  Mesh mesh{.dimension = reader.word()};
  for (const Index number : reader.list()) {
    mesh.boundary_numbers.push_back(number);
    mesh.boundary_names.push_back(reader.text());
  }
  if (reader.is_done()) return mesh;
  const std::span<const Index> thickness = reader.list();
  mesh.flattening = {.thickness = std::bit_cast<Real>(RealAsWords{thickness[0], thickness[1]})};
  while (!reader.is_done()) mesh.flattening->patches.push_back({reader.text(), reader.word()});
  return mesh;
}

/// Appends the record of a cell. `place` has that of every cell.
void append_record(const Mesh& mesh, Index cell, std::span<const Index> place, Ragged<Index>& records) {
  std::vector<Index>& words = records.values;
  const std::span<const Index> corners = mesh.cell_points[cell];
  words.insert(words.end(), {mesh.number_of(cell), static_cast<Index>(mesh.cell_shape[cell]),
                             mesh.cell_points.length(cell), mesh.cell_faces.length(cell)});
  words.insert(words.end(), corners.begin(), corners.end());
  for (const Index face : mesh.cell_faces[cell]) {
    const Index other = mesh.across(cell, face);
    const Index twin_side = mesh.twin[face] == no_index ? no_index : mesh.side_of(other, mesh.twin[face]);
    words.insert(words.end(), {other == no_index ? no_index : place[other], twin_side, mesh.face_boundary[face]});
  }
  if (mesh.cell_shape[cell] == CellShape::polyhedron) {
    for (const Index face : mesh.cell_faces[cell]) {
      append_list(mesh.face_points[face], words);
      if (mesh.owner[face] != cell) std::reverse(words.end() - mesh.face_points.length(face), words.end());
    }
  }
  records.close_list();
}

/// Reads a record. A *side* is one of the cell's faces, by its position among them.
class CellRecord {
 public:
  struct Side {
    Index across;     ///< The place of the cell there, through a periodic pair too; or `no_index`.
    Index twin_side;  ///< If the face is periodic, which side of that cell its twin is.
    Index boundary;   ///< `no_index` between cells.
  };

  explicit CellRecord(std::span<const Index> words) : words_(words) {}

  Index number() const { return words_[0]; }
  CellShape shape() const { return static_cast<CellShape>(words_[1]); }
  int side_count() const { return words_[3]; }
  std::span<const Index> corners() const { return words_.subspan(4, words_[2]); }
  Side side(int k) const { return {words_[at_side(k)], words_[at_side(k) + 1], words_[at_side(k) + 2]}; }
  /// Replaces `faces` by the points of each side, anticlockwise seen from outside.
  void list_faces(Ragged<Index>& faces) const {
    faces.start.resize(1);
    faces.values.clear();
    for_each_face(shape(), corners(), [&](std::span<const Index> points) { faces.append(points); });
    for (WordReader reader(words_.subspan(at_side(side_count()))); !reader.is_done();) faces.append(reader.list());
  }

 private:
  std::size_t at_side(int k) const { return 4 + words_[2] + 3 * k; }

  std::span<const Index> words_;
};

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
