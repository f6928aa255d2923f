#include "meshes/shares/mesh_share.hpp"

#include <utility>

#include "core/parallel/exchange.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "meshes/unstructured/refine.hpp"

namespace eddyline {
namespace {

/// Some of a mesh's cells, faces or points, numbered anew in their old order.
class Selection {
 public:
  Selection(std::size_t count, std::span<const Index> chosen) : new_number_(count, no_index) {
    for (const Index old : chosen) new_number_[old] = 0;
    for (Index old = 0; old < std::ssize(new_number_); ++old) {
      if (new_number_[old] == no_index) continue;
      new_number_[old] = static_cast<Index>(kept_.size());
      kept_.push_back(old);
    }
  }

  template <class T>
  void keep(std::vector<T>& values) const {
    std::vector<T> kept;
    kept.reserve(kept_.size());
    for (const Index old : kept_) kept.push_back(values[old]);
    values = std::move(kept);
  }

  void keep(Ragged<Index>& lists) const {
    Ragged<Index> kept;
    for (const Index old : kept_) kept.append(lists[old]);
    lists = std::move(kept);
  }

  /// Those that were not chosen become `no_index`.
  void renumber(std::vector<Index>& references) const {
    for (Index& reference : references) {
      if (reference != no_index) reference = new_number_[reference];
    }
  }

 private:
  std::vector<Index> new_number_;
  std::vector<Index> kept_;
};

void keep_faces_of(const Selection& cells, Mesh& mesh) {
  const Selection faces(mesh.face_count(), mesh.cell_faces.values);
  faces.renumber(mesh.cell_faces.values);
  faces.keep(mesh.face_points);
  for (auto* list : {&mesh.owner, &mesh.neighbour, &mesh.face_boundary, &mesh.twin}) faces.keep(*list);
  for (auto* list : {&mesh.face_centre, &mesh.face_area}) faces.keep(*list);
  cells.renumber(mesh.owner);
  cells.renumber(mesh.neighbour);

  const std::vector<Index> old_twin = mesh.twin;
  faces.renumber(mesh.twin);
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (old_twin[face] != no_index && mesh.twin[face] == no_index) mesh.face_boundary[face] = no_index;
    if (mesh.owner[face] != no_index) continue;
    std::swap(mesh.owner[face], mesh.neighbour[face]);
    std::ranges::reverse(mesh.face_points[face]);
    mesh.face_area[face] = -mesh.face_area[face];
  }
}

void look_up_numbers(MeshShare& whole) {
  assign_on_threads(whole.cell_of_number, whole.numbers.size());
  parallel_for(whole.mesh.cell_count(), [&](Index cell) { whole.cell_of_number[whole.numbers[cell]] = cell; });
}

}  // namespace

std::vector<Index> MeshShare::own_cells() const {
  return collect<Index>(mesh.cell_count(), [&](Index cell, std::vector<Index>& cells) {
    if (owns(cell)) cells.push_back(cell);
  });
}

Index MeshShare::own_cell(GlobalIndex number) const {
  if (!cell_of_number.empty()) return number >= 0 && number < total_cells ? cell_of_number[number] : no_index;
  const Index cell = count_below(numbers, number);
  return cell < mesh.cell_count() && numbers[cell] == number && owns(cell) ? cell : no_index;
}

MeshShare whole_share(Mesh mesh) {
  const Index cells = mesh.cell_count();
  MeshShare share{std::move(mesh), {}, std::vector<int>(cells), 0, cells};
  share.numbers = tabulate(cells, [&](Index cell) -> GlobalIndex { return share.mesh.number_of(cell); });
  if (!share.mesh.file_positions.empty()) look_up_numbers(share);
  return share;
}

