#include "meshes/subdomain.hpp"

#include <fmt/core.h>
#include <metis.h>

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/row_order.hpp"

namespace eddyline {
namespace {

/// Below this many cells a rank, METIS leaves parts empty or complains, and the cut does not matter.
constexpr Index least_cells_for_metis = 8;

/// For each cell, the other cells that it shares a face with, each once.
Ragged<Index> cell_graph(const Mesh& mesh) {
  Ragged<Index> graph;
  graph.values.reserve(mesh.cell_faces.values.size());
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      const bool is_listed =
          std::find(graph.values.begin() + graph.start.back(), graph.values.end(), other) != graph.values.end();
      if (other != no_index && other != cell && !is_listed) graph.values.push_back(other);
    }
    std::sort(graph.values.begin() + graph.start.back(), graph.values.end());
    graph.close_list();
  }
  return graph;
}

/// The rank of each cell. Empty if METIS fails.
std::vector<Index> partition(const Ragged<Index>& graph, int ranks) {
  idx_t cells = graph.size();
  std::vector<idx_t> part(cells);
  if (ranks == 1 || cells < least_cells_for_metis * ranks || graph.values.empty()) {
    for (Index cell = 0; cell < cells; ++cell) part[cell] = static_cast<idx_t>(Offset{cell} * ranks / cells);
    return {part.begin(), part.end()};
  }
  std::vector<idx_t> start(graph.start.begin(), graph.start.end());
  std::vector<idx_t> neighbours(graph.values.begin(), graph.values.end());
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  idx_t constraints = 1;
  idx_t parts = ranks;
  idx_t cut = 0;
  const int status = METIS_PartGraphKway(&cells, &constraints, start.data(), neighbours.data(), nullptr, nullptr,
                                         nullptr, &parts, nullptr, nullptr, options.data(), &cut, part.data());
  if (status != METIS_OK) return {};
  return {part.begin(), part.end()};
}

/// Whether most cells have the neighbours of the cell before them, shifted by one. No order suits sliced matrices
/// better than that.
bool is_structured(const Ragged<Index>& graph) {
  Index alike = 0;
  for (Index cell = 1; cell < graph.size(); ++cell) {
    const auto is_next = [](Index before, Index now) { return now == before + 1; };
    if (std::ranges::equal(graph[cell - 1], graph[cell], is_next)) ++alike;
  }
  return alike > graph.size() / 2;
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

}  // namespace

Subdomain decompose(const Mesh& mesh, const Communicator& communicator) {
  const Ragged<Index> graph = cell_graph(mesh);
  std::vector<Index> rank_of;
  if (communicator.is_root()) rank_of = partition(graph, communicator.size());
  communicator.broadcast(rank_of);
  if (std::ssize(rank_of) != mesh.cell_count()) {
    throw ComputationError(
        fmt::format("METIS could not split {} cells among {} ranks", mesh.cell_count(), communicator.size()));
  }

  Subdomain subdomain;
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    if (rank_of[cell] == communicator.rank()) subdomain.cells.push_back(cell);
  }
  if (!is_structured(graph)) subdomain.cells = reverse_cuthill_mckee(graph, subdomain.cells);
  const auto is_interface = [&](Index cell) {
    return std::ranges::any_of(graph[cell], [&](Index other) { return rank_of[other] != rank_of[cell]; });
  };
  order_for_slices(
      is_interface, [&](Index cell) { return mesh.cell_faces.length(cell); }, subdomain.cells);

  const std::vector<Index> cell_of_row = communicator.all_gather_lists(subdomain.cells).values;
  subdomain.row_of_cell.resize(mesh.cell_count());
  for (Index row = 0; row < mesh.cell_count(); ++row) subdomain.row_of_cell[cell_of_row[row]] = row;
  return subdomain;
}

}  // namespace eddyline
