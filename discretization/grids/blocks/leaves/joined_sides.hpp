#pragma once

#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

/// One for the lanes whose neighbour on a side is a cell of their level, and zero for the others. Bit s of
/// `joined_sides` says that a leaf of the same level lies behind side s.
template <class Number, class Cell>
HOST_DEVICE Number is_joined(unsigned joined_sides, const Cell& cell, int side) {
  const Number one = 1;
  if ((joined_sides >> side & 1) != 0 || !cell.touches(side)) return one;
  if constexpr (Cell::lanes > 1) {
    if (axis_of(side) == 0) return side == 0 ? one.preceded_by(0) : one.followed_by(0);
  }
  return 0;
}

}  // namespace eddyline::blocks
