/// What a kernel sees of a forest: for a row, the positions of its neighbours and faces, and the size of its cell.
///
/// A GPU waits for a load where it is first used, and moves none across a branch. Kernels therefore ask for all that
/// they can before they branch or compute.
#pragma once

#include "core/memory/view.hpp"
#include "discretization/grids/blocks/leaves/leaf_shape.hpp"

namespace eddyline::blocks {

struct alignas(16) LeafRecord {
  /// For each side, what to add to the position of a cell on it for that of the neighbour or ghost behind.
  Index jump[6];
  float coarseness;  ///< 2^-level
  float fineness;    ///< 2^level
};

/// A position in an array, for as many lanes as the row has.
HOST_DEVICE Offset in_lanes_of(Index /*row*/, Offset position, bool /*is_aligned*/ = true) { return position; }
template <int W>
HOST_DEVICE Rows<W> in_lanes_of(Rows<W> /*row*/, Offset position, bool is_aligned = true) {
  return {position, is_aligned};
}

/// One cell of a leaf with N cells along each of D axes, or a pack of them along x.
template <int D, int N, class Row>
struct LeafCell {
  static constexpr LeafShape shape() { return {D, N}; }
  static constexpr int lanes = sizeof(Lanes<char, Row>);

  Row row;
  Index first;  ///< The first lane's row.
  Index leaf;
  Coordinates place;
  LeafRecord record;

  /// Whether a lane touches that side of the leaf.
  HOST_DEVICE bool touches(int side) const {
    return place[axis_of(side)] + (side == 1 ? lanes - 1 : 0) == shape().end_at(side);
  }

  /// Where a vector holds the neighbour.
  HOST_DEVICE auto beside(int side) const {
    const int sign = is_upper(side) ? 1 : -1;
    const Index jump = record.jump[side];
    const Index step = touches(side) ? jump : sign * shape().stride(axis_of(side));
    if constexpr (lanes == 1) {
      return first + step;
    } else if (axis_of(side) == 0) {
      return Nearby<lanes>{first, sign, first + (side == 1 ? lanes - 1 : 0) + step};
    } else {
      return Nearby<lanes>{first + step};
    }
  }

  /// Likewise the cell behind the neighbour. Unless two cells can be reached beyond that side of the leaf, the first
  /// stands for the second.
  HOST_DEVICE auto second_beside(int side, bool reaches_on) const {
    const int sign = is_upper(side) ? 1 : -1;
    const int stride = sign * shape().stride(axis_of(side));
    const Index jump = record.jump[side];
    const Index beyond = jump + (reaches_on ? stride : 0);
    const bool is_second = place[axis_of(side)] + sign == shape().end_at(side);
    const Index step = touches(side) ? beyond : stride + (is_second ? jump : stride);
    if constexpr (lanes == 1) {
      return first + step;
    } else if (axis_of(side) == 0) {
      const Index last = first + (side == 1 ? lanes - 1 : 0);
      return Nearby<lanes>{first, 2 * sign, last + (touches(side) ? jump : sign), last + step};
    } else {
      return Nearby<lanes>{first + step};
    }
  }

  /// The neighbours' values.
  template <class T>
  HOST_DEVICE Vec<Lanes<T, Row>, 2 * D> around(View<T> x) const {
    Vec<Lanes<T, Row>, 2 * D> values;
    UNROLL for (int side = 0; side < 2 * D; ++side) values[side] = x[beside(side)];
    return values;
  }

  /// Where an array of faces holds that of a side, if it has the leaf's as its `block`.
  HOST_DEVICE auto face_in(Index block, int side) const {
    return in_lanes_of(row, Offset{block} * shape().faces() + shape().face_at(place, side), axis_of(side) != 0);
  }
  HOST_DEVICE auto face(int side) const { return face_in(leaf, side); }
  HOST_DEVICE auto cell_in(Index block) const {
    return in_lanes_of(row, Offset{block} * shape().cells() + shape().cell_at(place));
  }
  /// Each face is written by the cell above it, or the last by the cell below.
  HOST_DEVICE bool writes_face(int side) const { return !is_upper(side) || touches(side); }
};

template <int D, int N = leaf_width>
struct LeavesView {
  View<const LeafRecord> records;
  Vec<Real, D> inverse_size;  ///< Of a cell on level 0.
  Real volume;                ///< Likewise.

  template <class Row>
  HOST_DEVICE LeafCell<D, N, Row> cell(Row row) const {
    constexpr LeafShape shape{D, N};
    unsigned first = 0;
    if constexpr (std::is_integral_v<Row>) {
      first = row;
    } else {
      first = row.first;
    }
    const Index leaf = first / shape.cells();
    return {row, static_cast<Index>(first), leaf, shape.place_of(first), records[leaf]};
  }

  template <class Cell>
  HOST_DEVICE Real inverse_size_of(const Cell& cell, int side) const {
    return inverse_size[axis_of(side)] * cell.record.fineness;
  }
  template <class Cell>
  HOST_DEVICE Real volume_of(const Cell& cell) const {
    const float h = cell.record.coarseness;
    return volume * (D == 3 ? h * h * h : h * h);
  }
};

/// A number for each face. Most leaves have none stored, and one throughout.
template <class T>
struct CoefficientView {
  View<const Index> blocks;  ///< For each leaf, its block of `values` or `no_index`. Left out if no leaf has one.
  View<const T> values;
  float bytes_per_cell = 0;

  HOST_DEVICE Index block_of(Index leaf) const { return blocks ? blocks[leaf] : no_index; }

  template <int D, int N, class Row>
  HOST_DEVICE Lanes<T, Row> at(const LeafCell<D, N, Row>& cell, Index block, int side) const {
    return block == no_index ? Lanes<T, Row>(1) : values[cell.face_in(block, side)];
  }

  template <class Number, class Cell>
  HOST_DEVICE Number times(const Number& factor, const Cell& cell, Index block, int side) const {
    return block == no_index ? factor : factor * as<Scalar<Number>>(values[cell.face_in(block, side)]);
  }

  template <class Cell>
  HOST_DEVICE auto around(const Cell& cell) const {
    return around(cell, block_of(cell.leaf));
  }
  template <int D, int N, class Row>
  HOST_DEVICE Vec<Lanes<T, Row>, 2 * D> around(const LeafCell<D, N, Row>& cell, Index block) const {
    Vec<Lanes<T, Row>, 2 * D> c;
    if (block == no_index) {
      UNROLL for (int side = 0; side < 2 * D; ++side) c[side] = 1;
    } else {
      UNROLL for (int side = 0; side < 2 * D; ++side) c[side] = values[cell.face_in(block, side)];
    }
    return c;
  }
};

/// 1 at the upper end of an axis, and -1 at the lower.
HOST_DEVICE constexpr Real outward(int side) { return is_upper(side) ? 1 : -1; }

/// The faces of a leaf for each of its cells.
template <int D>
constexpr double faces_per_cell = D*(leaf_width + 1.0) / leaf_width;

}  // namespace eddyline::blocks
