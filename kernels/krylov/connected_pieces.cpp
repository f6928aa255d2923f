#include "kernels/krylov/connected_pieces.hpp"

#include <algorithm>

#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/krylov/piece_kernels.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

struct ConnectedPieces {
  Array<Index> of_row;
  std::vector<Index> is_anchored;
  std::vector<Index> border_rows;  ///< Those with a ghost column,
  Ragged<RowEntry<Real>> border;   ///< and their entries.
};

ConnectedPieces find_pieces(Device& device, const SellMatrix<Real>& A) {
  const Range all{0, A.rows()};
  Array<Index> to_parent(device, all.end);
  const RowTrees trees{to_parent.view()};
  Offsets of_root(device, all.end);
  launch(device, all, ConnectRows{rows_of(A), all.end, trees});
  launch(device, all, FlagPieces{trees, of_root.view()});
  Array<Index> is_anchored(device, of_root.accumulate());
  Array<Index> has_ghost(device, A.columns() > all.end ? all.end : 0);
  ConnectedPieces pieces{.of_row = {device, all.end}};
  launch(device, all,
         LabelPieces{rows_of(A), all.end, trees, of_root.view(), pieces.of_row.view(), is_anchored.view(),
                     has_ghost.view()});
  pieces.is_anchored = is_anchored.download();
  for (Index row = 0; const Index flag : has_ghost.download()) {
    if (flag != 0) pieces.border_rows.push_back(row);
    ++row;
  }
  pieces.border = RowFetcher(device, rows_of(A), pieces.border_rows).fetch(rows_of(A));
  return pieces;
}

/// A row for each piece, coupled to the pieces of other ranks that it touches. It sums to zero unless that is anchored.
CsrMatrix matrix_of_pieces(const ConnectedPieces& pieces, const Distribution& numbers, const ColumnMap& map) {
  const std::vector<Index> of_row =
      pieces.of_row.download(0, map.sent().values.empty() && pieces.border_rows.empty() ? 0 : map.ghosts().begin);
  const std::vector<GlobalIndex> of_ghost = map.ghost_values([&](Index row) { return numbers.first() + of_row[row]; });
  std::vector<std::pair<Index, GlobalIndex>> links;
  for (Index i = 0; i < pieces.border.size(); ++i) {
    for (const auto& [column, value] : pieces.border[i]) {
      if (value != 0 && map.ghosts().contains(column))
        links.emplace_back(of_row[pieces.border_rows[i]], of_ghost[column - map.ghosts().begin]);
    }
  }
  sort_and_drop_repeats(links);

  CsrMatrix matrix{.column_ids = own_ids(numbers)};
  auto link = links.begin();
  for (Index piece = 0; piece < numbers.owned(); ++piece) {
    Real diagonal = pieces.is_anchored[piece];
    for (; link != links.end() && link->first == piece; ++link, ++diagonal) {
      matrix.add(static_cast<Index>(matrix.column_ids.size()), -1);
      matrix.column_ids.push_back(link->second);
    }
    matrix.add(piece, diagonal);
    matrix.close_row();
  }
  return matrix;
}

}  // namespace

SingularRegions find_singular_regions(Device& device, const SellMatrix<Real>& A) {
  const ColumnMap& map = A.layout()->map;
  const ConnectedPieces pieces = collective_allocate(map.communicator(), [&] { return find_pieces(device, A); });
  const Distribution numbers(map.communicator(), static_cast<Index>(pieces.is_anchored.size()));
  const SingularRegions of_pieces = find_singular_regions(numbers, matrix_of_pieces(pieces, numbers, map));

  SingularRegions regions{.count = of_pieces.count};
  const bool is_all_one = regions.count == 1 && std::ranges::count(of_pieces.of_row, 0) == numbers.owned();
  if (regions.count == 0 || is_all_one) return regions;
  regions.of_row = pieces.of_row.download();
  for (Index& label : regions.of_row) label = of_pieces.of_row[label];
  return regions;
}

}  // namespace eddyline
