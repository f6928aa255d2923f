/// The kernels that find the connected pieces of a rank's rows.
#pragma once

#include "core/device/atomics.hpp"
#include "kernels/krylov/solver_kernels.hpp"

namespace eddyline {

/// Union-find for all threads at once (Jaiganesh and Burtscher 2018). A tree's root is its first row, in any order of
/// the joins.
struct RowTrees {
  View<Index> to_parent;  ///< How many rows before each its parent is; zero for a root.

  HOST_DEVICE Index root_of(Index row) const {
    for (Index step = atomic_load(to_parent.data + row); step != 0;) {
      const Index further = atomic_load(to_parent.data + row - step);
      if (further != 0) atomic_store(to_parent.data + row, step + further);
      row -= step;
      step = further;
    }
    return row;
  }

  /// Returns a row that is above both.
  HOST_DEVICE Index join(Index a, Index b) const {
    for (;;) {
      a = root_of(a);
      b = root_of(b);
      const Index low = a < b ? a : b;
      const Index high = a < b ? b : a;
      if (a == b || atomic_replace(to_parent.data + high, 0, high - low) == 0) return low;
    }
  }
};

/// Joins the rows that a coupling connects.
struct ConnectRows {
  static constexpr std::string_view name = "connect_rows";
  static constexpr Family family = Family::spmv;
  StoredRows A;
  Index rows;
  RowTrees trees;

  Cost cost_per_row() const { return {.bytes = A.bytes() + 2 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index row) const {
    Index above = row;
    A.for_each_slot(row, [&](Index column, Real a) {
      if (a != 0 && column < rows && column != row) above = trees.join(above, column);
    });
  }
};

/// A one for each root.
struct FlagPieces {
  static constexpr std::string_view name = "flag_pieces";
  static constexpr Family family = Family::axpy;
  RowTrees trees;
  View<Index> flag;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index row) const { flag.store(row, trees.to_parent[row] == 0 ? 1 : 0); }
};

/// Gives each row its piece, and marks the pieces with a row that does not sum to zero, and the rows with a ghost.
struct LabelPieces {
  static constexpr std::string_view name = "label_pieces";
  static constexpr Family family = Family::spmv;
  StoredRows A;
  Index rows;
  RowTrees trees;
  View<const Index> piece_of_root;
  View<Index> piece;
  View<Index> is_anchored;
  View<Index> has_ghost;  ///< Not given without ghosts.

  Cost cost_per_row() const { return {.bytes = A.bytes() + 2 * sizeof(Index)}; }

  HOST_DEVICE void operator()(Index row) const {
    const Index own = piece_of_root[trees.root_of(row)];
    piece.store(row, own);
    if (!has_ghost && atomic_load(is_anchored.data + own) != 0) return;
    Real sum = 0;
    Real magnitude = 0;
    bool reads_ghost = false;
    A.for_each_slot(row, [&](Index column, Real a) {
      sum += a;
      magnitude += fabs(a);
      reads_ghost |= column >= rows;
    });
    if (fabs(sum) > zero_row_sum * magnitude) atomic_store(is_anchored.data + own, 1);
    if (reads_ghost) has_ghost.store(row, 1);
  }
};

}  // namespace eddyline
