/// The passes of the geometric V-cycle over leaves of width N, on the two-point operator.
#pragma once

#include "core/device/kernel.hpp"
#include "discretization/poisson/blocks/leaf_column.hpp"

namespace eddyline::blocks {

/// For one cell, source - sink x_P + sum weights (x_N - x_P): its residual, or the change that relaxes it. Differences
/// keep round-off from moving a constant.
template <class Number, int D>
struct Relaxation {
  Vec<Number, 2 * D> weights;
  Number source;
  Number sink;

  /// omega (b - A x) / diag(A), for these conductances. A cell that is joined to nothing stays as it is.
  HOST_DEVICE static Relaxation of(const Vec<Number, 2 * D>& c, const Number& sink, const Number& b,
                                   Scalar<Number> omega) {
    Number diagonal = sink;
    UNROLL for (int side = 0; side < 2 * D; ++side) diagonal += c[side];
    const Number inverse = 1 / (diagonal + static_cast<Scalar<Number>>(1e-30));
    const Number factor = omega * inverse * (diagonal * inverse);
    return {factor * c, factor * b, factor * sink};
  }

  template <bool HasSink = true>
  HOST_DEVICE Number change(const Number& own, const Vec<Number, 2 * D>& neighbours) const {
    Number sum = source;
    if constexpr (HasSink) sum -= sink * own;
    UNROLL for (int side = 0; side < 2 * D; ++side) sum += weights[side] * (neighbours[side] - own);
    return sum;
  }
};

/// A x = b on one level.
template <class T, int D, int N>
struct LevelView {
  LevelView(const LeavesView<D, N>& grid, CoefficientView<T> stored, View<const T> right_side, View<T> solution,
            View<const T> fixed_cells)
      : leaves(grid),
        coefficients(stored),
        b(right_side),
        x(solution),
        fixed(fixed_cells),
        conductance(root_conductances<T>(grid)) {
    for (int axis = 0; axis < D; ++axis) inverse_diagonal += 2 * conductance[axis];
    inverse_diagonal = 1 / inverse_diagonal;
  }

  LeavesView<D, N> leaves;
  CoefficientView<T> coefficients;
  View<const T> b;
  View<T> x;
  View<const T> fixed;  ///< Of `FixedCells`, in the blocks of the coefficients. May be left out.
  Vec<T, D> conductance;
  T inverse_diagonal = 0;  ///< On the forest's level 0, where the coefficients are one.

  double bytes_per_cell(int passes_of_x) const { return (1 + passes_of_x) * sizeof(T) + coefficients.bytes_per_cell; }

  /// The entries beside the diagonal, without their sign. `block` is that of the leaf's coefficients.
  template <class Cell>
  HOST_DEVICE auto conductances(const Cell& cell, Index block) const {
    auto c = coefficients.around(cell, block);
    UNROLL for (int side = 0; side < 2 * D; ++side) c[side] *=
        conductance[axis_of(side)] * (D == 3 ? cell.record.coarseness : 1);
    return c;
  }

  /// What the diagonal has beyond their sum.
  template <class Row>
  HOST_DEVICE Lanes<T, Row> sink(const LeafCell<D, N, Row>& cell, Index block) const {
    return block != no_index && fixed ? fixed[cell.cell_in(block)] : Lanes<T, Row>(0);
  }

  template <bool HasSink = true, class Cell, class Number>
  HOST_DEVICE Relaxation<Number, D> relaxation(const Cell& cell, Index block, const Number& own_b, T omega) const {
    if (block == no_index) {
      Relaxation<Number, D> uniform{
          .weights = {}, .source = omega * inverse_diagonal * (D == 3 ? cell.record.fineness : 1) * own_b, .sink = 0};
      UNROLL for (int side = 0; side < 2 * D; ++side) uniform.weights[side] =
          omega * inverse_diagonal * conductance[axis_of(side)];
      return uniform;
    }
    return Relaxation<Number, D>::of(conductances(cell, block), HasSink ? sink(cell, block) : Number(0), own_b, omega);
  }
};

/// One in the lanes of a row along x whose cells have that colour, if its first has colour 0.
template <class T, int W>
HOST_INLINE Pack<T, W> lanes_of_colour(int colour) {
  static constexpr T alternating[]{1, 0, 1, 0, 1, 0, 1, 0, 1};
  return Pack<T, W>::load(alternating + (colour & 1));
}

/// Relaxes the red or the black cells of the whole grid.
template <class T, int D, int N>
struct RelaxColour {
  static constexpr std::string_view name = "relax_colour";
  static constexpr Family family = Family::spmv;
  static constexpr int lanes = N;
  LevelView<T, D, N> level;
  T omega;
  int colour;