std::vector<Index> with_surroundings(const Mesh& mesh, std::span<const Index> cells, int layers) {
  std::vector<char> is_chosen(mesh.cell_count(), 0);
  std::vector<Index> chosen;
  const auto choose = [&](Index cell) {
    if (cell != no_index && std::exchange(is_chosen[cell], 1) == 0) chosen.push_back(cell);
  };
  std::ranges::for_each(cells, choose);
  std::size_t next = 0;
  for (int layer = 0; layer < layers && std::ssize(chosen) < mesh.cell_count(); ++layer) {
    for (const std::size_t end = chosen.size(); next < end; ++next) {
      for (const Index face : mesh.cell_faces[chosen[next]]) choose(mesh.across(chosen[next], face));
    }
  }
  chosen.clear();
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    if (is_chosen[cell] != 0) chosen.push_back(cell);
  }
  return chosen;
}

void drop_unused_points(Mesh& mesh) {
  const Selection points(mesh.points.size(), mesh.cell_points.values);
  points.keep(mesh.points);
  points.renumber(mesh.cell_points.values);
  points.renumber(mesh.face_points.values);
}

void trim(MeshShare& share) {
  if (std::ranges::count(share.ranks, share.rank) == share.mesh.cell_count()) return;
  const std::vector<Index> kept = with_surroundings(share.mesh, share.own_cells(), overlap_layers);
  if (std::ssize(kept) == share.mesh.cell_count()) return;
  const Selection cells(share.mesh.cell_count(), kept);
  cells.keep(share.numbers);
  cells.keep(share.ranks);
  Mesh& mesh = share.mesh;
  cells.keep(mesh.cell_shape);
  cells.keep(mesh.cell_points);
  cells.keep(mesh.cell_faces);
  cells.keep(mesh.cell_centre);
  cells.keep(mesh.cell_volume);
  keep_faces_of(cells, mesh);
  drop_unused_points(mesh);
}

Bounds bounds_of(const MeshShare& share, const Communicator& communicator) {
  Bounds own = bounds_of(share.mesh.points);
  own.lower = -own.lower;
  for (Vec3* corner : {&own.lower, &own.upper}) communicator.combine(corner->component, 0);
  return {-own.lower, own.upper};
}

/// Only pyramids have another number of children than the rest. Each rank counts those in one run of the numbers.
ChildNumbers number_children(const MeshShare& share, const Communicator& communicator) {
  const Runs cells = Runs::equal(share.total_cells, communicator);
  const auto counter_of = [&](GlobalIndex number) { return cells.rank_of(number); };
  std::vector<GlobalIndex> pyramids;
  for (const Index cell : share.own_cells()) {
    if (share.mesh.cell_shape[cell] == CellShape::pyramid) pyramids.push_back(share.numbers[cell]);
  }
  pyramids = deliver(pyramids, counter_of, communicator);
  std::ranges::sort(pyramids);
  const Runs counted(std::ssize(pyramids), communicator);

  const int usual = 1 << share.mesh.dimension;
  const int surplus = child_count(CellShape::pyramid) - usual;
  const auto first_child = [&](GlobalIndex number) {
    return usual * number + surplus * (counted.begin() + count_below(pyramids, number));
  };
  return {ask(share.numbers, counter_of, first_child, communicator),
          usual * share.total_cells + surplus * counted.total()};
}

MeshShare refine(const MeshShare& share, const ChildNumbers& children) {
  MeshShare fine{.rank = share.rank, .total_cells = children.total};
  fine.numbers.reserve(share.numbers.size() << share.mesh.dimension);
  fine.ranks.reserve(fine.numbers.capacity());
  for (Index cell = 0; cell < share.mesh.cell_count(); ++cell) {
    for (int child = 0; child < child_count(share.mesh.cell_shape[cell]); ++child) {
      fine.numbers.push_back(children.first[cell] + child);
      fine.ranks.push_back(share.ranks[cell]);
    }
  }
  fine.mesh = refine(share.mesh, fine.numbers);
  if (!share.cell_of_number.empty()) look_up_numbers(fine);
  trim(fine);
  return fine;
}

}  // namespace eddyline
