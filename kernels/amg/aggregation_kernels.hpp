/// The kernels that group a rank's rows into aggregates around the rows of a distance-2 independent set (Kelley and
/// Rajamanickam 2022). No result depends on the order in which rows are done.
#pragma once

#include <cstring>

#include "core/device/atomics.hpp"
#include "kernels/amg/level_kernels.hpp"

namespace eddyline {

/// The largest negative coupling of each row, without its sign. It is zero for a row that needs no coarser level: one
/// without a diagonal, or one that its diagonal dominates. So it is for a row that is coupled to a great many, such as
/// a constraint, which would make coarse rows dense.
struct FindStrongest {
  static constexpr std::string_view name = "find_strongest";
  static constexpr Family family = Family::spmv;
  static constexpr Real dominance = 5;
  LevelRows A;
  int longest_row;
  View<Real> strongest;

  Cost cost_per_row() const { return {.bytes = A.bytes() + sizeof(Real)}; }

  HOST_DEVICE void operator()(Index row) const {
    const RowSizes sizes = A.sizes_of(row);
    int length = 0;
    if (A.pattern.slots_of(row).count > longest_row) A.for_each(row, [&](Index /*column*/, Real /*a*/) { ++length; });
    const bool is_coarsened = sizes.diagonal > 0 && dominance * sizes.radius > sizes.diagonal && length <= longest_row;
    strongest.store(row, is_coarsened ? sizes.strongest : 0);
  }
};

/// For each row some other rows, in the slots that the matrix has for it and in their order.
struct RowGraph {
  struct alignas(8) Links {
    Index first;
    Index count;
  };
  View<Links> links;
  View<Index> neighbour;
  int height;

  /// Calls `visit(neighbour, is_first_time)`. Some may come twice.
  template <class Visit>
  HOST_DEVICE void for_each(Index row, const Visit& visit) const {
    constexpr int batch = on_gpu ? 8 : 1;  // Of loads in flight.
    const Links own = links[row];
    for (Index first = 0; first < own.count; first += batch) {
      Index other[batch];
      UNROLL for (int j = 0; j < batch; ++j) other[j] =
          neighbour[own.first + (first + j < own.count ? first + j : first) * height];
      UNROLL for (int j = 0; j < batch; ++j) visit(other[j], j == 0 || first + j < own.count);
    }
  }
};

/// Aggregates while they grow. Each is named by its root, the row at its centre.
struct GrowingAggregates {
  static constexpr Index waiting = -2;  ///< In the place of a root. A row with `no_index` stays outside.
  static constexpr Index hanging = -3;  ///< It waits too, but cannot become a root.
  RowGraph strong;
  View<Index> root;
  View<bool> is_candidate;  ///< For a root.
};

/// Finds the strong couplings within the rank. A row without one hangs on the row that it is coupled to most, as a
/// sliver or a droplet does, or it would stay alone on every level. If only rows outside all aggregates matter to it,
/// it stays outside too.
struct LinkStrongly {
  static constexpr std::string_view name = "link_strongly";
  static constexpr Family family = Family::spmv;
  StoredRows A;
  Index rows;
  View<const Real> strongest;
  Real threshold;
  GrowingAggregates aggregates;

  Cost cost_per_row() const { return {.bytes = A.bytes() + A.pattern.bytes(sizeof(Index)) + 21}; }

  HOST_DEVICE void operator()(Index row) const {
    const RowGraph& strong = aggregates.strong;
    const auto first = static_cast<Index>(A.pattern.slots_of(row).first);
    const Real own = strongest[row];
    const auto of_other = [&](Index column) { return column < rows && column != row ? strongest[column] : 0; };
    Index count = 0;
    A.for_each_slot(row, [&](Index column, Real a) {
      const Real other = of_other(column);
      strong.neighbour.store(first + count * strong.height, column);
      const Real larger = own > other ? own : other;
      const Real smaller = own < other ? own : other;
      count += static_cast<int>(smaller > 0) & static_cast<int>(-a >= threshold * larger);
    });
    const bool has_strong = count > 0;
    bool leans_on_ghost = false;
    if (!has_strong && own > 0) {
      Real largest = threshold * own;
      A.for_each_slot(row, [&](Index column, Real a) {
        leans_on_ghost |= column >= rows && -a >= threshold * own;
        if (-a < largest || !(of_other(column) > 0)) return;
        largest = -a;
        strong.neighbour.store(first, column);
        count = 1;
      });
    }
    const bool hangs = !has_strong && count > 0;
    const bool is_free = has_strong || (leans_on_ghost && !hangs);
    strong.links.store(row, {first, count});
    aggregates.root.store(row, hangs ? GrowingAggregates::hanging : is_free ? GrowingAggregates::waiting : no_index);
    aggregates.is_candidate.store(row, is_free);
  }
};

/// Late rounds concern few rows, so the CPU looks at the flags of eight at once.
template <class Visit>
HOST_INLINE void for_each_flagged(View<const bool> flags, Rows<8> rows, const Visit& visit) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, flags.data + rows.first, sizeof bytes);
  for (; bytes != 0; bytes &= bytes - 1) visit(static_cast<Index>(rows.first) + __builtin_ctzll(bytes) / 8);
}

