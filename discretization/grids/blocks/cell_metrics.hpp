/// The sizes of a cell and the distances to its neighbours, as a kernel on blocks holds them. The compiler drops those
/// that the kernel does not use.
#pragma once

#include "discretization/grids/blocks/leaves/leaf_spacing.hpp"
#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

template <class Number, int D>
struct CellMetrics {
  Vec<Number, D> inverse_sizes;
  Number volume;
  Number width;
  // Of each side, as in `LeafSpacing`. The last two are zero without grading.
  Vec<Number, 2 * D> distances;
  Vec<Number, 2 * D> inverse_distances;
  Vec<Number, 2 * D> biases;
  Vec<Number, 2 * D> is_inner;
};

template <class T, int D>
struct MetricsView {
  // Of a cell of the mean size on level 0.
  Vec<T, D> size;
  Vec<T, D> inverse_size;
  T volume;
  T width;
  View<const LeafSpacing<T>> spacings;  ///< For each leaf along each axis. Left out unless the grid is graded.

  /// One branch serves all of them, so a grid without grading skips even their addresses.
  template <class Row>
  HOST_DEVICE CellMetrics<Lanes<T, Row>, D> operator[](const LeafCell<D, leaf_width, Row>& cell) const {
    CellMetrics<Lanes<T, Row>, D> metrics;
    if (spacings) [[unlikely]] {
      read_tables(cell, metrics);
    } else {
      scale_to_level(cell.record, metrics);
    }
    return metrics;
  }

 private:
  template <class Number>
  HOST_DEVICE void scale_to_level(const LeafRecord& record, CellMetrics<Number, D>& metrics) const {
    const float h = record.coarseness;
    metrics.volume = volume * (D == 3 ? h * h * h : h * h);
    metrics.width = width * h;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const int axis = axis_of(side);
      metrics.inverse_distances[side] = metrics.inverse_sizes[axis] = inverse_size[axis] * record.fineness;
      metrics.distances[side] = size[axis] * h;
      metrics.biases[side] = metrics.is_inner[side] = 0;
    }
  }

  template <class Cell, class Number>
  HOST_DEVICE void read_tables(const Cell& cell, CellMetrics<Number, D>& metrics) const {
    metrics.volume = metrics.width = 1;
    UNROLL for (int axis = 0; axis < D; ++axis) {
      const LeafSpacing<T>& spacing = spacings.from(Offset{cell.leaf} * D).data[axis];
      const Index place = cell.place[axis];
      metrics.inverse_sizes[axis] = entry<Number>(spacing.inverse_width + place, axis);
      metrics.volume *= entry<Number>(spacing.width + place, axis);
      metrics.width *= entry<Number>(spacing.root + place, axis);
      UNROLL for (int end = 0; end < 2; ++end) {
        metrics.distances[2 * axis + end] = entry<Number>(spacing.distance + place + end, axis);
        metrics.inverse_distances[2 * axis + end] = entry<Number>(spacing.inverse_distance + place + end, axis);
        metrics.biases[2 * axis + end] = entry<Number>(spacing.bias + place + end, axis);
        metrics.is_inner[2 * axis + end] = entry<Number>(spacing.is_inner + place + end, axis);
      }
    }
  }

  /// The lanes of a pack differ along x alone.
  template <class Number>
  HOST_DEVICE static Number entry(const T* first, int axis) {
    if constexpr (!std::is_same_v<Number, T>) {
      if (axis == 0) return Number::load(first);
    }
    return *first;
  }
};

}  // namespace eddyline::blocks
