/// The kernels of net_tension.hpp.
#pragma once

#include <cstdint>

#include "core/device/kernel.hpp"
#include "discretization/grids/blocks/leaves/leaf_view.hpp"

namespace eddyline::blocks {

/// Sums over the cells at an interface. With g a cell's part of V grad a, and n the interface's normal there:
template <int D>
struct TensionSums {
  static constexpr unsigned at_solid = 1U << 6;

  Vec<Real, D> force{};        ///< sigma kappa g
  Vec<Real, D> opening{};      ///< g, which is zero along the axes in which the surface is closed.
  Tensor<Real, D> response{};  ///< g n^T
  Real area = 0;               ///< |g|
  unsigned touched = 0;        ///< A bit for each side of a leaf that such a cell touches, and `at_solid`.

  HOST_DEVICE void add(const TensionSums& other) {
    force += other.force;
    opening += other.opening;
    response += other.response;
    area += other.area;
    touched |= other.touched;
  }
};

/// A row is a slice of a leaf. Only one with cells at an interface is marked, and gets its sums.
template <int D>
struct SumSliceTension {
  static constexpr std::string_view name = "slice_tension";
  static constexpr Family family = Family::spmv;
  static constexpr int cells = LeafShape{D}.side_cells();
  LeavesView<D> leaves;
  CoefficientView<Real> apertures;
  View<const Real> fraction;
  View<const Real> weight;
  View<const Real> tension;
  VectorView<const Real, D> normal;
  View<std::uint8_t> marks;
  View<TensionSums<D>> sums;

  static Cost cost_per_row() { return {.bytes = cells * sizeof(Real) + 1}; }

  HOST_DEVICE void operator()(Index slice) const {
    TensionSums<D> sum;
    bool is_marked = false;
    for (Index row = slice * cells; row < (slice + 1) * cells; ++row) {
      if (weight[row] > 0) {
        sum.add(of_cell(row));
        is_marked = true;
      }
    }
    marks.store(slice, static_cast<std::uint8_t>(is_marked));
    if (is_marked) sums.store(slice, sum);
  }

  /// A face's force is shared by its two cells as their weights are.
  HOST_DEVICE TensionSums<D> of_cell(Index row) const {
    const auto cell = leaves.cell(row);
    const auto open = apertures.around(cell);
    const Vec<Real, D> n = normal[row];
    Vec<Real, D> g{};
    unsigned touched = dot(n, n) == 0 ? TensionSums<D>::at_solid : 0;
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      const Index other = cell.beside(side);
      if (cell.touches(side)) touched |= 1U << side;
      g[axis_of(side)] += outward(side) * open[side] * leaves.inverse_size_of(cell, side) *
                          (fraction[other] - fraction[row]) / (weight[row] + weight[other] + 1e-100);
    }
    g *= weight[row] * leaves.volume_of(cell);
    return {tension[row] * g, g, outer(g, n), sqrt(dot(g, g)), touched};
  }
};

/// A row is one of the listed leaves.
template <int D>
struct SumLeafTension {
  static constexpr std::string_view name = "leaf_tension";
  static constexpr Family family = Family::dot;
  View<const Index> leaves;
  View<const std::uint8_t> marks;
  View<const TensionSums<D>> slices;
  View<TensionSums<D>> sums;

  static Cost cost_per_row() { return {.bytes = (leaf_width + 1) * sizeof(TensionSums<D>)}; }

  HOST_DEVICE void operator()(Index row) const {
    TensionSums<D> sum;
    for (Index slice = leaves[row] * leaf_width; slice < (leaves[row] + 1) * leaf_width; ++slice) {
      if (marks[slice] != 0) sum.add(slices[slice]);
    }
    sums.store(row, sum);
  }
};

template <int D>
struct LeafCorrection {
  Index leaf;
  Vec<Real, D> lambda;
};

/// phi -= lambda . n. The rows are the cells of the listed leaves.
template <int D>
struct CorrectTension {
  static constexpr std::string_view name = "correct_tension";
  static constexpr Family family = Family::axpy;
  View<const LeafCorrection<D>> corrections;
  View<const Real> weight;
  VectorView<const Real, D> normal;
  View<Real> weighted_potential;

  static Cost cost_per_row() { return {.bytes = sizeof(Real)}; }

  HOST_DEVICE void operator()(Index turn) const {
    constexpr unsigned cells = LeafShape{D}.cells();
    const LeafCorrection<D>& correction = corrections.data[turn / cells];
    const Index row = correction.leaf * cells + turn % cells;
    if (weight[row] > 0)
      weighted_potential.store(row, weighted_potential[row] - weight[row] * dot(correction.lambda, normal[row]));
  }
};

}  // namespace eddyline::blocks