  Cost cost_per_row() const { return {.bytes = level.bytes_per_cell(2), .flops = 5 * D + 2}; }

  template <class Row>
  HOST_DEVICE void operator()(Row row) const {
    const auto cell = level.leaves.cell(row);
    const int mismatch = colour + cell.place[0] + cell.place[1] + cell.place[2];
    if (std::is_integral_v<Row> && mismatch % 2 == 1) return;
    const auto own = level.x[row];
    const auto neighbours = cell.around(level.x);
    auto change =
        level.relaxation(cell, level.coefficients.block_of(cell.leaf), level.b[row], omega).change(own, neighbours);
    if constexpr (!std::is_integral_v<Row>) change *= lanes_of_colour<T, N>(mismatch);
    level.x.store(row, own + change);
  }
};

/// Sums b - A x over the cells of each coarse one, which is a row. Only the faces around them count. It also clears
/// the coarse x.
template <class T, int D, int N>
struct Restrict {
  static constexpr std::string_view name = "restrict";
  static constexpr Family family = Family::spmv;
  LevelView<T, D, N> level;
  View<T> coarse_b;
  View<T> coarse_x;

  Cost cost_per_row() const {
    return {.bytes = (1 << D) * level.bytes_per_cell(1) + 2 * sizeof(T), .flops = (1 << D) * (3.0 * D + 1)};
  }

  HOST_DEVICE void operator()(Index row) const {
    const Index leaf = static_cast<unsigned>(row) / LeafShape{D, N / 2}.cells();
    const LeafRecord record = level.leaves.records[leaf];
    const Index block = level.coefficients.block_of(leaf);
    // Two copies, so that neither has a branch between its loads.
    coarse_b.store(row, block == no_index ? sum_at(row, leaf, record, no_index) : sum_at(row, leaf, record, block));
    coarse_x.store(row, 0);
    if (level.fixed && block != no_index) [[unlikely]]
      coarse_b.store(row, coarse_b[row] - sinks_at(row, leaf, block));
  }

  HOST_DEVICE T sinks_at(Index row, Index leaf, Index block) const {
    constexpr LeafShape fine{D, N};
    T sum = 0;
    for (int child = 0; child < 1 << D; ++child) {
      const int cell = fine.cell_at(2 * fine.coarsened().place_of(row) + LeafShape{D, 2}.place_of(child));
      sum += level.fixed[Offset{block} * fine.cells() + cell] * level.x[leaf * fine.cells() + cell];
    }
    return sum;
  }

  HOST_DEVICE T sum_at(Index row, Index leaf, const LeafRecord& record, Index block) const {
    constexpr LeafShape fine{D, N};
    const Coordinates corner = 2 * fine.coarsened().place_of(row);
    T sum = 0;
    UNROLL for (int child = 0; child < 1 << D; ++child) {
      const Coordinates place = corner + LeafShape{D, 2}.place_of(child);
      const Index first = leaf * fine.cells() + fine.cell_at(place);
      const LeafCell<D, N, Index> cell{first, first, leaf, place, record};
      const auto c = level.conductances(cell, block);
      const T own = level.x[first];
      sum += level.b[first];
      UNROLL for (int axis = 0; axis < D; ++axis) {
        const int side = 2 * axis + (child >> axis) % 2;
        sum += c[side] * (level.x[cell.beside(side)] - own);
      }
    }
    return sum;
  }
};

/// Adds to each cell the value of its coarse one.
template <class T, int D, int N>
struct Prolong {
  static constexpr std::string_view name = "prolong";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = N;
  View<const T> coarse_x;
  View<T> x;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(T) + 1.0 * sizeof(T) / (1 << D), .flops = 1}; }

  HOST_DEVICE static Index parent_of(unsigned row) {
    constexpr LeafShape fine{D, N};
    const Coordinates place = fine.place_of(row);
    return row / fine.cells() * fine.coarsened().cells() +
           fine.coarsened().cell_at({place[0] / 2, place[1] / 2, place[2] / 2});
  }

  HOST_DEVICE T value(Index row) const { return x[row] + coarse_x[parent_of(row)]; }
  HOST_DEVICE void store(Index row, T corrected) const { x.store(row, corrected); }
  HOST_DEVICE void operator()(Index row) const { store(row, value(row)); }
  HOST_INLINE void operator()(Rows<N> rows) const {
    const Index parent = parent_of(rows.first);
    Pack<T, N> parents;
    UNROLL for (int i = 0; i < N; ++i) parents.lanes[i] = coarse_x[parent + i / 2];
    x.store(rows, x[rows] + parents);
  }
};