/// A candidate is elected if it outranks all others within two links. One that is not stores the number of the round.
struct ElectRoots {
  static constexpr std::string_view name = "elect_roots";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = 8;
  GrowingAggregates aggregates;
  int threads;
  Index round;
  View<bool> is_elected;
  View<Index> last_open_round;

  static Cost cost_per_row() { return {.bytes = 16}; }

  /// Random, and different for all rows.
  HOST_DEVICE static std::uint32_t priority(Index row) {
    const std::uint32_t mixed = static_cast<std::uint32_t>(row) * 0x9e3779b1U;
    return (mixed ^ (mixed >> 15)) * 0x85ebca6bU;
  }

  int threads_per_row() const { return threads; }

  /// One, if there is a rival next to the row or to every `step`th of its neighbours.
  HOST_DEVICE int partial_sum(Index row, int first, int step) const {
    if (!aggregates.is_candidate[row]) return 0;
    const RowGraph& strong = aggregates.strong;
    const std::uint32_t own = priority(row);
    const auto has_rival = [&](Index centre) {
      int found = 0;
      strong.for_each(centre, [&](Index other, bool /*is_first_time*/) {
        found |= static_cast<int>(aggregates.is_candidate[other]) & static_cast<int>(priority(other) > own);
      });
      return found != 0;
    };
    if (has_rival(row)) return 1;
    const RowGraph::Links links = strong.links[row];
    for (Index k = first; k < links.count; k += step) {
      if (has_rival(strong.neighbour[links.first + k * strong.height])) return 1;
    }
    return 0;
  }

  HOST_DEVICE void finish(Index row, int rivals) const {
    if (rivals == 0 && aggregates.is_candidate[row]) is_elected.store(row, true);
    if (rivals > 0 && atomic_load(last_open_round.data) != round) atomic_store(last_open_round.data, round);
  }

  HOST_DEVICE void operator()(Index row) const { finish(row, partial_sum(row, 0, 1)); }
  HOST_INLINE void operator()(Rows<lanes> rows) const { for_each_flagged(aggregates.is_candidate, rows, *this); }
};

/// Each row that was elected becomes a root, and ends all candidacies within two links.
struct SeatRoots {
  static constexpr std::string_view name = "seat_roots";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = 8;
  GrowingAggregates aggregates;
  View<bool> is_elected;

  static Cost cost_per_row() { return {.bytes = 8}; }

  HOST_DEVICE void operator()(Index row) const {
    if (!is_elected[row]) return;
    is_elected.store(row, false);
    aggregates.root.store(row, row);
    const auto withdraw = [&](Index other, bool /*is_first_time*/) {
      atomic_store(aggregates.is_candidate.data + other, false);
    };
    withdraw(row, true);
    aggregates.strong.for_each(row, [&](Index near, bool is_first_time) {
      if (!is_first_time) return;
      withdraw(near, true);
      aggregates.strong.for_each(near, withdraw);
    });
  }

  HOST_INLINE void operator()(Rows<lanes> rows) const { for_each_flagged(is_elected, rows, *this); }
};

/// A waiting row joins a root that it is linked to.
struct JoinRoots {
  static constexpr std::string_view name = "join_roots";
  static constexpr Family family = Family::spmv;
  GrowingAggregates aggregates;

  static Cost cost_per_row() { return {.bytes = 40}; }

  HOST_DEVICE void operator()(Index row) const {
    Index chosen = aggregates.root[row];
    if (chosen >= no_index) return;
    aggregates.strong.for_each(row, [&](Index other, bool is_first_time) {
      chosen = is_first_time && atomic_load(aggregates.root.data + other) == other ? other : chosen;
    });
    atomic_store(aggregates.root.data + row, chosen);
  }
};

/// The gaps between aggregates get roots of their own: a waiting row is a candidate again if it and its waiting
/// neighbours are enough for an aggregate.
struct ReopenGaps {
  static constexpr std::string_view name = "reopen_gaps";
  static constexpr Family family = Family::spmv;
  static constexpr float least_share = 0.4F;  ///< Of its neighbours.
  GrowingAggregates aggregates;

  static Cost cost_per_row() { return {.bytes = 24}; }

  HOST_DEVICE void operator()(Index row) const {
    int waiting = 0;
    if (aggregates.root[row] == GrowingAggregates::waiting) {
      aggregates.strong.for_each(row, [&](Index other, bool is_first_time) {
        waiting += is_first_time && aggregates.root[other] < no_index ? 1 : 0;
      });
    }
    const auto links = static_cast<float>(aggregates.strong.links[row].count);
    aggregates.is_candidate.store(row, waiting >= 2 && static_cast<float>(waiting) >= least_share * links);
  }
};

