#include "kernels/amg/aggregation.hpp"

#include <algorithm>
#include <limits>

namespace eddyline {
namespace {

/// The root of each row's aggregate.
Array<Index> find_roots(Device& device, const SellMatrix<Real>& A, Couplings& couplings, Real threshold) {
  const Range all{0, A.rows()};
  Array<RowGraph::Links> links(device, all.end);
  Array<bool> flags(device, 2 * Offset{all.end});
  Array<Index> root(device, all.end);
  GrowingAggregates growing{{links.view(), couplings.scratch.view(), device.slice_height()}, root.view(), flags.view()};
  const View<bool> is_elected = flags.view().from(all.end);
  Array<Index> last_open_round(device, 1);
  const int threads = A.view().pattern.entries_per_row < 12 ? 1 : all.end > 100'000 ? 4 : 16;
  ElectRoots elect{growing, threads, 0, is_elected, last_open_round.view()};
  const auto grow_around_candidates = [&](int most_rounds) {
    do {
      ++elect.round;
      launch(device, all, elect);
      launch(device, all, SeatRoots{growing, is_elected});
    } while (--most_rounds > 0 && last_open_round.download().front() == elect.round);
    launch(device, all, JoinRoots{growing});
  };

  launch(device, all, LinkStrongly{rows_of(A), all.end, couplings.strongest.view(), threshold, growing});
  grow_around_candidates(all.end);
  launch(device, all, ReopenGaps{growing});
  grow_around_candidates(2);  // Few gaps are left after that.

  // Rows may hang on each other in a chain, or, in a matrix that is not symmetric, in a ring.
  constexpr int longest_chain = 8;
  Array<Index> next(device, all.end);
  for (int round = 1;; ++round) {
    const JoinAggregates join{rows_of(A), growing, round == longest_chain, next.view()};
    if (reduce(device, all, join).sum(0) == 0) return next;
    std::swap(root, next);
    growing.root = root.view();
  }
}

/// Not zero for the rows whose coarse rows may have ghost columns: P^T A P reaches over three couplings.
Array<Index> find_rows_near_ghosts(Device& device, const SellMatrix<Real>& A) {
  if (A.columns() == A.rows()) return {};
  Array<Index> distance(device, A.rows());
  for (Index step = 1; step <= 3; ++step)
    launch(device, {0, A.rows()}, MeasureFromGhosts{A.view().pattern, A.rows(), step, distance.view()});
  return distance;
}

}  // namespace

Couplings::Couplings(Device& device, const SellMatrix<Real>& A, View<const Real> magnitudes)
    : strongest(device, A.rows()), scratch(device, A.pattern().slots()) {
  const int longest_row = magnitudes ? std::numeric_limits<int>::max()
                                     : std::max(1000, static_cast<int>(16 * A.view().pattern.entries_per_row));
  launch(device, {0, A.rows()}, FindStrongest{{rows_of(A), magnitudes}, longest_row, strongest.view()});
}

RowGroups aggregate_rows(Device& device, const SellMatrix<Real>& A, Couplings& couplings, Real threshold) {
  using Pass = NumberAggregates::Pass;
  const Index rows = A.rows();
  const Array<Index> root = find_roots(device, A, couplings, threshold);
  Array<Index> is_near = find_rows_near_ghosts(device, A);
  Offsets place(device, is_near.size() > 0 ? 2 * rows : rows);
  RowGroups groups{.of_row = {device, A.columns()}};
  NumberAggregates kernel{.rows = rows,
                          .root = root.view(),
                          .is_near = is_near.view(),
                          .members = groups.of_row.view(),
                          .place = place.view(),
                          .aggregate = groups.of_row.view()};
  const auto run = [&](Pass pass, Index count) {
    kernel.pass = pass;
    launch(device, {0, count}, kernel);
  };
  run(Pass::count_members, rows);
  run(Pass::flag_roots, rows);
  groups.count = kernel.count = place.accumulate();
  Array<Index> of_aggregates(device, 2 * Offset{groups.count});
  kernel.key = of_aggregates.view();
  kernel.number = kernel.key.from(groups.count);
  run(Pass::make_keys, rows);
  run(Pass::sort_windows, groups.count);
  run(Pass::label_rows, rows);
  return groups;
}

}  // namespace eddyline
