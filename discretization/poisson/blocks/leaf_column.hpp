/// Kernels whose row is a column of a leaf: its cells along the last axis. They find their neighbours once for all of
/// those, and a thread of a GPU has enough loads in flight in single precision too.
#pragma once

#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

/// A face's area over the distance of its cells along each axis, on the forest's level 0.
template <class T, int D, int N>
Vec<T, D> root_conductances(const LeavesView<D, N>& leaves) {
  Vec<T, D> conductances;
  for (int axis = 0; axis < D; ++axis)
    conductances[axis] = static_cast<T>(leaves.volume * square(leaves.inverse_size[axis]));
  return conductances;
}

/// The lowest cell of a column. Columns are numbered leaf after leaf.
template <int D, int N, class Row>
HOST_DEVICE LeafCell<D, N, Row> foot_of(const LeavesView<D, N>& leaves, Row column) {
  constexpr unsigned per_leaf = LeafShape{D, N}.side_cells();
  const auto first_cell = [](unsigned number) {
    return static_cast<Index>(number / per_leaf * per_leaf * N + number % per_leaf);
  };
  if constexpr (std::is_integral_v<Row>) {
    return leaves.cell(first_cell(column));
  } else {
    return leaves.cell(Row{first_cell(column.first)});
  }
}

/// The cell k above it.
template <int D, int N, class Row>
HOST_DEVICE LeafCell<D, N, Row> above(LeafCell<D, N, Row> cell, int k) {
  cell.first += k * cell.shape().side_cells();
  cell.row = Row{cell.first};
  cell.place[D - 1] = k;
  return cell;
}

}  // namespace eddyline::blocks
