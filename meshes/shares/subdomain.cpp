#include "meshes/shares/subdomain.hpp"

#include <utility>

#include "core/parallel/exchange.hpp"
#include "core/parallel/row_order.hpp"
#include "meshes/shares/cell_graph.hpp"

namespace eddyline {
namespace {

/// Whether most cells have the neighbours of the cell before them, shifted by one. No order suits sliced matrices
/// better than that.
bool is_structured(const Ragged<Index>& graph, const std::vector<Index>& cells) {
  const auto is_next = [](Index before, Index now) { return now == before + 1; };
  const std::vector<Index> alike = in_parts<Index>(static_cast<Index>(cells.size()), [&](Index i, Index& count) {
    if (cells[i] > 0 && std::ranges::equal(graph[cells[i] - 1], graph[cells[i]], is_next)) ++count;
  });
  return std::reduce(alike.begin(), alike.end()) > std::ssize(cells) / 2;
}

/// Appends the open cells that can be reached from `seed`, breadth first, and closes them.
void sweep(const Ragged<Index>& graph, Index seed, std::vector<char>& is_open, std::vector<Index>& order) {
  is_open[seed] = 0;
  order.push_back(seed);
  for (std::size_t next = order.size() - 1; next < order.size(); ++next) {
    for (const Index other : graph[order[next]]) {
      if (is_open[other] == 0) continue;
      is_open[other] = 0;
      order.push_back(other);
    }
  }
}

/// Each connected piece is swept from a far end of it, which a first sweep finds.
std::vector<Index> reverse_cuthill_mckee(const Ragged<Index>& graph, const std::vector<Index>& cells) {
  std::vector<char> is_open(graph.size(), 0);
  for (const Index cell : cells) is_open[cell] = 1;
  std::vector<Index> order;
  std::vector<Index> piece;
  order.reserve(cells.size());
  piece.reserve(cells.size());
  for (const Index cell : cells) {
    if (is_open[cell] == 0) continue;
    piece.clear();
    sweep(graph, cell, is_open, piece);
    for (const Index member : piece) is_open[member] = 1;
    sweep(graph, piece.back(), is_open, order);
  }
  std::ranges::reverse(order);
  return order;
}

std::vector<Index> cells_in_row_order(const MeshShare& share, const HaloMode& mode) {
  const Mesh& mesh = share.mesh;
  const Ragged<Index> graph = cell_graph(mesh);
  std::vector<Index> cells = share.own_cells();
  if (!is_structured(graph, cells)) cells = reverse_cuthill_mckee(graph, cells);
  const auto is_periodic = [&](Index face) { return mesh.twin[face] != no_index; };
  const auto is_interface = [&](Index cell) {
    return std::ranges::any_of(graph[cell], [&](Index other) { return !share.owns(other); }) ||
           (mode.loops_back && std::ranges::any_of(mesh.cell_faces[cell], is_periodic));
  };
  order_for_slices(
      is_interface, [&](Index cell) { return mesh.cell_faces.length(cell); }, cells);
  return cells;
}

std::vector<GlobalIndex> global_rows(const MeshShare& share, const std::vector<Index>& cells,
                                     const Communicator& communicator) {
  std::vector<GlobalIndex> rows(share.mesh.cell_count());
  for (GlobalIndex row = Runs(std::ssize(cells), communicator).begin(); const Index cell : cells) rows[cell] = row++;

  struct Foreign {
    GlobalIndex number;
    int rank;
    Index cell;
  };
  std::vector<Foreign> overlap;
  for (Index cell = 0; cell < share.mesh.cell_count(); ++cell) {
    if (!share.owns(cell)) overlap.push_back({share.numbers[cell], share.ranks[cell], cell});
  }
  const std::vector<GlobalIndex> answers = ask(
      overlap, [](const Foreign& foreign) { return foreign.rank; },
      [&](const Foreign& foreign) { return rows[share.own_cell(foreign.number)]; }, communicator);
  for (std::size_t k = 0; k < overlap.size(); ++k) rows[overlap[k].cell] = answers[k];
  return rows;
}

}  // namespace

Subdomain make_subdomain(MeshShare share, const Communicator& communicator) {
  std::vector<Index> cells = cells_in_row_order(share, communicator.halo_mode());
  std::vector<GlobalIndex> rows = global_rows(share, cells, communicator);
  return {std::move(share), std::move(cells), std::move(rows)};
}

}  // namespace eddyline