/// A waiting row joins the aggregate that its links couple it to most. The sum counts those that still wait; or, if
/// they are to give up, each of them becomes a root.
struct JoinAggregates {
  static constexpr std::string_view name = "join_aggregates";
  static constexpr Family family = Family::spmv;
  using Result = Totals<1>;
  static constexpr int most_choices = 8;
  StoredRows A;
  GrowingAggregates aggregates;
  bool gives_up;
  View<Index> next_root;

  Cost cost_per_row() const { return {.bytes = A.bytes() + 24}; }

  HOST_DEVICE void operator()(Index row, Result& totals) const {
    Index chosen = aggregates.root[row];
    if (chosen < no_index) chosen = choose(row, gives_up ? row : chosen);
    next_root.store(row, chosen);
    totals.add(0, chosen < no_index ? 1 : 0);
  }

  HOST_DEVICE Index choose(Index row, Index otherwise) const {
    const RowGraph& strong = aggregates.strong;
    const RowGraph::Links links = strong.links[row];
    Index choice[most_choices] = {};
    Real coupling[most_choices] = {};
    int choices = 0;
    Index link = 0;
    Real most = 0;
    A.for_each_slot(row, [&](Index column, Real a) {
      if (link == links.count || strong.neighbour[links.first + link * strong.height] != column || !(a < 0)) return;
      ++link;
      const Index root = aggregates.root[column];
      if (root < 0) return;
      int k = 0;
      while (k < choices && choice[k] != root) ++k;
      if (k == most_choices) return;
      coupling[k] -= a;
      choice[k] = root;
      choices += k == choices ? 1 : 0;
      if (coupling[k] <= (1 + 1e-6) * most) return;  // Round-off breaks no tie.
      most = coupling[k];
      otherwise = root;
    });
    return otherwise;
  }
};

/// Gives the rows that are `step` couplings from a ghost that distance. The others keep a zero.
struct MeasureFromGhosts {
  static constexpr std::string_view name = "measure_from_ghosts";
  static constexpr Family family = Family::spmv;
  PatternView A;
  Index rows;
  Index step;
  View<Index> distance;

  Cost cost_per_row() const { return {.bytes = A.bytes(0) + sizeof(Index)}; }

  HOST_DEVICE void operator()(Index row) const {
    if (distance[row] != 0) return;
    bool is_next = false;
    for (const auto slot : A.slots_of(row))
      is_next |= slot.column >= rows || (step > 1 && atomic_load(distance.data + slot.column) == step - 1);
    if (is_next) atomic_store(distance.data + row, step);
  }
};

/// Numbers the aggregates as sliced matrices like them: those near another rank last, and within short windows the
/// large ones first, whose rows will be long. Each pass needs the one before.
struct NumberAggregates {
  static constexpr std::string_view name = "number_aggregates";
  static constexpr Family family = Family::axpy;
  static constexpr Index window = 256;
  enum class Pass { count_members, flag_roots, make_keys, sort_windows, label_rows };
  Pass pass;
  Index rows;
  Index count;  ///< Of aggregates, after `flag_roots`.
  View<const Index> root;
  View<Index> is_near;  ///< Not given without ghosts. A root takes it on from its members.
  View<Index> members;
  View<Index> place;  ///< Flags of the roots, and then their prefix sum.
  View<Index> key;
  View<Index> number;
  View<Index> aggregate;

  Cost cost_per_row() const { return {.bytes = 12, .flops = pass == Pass::sort_windows ? window : 0.0}; }

  HOST_DEVICE bool comes_last(Index row) const { return is_near && atomic_load(is_near.data + row) != 0; }
  HOST_DEVICE Index flag_of(Index row) const { return comes_last(row) ? rows + row : row; }

  HOST_DEVICE void operator()(Index i) const {
    if (pass == Pass::sort_windows) {
      const Index first = i - i % window;
      const Index own = key[i];
      Index before = 0;
      for (Index k = first, end = count - first < window ? count : first + window; k < end; ++k)
        before += key[k] > own ? 1 : 0;
      return number.store(i, first + before);
    }
    const Index own = root[i];
    if (pass == Pass::label_rows) return aggregate.store(i, own == no_index ? no_index : number[place[flag_of(own)]]);
    if (pass == Pass::count_members && own != no_index) {
      atomic_add(members.data + own, 1);
      if (comes_last(i)) atomic_store(is_near.data + own, 1);
    }
    if (own != i) return;
    if (pass == Pass::flag_roots) place.store(flag_of(i), 1);
    if (pass != Pass::make_keys) return;
    constexpr Index large = 1 << 20;
    const Index size = (members[i] < large ? members[i] : large) + (comes_last(i) ? 0 : large);
    key.store(place[flag_of(i)], size * window - place[flag_of(i)] % window);
  }
};

}  // namespace eddyline
