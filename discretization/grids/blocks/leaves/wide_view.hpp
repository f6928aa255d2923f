/// What a kernel sees of the cells around a leaf, up to four deep, with the edges and corners.
#pragma once

#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

constexpr int wide_reach = 4;

/// The blocks around a leaf, and the leaf itself.
constexpr int blocks_around(int dimension) { return dimension == 3 ? 27 : 9; }

/// The first component of a field is below this in a cell without fluid.
constexpr Real no_fluid = -0.5;

constexpr Coordinates along(int axis, int steps) {
  return {axis == 0 ? steps : 0, axis == 1 ? steps : 0, axis == 2 ? steps : 0};
}

template <int D>
struct WideLeaf {
  Index number;
  const Index* blocks;  ///< Where each block around it begins, with x fastest.

  /// The position of the cell at a place that may lie beyond the leaf.
  HOST_DEVICE Index at(const Coordinates& place) const {
    unsigned block = 0;
    unsigned cell = 0;
    UNROLL for (int axis = D - 1; axis >= 0; --axis) {
      const unsigned shifted = place[axis] + leaf_width;
      block = 3 * block + shifted / leaf_width;
      cell = leaf_width * cell + shifted % leaf_width;
    }
    return blocks[block] + static_cast<Index>(cell);
  }
};

template <int D>
struct WideView {
  View<const Index> leaves;  ///< In the order of a kernel's rows.
  View<const Index> blocks;  ///< For each in that order.

  HOST_DEVICE WideLeaf<D> leaf(Index turn) const {
    return {leaves[turn], blocks.data + Offset{turn} * blocks_around(D)};
  }
};

}  // namespace eddyline::blocks
