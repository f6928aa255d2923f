#pragma once

#include "core/device/kernel.hpp"
#include "kernels/matrices/sell_view.hpp"

namespace eddyline {

/// -M G as compressed sparse rows, from the coefficient c of each slot of a mesh's stencil. Without `value` it only
/// counts the entries of each row. Columns keep the order of the slots, with the diagonal among them.
struct AssemblePoisson {
  static constexpr std::string_view name = "assemble_poisson";
  static constexpr Family family = Family::spmv;
  PatternView stencil;
  View<const Real> c;
  Index first_boundary_ghost;
  View<Index> start;
  View<Index> column;
  View<Real> value;

  Cost cost_per_row() const { return {.bytes = stencil.bytes(value ? 20 : 8)}; }

  HOST_DEVICE void operator()(Index row) const {
    Index next = value ? start[row] : 0;
    Index diagonal_place = no_index;
    Real diagonal = 0;
    for (const auto slot : stencil.slots_of(row)) {
      const Real own = c[slot.at];
      if (own == 0 || slot.column == row) continue;
      const bool is_boundary = slot.column >= first_boundary_ghost;
      diagonal += is_boundary ? 2 * own : own;  // The ghost of an outflow holds -p.
      if (is_boundary) continue;
      if (diagonal_place == no_index && slot.column > row) diagonal_place = next++;
      store(next++, slot.column, -own);
    }
    store(diagonal_place == no_index ? next++ : diagonal_place, row, diagonal);
    if (!value) start.store(row, next);
  }

  HOST_DEVICE void store(Index place, Index at, Real entry) const {
    if (!value) return;
    column.store(place, at);
    value.store(place, entry);
  }
};

}  // namespace eddyline
