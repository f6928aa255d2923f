/// The products of a `BlockSystem`, without a stored matrix.
#pragma once

#include "discretization/poisson/blocks/leaf_column.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline::blocks {

/// Without b: y = A x, and x . y. With it: y = b - A x, and |y|^2. A row is a column of a leaf.
template <class T, int D>
struct Laplace {
  static constexpr std::string_view name = "laplacian";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = register_lanes<T>;
  static constexpr int N = leaf_width;
  using Result = Totals<1>;
  LeavesView<D> leaves;
  Vec<T, D> conductance;  ///< As `root_conductances` gives them.
  CoefficientView<T> coefficients;
  View<const T> fixed;  ///< Of `FixedCells`, in the blocks of the coefficients. May be left out.
  View<const T> x;
  View<const T> b;
  NormWeights weights;
  View<T> y;

  Cost cost_per_row() const {
    return {.bytes = N * ((b ? 3 : 2) * sizeof(T) + weights.bytes() + coefficients.bytes_per_cell),
            .flops = N * (6 * D + 3)};
  }

  template <class Row, class Sums>
  HOST_DEVICE void operator()(Row column, Sums& totals) const {
    const auto foot = foot_of(leaves, column);
    const Index block = coefficients.block_of(foot.leaf);
    Vec<Lanes<T, Row>, N> own;
    UNROLL for (int k = 0; k < N; ++k) own[k] = x[above(foot, k).row];
    // Two copies, so that neither has a branch between its loads.
    auto result = block == no_index ? products(foot, no_index, own) : products(foot, block, own);
    if (fixed && block != no_index) [[unlikely]] {
      UNROLL for (int k = 0; k < N; ++k) result[k] += fixed[above(foot, k).cell_in(block)] * own[k];
    }
    if (b) {
      UNROLL for (int k = 0; k < N; ++k) result[k] = b[above(foot, k).row] - result[k];
      UNROLL for (int k = 0; k < N; ++k) totals.add(0, weights.squared(above(foot, k).row, as<Real>(result[k])));
    } else {
      UNROLL for (int k = 0; k < N; ++k) totals.add(0, as<Real>(own[k]) * as<Real>(result[k]));
    }
    UNROLL for (int k = 0; k < N; ++k) y.store(above(foot, k).row, result[k]);
  }

  template <class Cell, class Column>
  HOST_DEVICE Column products(const Cell& foot, Index block, const Column& own) const {
    const Vec<T, D> of_leaf = static_cast<T>(D == 3 ? foot.record.coarseness : 1) * conductance;
    Column result;
    UNROLL for (int k = 0; k < N; ++k) {
      const Cell cell = above(foot, k);
      const auto c = coefficients.around(cell, block);
      const auto flux = [&](int side) __attribute__((always_inline)) {
        const bool is_in_column = axis_of(side) == D - 1 && k != cell.shape().end_at(side);
        return c[side] * (own[k] - (is_in_column ? own[is_upper(side) ? k + 1 : k - 1] : x[cell.beside(side)]));
      };
      result[k] = 0;
      UNROLL for (int axis = 0; axis < D; ++axis) result[k] += of_leaf[axis] * (flux(2 * axis) + flux(2 * axis + 1));
    }
    return result;
  }
};

}  // namespace eddyline::blocks
