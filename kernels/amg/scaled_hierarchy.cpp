#include "kernels/amg/scaled_hierarchy.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/parallel/row_order.hpp"
#include "kernels/amg/agglomeration.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

/// Gives the columns of a level's A and P the numbers of `rows`, where row i had `old_ids[i]`. The old numbers may have
/// gaps, so rank (old number mod ranks) keeps the new one for each.
void renumber_columns(const Distribution& rows, std::span<const GlobalIndex> old_ids, CoarseLevel& level) {
  struct Entry {
    GlobalIndex old_id;
    GlobalIndex new_id;
  };
  const Communicator& ranks = rows.communicator();
  const auto keeper_of = [&](GlobalIndex id) { return id % ranks.size(); };
  const auto keeper_of_entry = [&](const Entry& entry) { return keeper_of(entry.old_id); };
  std::vector<Entry> entries;
  for (const GlobalIndex id : old_ids) entries.push_back({id, rows.first() + std::ssize(entries)});
  std::unordered_map<GlobalIndex, GlobalIndex> kept;
  for (const Entry& entry : deliver(entries, keeper_of_entry, ranks)) kept[entry.old_id] = entry.new_id;
  const auto new_id = [&](GlobalIndex id) { return kept.at(id); };
  for (CsrMatrix* matrix : {&level.A, &level.P}) matrix->column_ids = ask(matrix->column_ids, keeper_of, new_id, ranks);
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

void gather_levels(DeviceKind device, std::vector<ScaledLevel>& levels) {
  const Communicator communicator = levels.front().rows.communicator();
  for (int merged = 1; ScaledLevel & level : std::span(levels).subspan(1)) {
    const int finer_merged = merged;
    merged = std::max(merged, ranks_merged(static_cast<double>(level.rows.total()), communicator.size(), device));
    if (merged == 1) continue;
    level.P = merge_ranks(communicator, finer_merged, level.P);
    level.R = merge_ranks(communicator, finer_merged, level.R);
    level.A = merge_ranks(communicator, merged, level.A);
    level.scale = merge_ranks(communicator, merged, level.scale);
    level.rows = {communicator, level.A.rows()};
    if (merged > finer_merged) level.gather = {{communicator, level.R.rows()}, identity(level.rows)};
  }
}

}  // namespace

GivenAggregates take_aggregates(DeviceKind device, const Distribution& rows, std::vector<CoarseLevel> coarse) {
  const Communicator& ranks = rows.communicator();
  for (CoarseLevel& level : coarse) mark_aggregates(level);
  std::vector<ScaledLevel> levels{{.rows = rows}};
  for (std::size_t number = 0; number < coarse.size(); ++number) {
    levels.push_back(take_renumbered(ranks, number, coarse));
    levels.back().R.row_start.resize(levels.back().rows.owned() + 1, 0);
  }
  gather_levels(device, levels);

  GivenAggregates given{.coarsest_rows = levels.back().rows.total()};
  for (const ScaledLevel& level : std::span(levels).subspan(1)) {
    const Distribution owners(ranks, level.R.rows());
    const CsrMatrix& P = level.P;
    std::vector<Index> of_row(P.rows(), no_index);
    bool crosses_ranks = false;
    for (Index row = 0; row < P.rows(); ++row) {
      for (Offset k = P.row_start[row]; k < P.row_start[row + 1]; ++k) {
        if (P.value[k] == 0) continue;
        crosses_ranks |= !owners.owns(P.column_ids[P.column[k]]);
        of_row[row] = static_cast<Index>(P.column_ids[P.column[k]] - owners.first());
      }
    }
    if (ranks.any(crosses_ranks)) break;
    given.levels.push_back({owners.owned(), std::move(of_row)});
  }
  return given;
}

std::vector<ScaledLevel> scale_hierarchy(DeviceKind device, const Distribution& rows, const CsrMatrix& A,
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
  gather_levels(device, levels);
  return levels;
}

}  // namespace eddyline
