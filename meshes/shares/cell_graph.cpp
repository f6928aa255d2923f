#include "meshes/shares/cell_graph.hpp"

#include <fmt/core.h>
#include <metis.h>

#include <array>

#include "core/error.hpp"
#include "core/parallel/threaded_lists.hpp"

namespace eddyline {
namespace {

/// Below this many cells a piece, METIS leaves pieces empty or complains, and the cut does not matter.
constexpr Offset least_cells_for_metis = 8;

std::vector<idx_t> piece_of_each_cell(const Ragged<Index>& graph, idx_t pieces, Cutting cutting) {
  idx_t cells = graph.size();
  std::vector<idx_t> piece(cells);
  if (pieces == 1 || cells < least_cells_for_metis * pieces || graph.values.empty()) {
    for (Index cell = 0; cell < cells; ++cell) piece[cell] = static_cast<idx_t>(Offset{cell} * pieces / cells);
    return piece;
  }
  std::vector<idx_t> start(graph.start.begin(), graph.start.end());
  std::vector<idx_t> neighbours(graph.values.begin(), graph.values.end());
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  idx_t constraints = 1;
  idx_t cut = 0;
  const auto method = cutting == Cutting::at_once ? METIS_PartGraphKway : METIS_PartGraphRecursive;
  if (method(&cells, &constraints, start.data(), neighbours.data(), nullptr, nullptr, nullptr, &pieces, nullptr,
             nullptr, options.data(), &cut, piece.data()) != METIS_OK) {
    throw ComputationError(fmt::format("METIS could not cut {} cells into {} pieces", cells, pieces));
  }
  return piece;
}

}  // namespace

Ragged<Index> cell_graph(const Mesh& mesh) {
  return collect_lists<Index>(mesh.cell_count(), [&](Index cell, std::vector<Index>& others) {
    const Offset first = std::ssize(others);
    for (const Index face : mesh.cell_faces[cell]) {
      const Index other = mesh.across(cell, face);
      if (other != no_index && other != cell) others.push_back(other);
    }
    std::sort(others.begin() + first, others.end());
    others.erase(std::unique(others.begin() + first, others.end()), others.end());
  });
}

Ragged<Index> cut_into_pieces(const Mesh& mesh, int pieces, Cutting cutting) {
  const std::vector<idx_t> piece = piece_of_each_cell(cell_graph(mesh), pieces, cutting);
  std::vector<Index> cells(mesh.cell_count());
  std::iota(cells.begin(), cells.end(), 0);
  return group_by(cells, pieces, [&](Index cell) { return piece[cell]; });
}

}  // namespace eddyline
