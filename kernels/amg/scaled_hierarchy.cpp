#include "kernels/amg/scaled_hierarchy.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/row_order.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

/// Gives the columns of a level's A and P the numbers of `rows`, where row i had `old_ids[i]`. The old numbers may have
/// gaps, so rank (old number mod ranks) keeps the new one for each.
void renumber_columns(const Distribution& rows, std::span<const GlobalIndex> old_ids, CoarseLevel& level) {
  struct Entry {
    GlobalIndex id;
    GlobalIndex position;
  };
  const Communicator& ranks = rows.communicator();
  const auto send_to_keepers = [&](std::span<const GlobalIndex> ids, GlobalIndex first_position) {
    std::vector<Entry> entries;
    for (const GlobalIndex id : ids) entries.push_back({id, first_position + std::ssize(entries)});
    return ranks.all_to_all(group_by(entries, ranks.size(), [&](Entry entry) { return entry.id % ranks.size(); }));
  };
  std::unordered_map<GlobalIndex, GlobalIndex> new_id;
  for (const Entry& entry : send_to_keepers(old_ids, rows.first()).values) new_id[entry.id] = entry.position;
  for (std::vector<GlobalIndex>* ids : {&level.A.column_ids, &level.P.column_ids}) {
    Ragged<Entry> asked = send_to_keepers(*ids, 0);
    for (Entry& entry : asked.values) entry.id = new_id.at(entry.id);
    for (const Entry& answer : ranks.all_to_all(asked).values) (*ids)[answer.position] = answer.id;
  }
}

std::vector<Index> kernel_order(const CoarseLevel& level) {
  std::vector<GlobalIndex> own = level.row_ids;
  std::ranges::sort(own);
  std::vector<bool> is_ghost;
  for (const GlobalIndex id : level.A.column_ids) is_ghost.push_back(!std::ranges::binary_search(own, id));

  const CsrMatrix& A = level.A;
  std::vector<Index> order(A.rows());
  std::iota(order.begin(), order.end(), 0);
  const auto is_interface = [&](Index row) {
    return std::any_of(A.column.begin() + A.row_start[row], A.column.begin() + A.row_start[row + 1],
                       [&](Index column) { return is_ghost[column]; });
  };
  order_for_slices(
      is_interface, [&](Index row) { return A.row_start[row + 1] - A.row_start[row]; }, order);
  return order;
}

/// Takes a level's matrices, with consecutive numbers for its rows in the order that kernels like. The rows of the next
/// level's P follow.
ScaledLevel take_renumbered(const Communicator& ranks, std::size_t number, std::vector<CoarseLevel>& coarse) {
  CoarseLevel level = std::move(coarse[number]);
  const Distribution rows(ranks, level.A.rows());
  const std::vector<Index> order = kernel_order(level);
  std::vector<GlobalIndex> old_ids(order.size());
  std::ranges::transform(order, old_ids.begin(), [&](Index row) { return level.row_ids[row]; });
  renumber_columns(rows, old_ids, level);
  if (number + 1 < coarse.size()) coarse[number + 1].P = select_rows(coarse[number + 1].P, order);
  return {.rows = rows, .A = select_rows(level.A, order), .P = std::move(level.P)};
}

/// diag(A)^(-1/2), but zero where the diagonal is round-off beside the `magnitude` of the terms that made it.
std::vector<Real> scale_of(std::vector<Real> diagonal, const std::vector<Real>& magnitude) {
  for (std::size_t row = 0; row < diagonal.size(); ++row) {
    diagonal[row] = magnitude[row] > 0 && diagonal[row] > 1e-11 * magnitude[row] ? 1 / std::sqrt(diagonal[row]) : 0;
  }
  return diagonal;
}

std::vector<Real> squared_row_norms(const CsrMatrix& matrix) {
  std::vector<Real> sums(matrix.rows(), 0);
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Offset k = matrix.row_start[row]; k < matrix.row_start[row + 1]; ++k) sums[row] += square(matrix.value[k]);
  }
  return sums;
}

void scale_both_sides(ScaledLevel& level) {
  scale_rows(level.scale, level.A);
  scale_columns(level.rows, level.scale, level.A);
}

/// Leaves in P a one for each row's aggregate, and zeros. A row that has none takes that of its largest entry.
void mark_aggregates(CoarseLevel& level) {
  CsrMatrix& P = level.P;
  for (Index row = 0; row < P.rows(); ++row) {
    const auto first = P.value.begin() + P.row_start[row];
    const auto last = P.value.begin() + P.row_start[row + 1];
    if (first == last) continue;
    Offset own = std::max_element(first, last) - P.value.begin();
    for (Offset k = P.row_start[row]; k < P.row_start[row + 1] && !level.aggregates.empty(); ++k) {
      if (P.column_ids[P.column[k]] == level.aggregates[row]) own = k;
    }
    std::fill(first, last, 0);
    P.value[own] = 1;
  }
}

}  // namespace

std::vector<ScaledLevel> outline_hierarchy(const Distribution& rows, const CsrMatrix& A,
                                           std::vector<CoarseLevel> coarse) {
  for (CoarseLevel& level : coarse) mark_aggregates(level);
  std::vector<ScaledLevel> levels;
  levels.push_back({.rows = rows, .A = A});
  levels.back().A.source = sources_of(A);
  for (std::size_t number = 0; number < coarse.size(); ++number) {
    levels.push_back(take_renumbered(rows.communicator(), number, coarse));
    levels.back().R.row_start.resize(levels.back().rows.owned() + 1, 0);
  }
  return levels;
}

std::vector<ScaledLevel> scale_hierarchy(const Distribution& rows, const CsrMatrix& A,
                                         std::vector<CoarseLevel> coarse) {
  std::vector<ScaledLevel> levels;
  levels.reserve(coarse.size() + 1);
  const std::vector<Real> diagonal = diagonal_of(A, rows);
  levels.push_back({.rows = rows, .scale = scale_of(diagonal, diagonal), .A = A});
  scale_both_sides(levels.back());

  for (std::size_t number = 0; number < coarse.size(); ++number) {
    const ScaledLevel& finer = levels.back();
    ScaledLevel level = take_renumbered(rows.communicator(), number, coarse);

    std::vector<Real> unscale = finer.scale;
    for (Real& factor : unscale) factor = factor > 0 ? 1 / factor : 0;
    scale_rows(unscale, level.P);
    level.R = transpose(level.P, finer.rows, level.rows);
    level.scale = scale_of(diagonal_of(level.A, level.rows), squared_row_norms(level.R));
    scale_columns(level.rows, level.scale, level.P);
    scale_rows(level.scale, level.R);
    scale_both_sides(level);
    levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace eddyline