/// Some cells of a leaf of width 2, which make one row of the algebraic level.
struct LeafPiece {
  Index leaf;
  unsigned cells;  ///< A bit for each.
};

/// Sums b - A x over each piece.
template <class T, int D>
struct RestrictToPieces {
  static constexpr std::string_view name = "restrict";
  static constexpr Family family = Family::spmv;
  LevelView<T, D, 2> level;
  View<const LeafPiece> pieces;
  View<Real> coarse_b;

  Cost cost_per_row() const {
    return {.bytes = (1 << D) * level.bytes_per_cell(1) + sizeof(LeafPiece) + sizeof(Real),
            .flops = (1 << D) * (6.0 * D + 1)};
  }

  HOST_DEVICE void operator()(Index row) const {
    const LeafPiece piece = pieces[row];
    const Index block = level.coefficients.block_of(piece.leaf);
    Real sum = 0;
    UNROLL for (int child = 0; child < 1 << D; ++child) {
      const auto cell = level.leaves.cell((piece.leaf << D) + child);
      const Relaxation<T, D> equation{level.conductances(cell, block), level.b[cell.row], level.sink(cell, block)};
      const T residual = equation.change(level.x[cell.row], cell.around(level.x));
      if ((piece.cells >> child) % 2 == 1) sum += residual;
    }
    coarse_b.store(row, sum);
  }
};

template <class T>
struct ProlongFromPieces {
  static constexpr std::string_view name = "prolong";
  static constexpr Family family = Family::axpy;
  View<const Index> piece_of_cell;  ///< `no_index` for a cell without an open face.
  View<const Real> coarse_x;
  View<T> x;

  static Cost cost_per_row() { return {.bytes = 2 * sizeof(T) + sizeof(Index) + 1, .flops = 1}; }

  HOST_DEVICE void operator()(Index row) const {
    const Index piece = piece_of_cell[row];
    if (piece != no_index) x.store(row, x[row] + static_cast<T>(coarse_x[piece]));
  }
};

/// A row is a cell of one of the listed leaves.
template <class T>
struct ClearLeaves {
  static constexpr std::string_view name = "clear_leaves";
  static constexpr Family family = Family::axpy;
  static constexpr int lanes = 4;
  View<const Index> leaves;
  int cell_bits;  ///< A leaf has two to this power.
  View<T> x;

  static Cost cost_per_row() { return {.bytes = sizeof(T)}; }

  HOST_DEVICE Index cell_of(Index row) const {
    return (leaves[row >> cell_bits] << cell_bits) + (row & ((1 << cell_bits) - 1));
  }
  HOST_DEVICE Index value(Index row) const { return cell_of(row); }
  HOST_DEVICE void store(Index /*row*/, Index cell) const { x.store(cell, 0); }
  HOST_DEVICE void operator()(Index row) const { x.store(cell_of(row), 0); }
  HOST_INLINE void operator()(Rows<lanes> rows) const {
    x.store(Rows<lanes>{cell_of(static_cast<Index>(rows.first))}, T{0});
  }
};

}  // namespace eddyline::blocks
