/// The cache-reuse smoother (Onodera, Idomura, Ali, Yamashita, Shimokawabe and Aoki, HPC Asia 2021).
#pragma once

#include "discretization/poisson/blocks/multigrid_kernels.hpp"

namespace eddyline::blocks {

/// A leaf with a layer of its neighbours' cells around it.
template <int D, int N>
struct Tile {
  static constexpr int pitch = N + 2;
  static constexpr int size = pitch * (N + 2) * (D == 3 ? N + 2 : 1);

  static constexpr int step_to(int side) {
    const int axis = axis_of(side);
    return (is_upper(side) ? 1 : -1) * (axis == 0 ? 1 : axis == 1 ? pitch : pitch * (N + 2));
  }
  static constexpr int position_of(const Coordinates& place) {
    return place[0] + 1 + step_to(3) * (place[1] + 1) + (D == 3 ? step_to(5) * (place[2] + 1) : 0);
  }
};

/// Where x is known to be zero, and is not read.
enum class Zeros { none, own, all };

template <int D>
constexpr int products_per_leaf = D == 3 ? leaf_width : 1;

/// Each row is a leaf, which does several red-black sweeps in a tile while its neighbours stand still. None of the
/// leaves may read another in place. relax_leaves.cuh has the form that a GPU runs.
template <class T, int D, int N>
struct RelaxLeaves {
  static constexpr std::string_view name = "relax_leaves";
  static constexpr Family family = Family::spmv;
  LevelView<T, D, N> level;
  View<const Index> leaves;
  T omega;
  int sweeps;
  int first_colour;
  Zeros zeros;
  View<Real> products;  ///< If given, each leaf's receive terms that sum to its b . x. Some may stay zero.

  Cost cost_per_row() const {
    constexpr LeafShape shape{D, N};
    const double neighbours = zeros == Zeros::all ? 0 : shape.sides() * shape.side_cells() * sizeof(T);
    return {.bytes = shape.cells() * level.bytes_per_cell(zeros == Zeros::none ? 2 : 1) + neighbours,
            .flops = shape.cells() * (sweeps * (6.0 * D + 1) + 4 * D)};
  }

  void operator()(Index number) const { level.fixed ? relax<true>(number) : relax<false>(number); }

  template <bool HasSink>
  void relax(Index number) const {
    using Line = Pack<T, N>;
    using Layout = Tile<D, N>;
    constexpr LeafShape shape{D, N};
    const Index first = leaves[number] * shape.cells();
    const Index block = level.coefficients.block_of(leaves[number]);
    T tile[Layout::size]{};
    Relaxation<Line, D> relaxations[shape.side_cells()];

    for (int line = 0; line < shape.side_cells(); ++line) {
      const auto cell = level.leaves.cell(Rows<N>{first + line * N});
      relaxations[line] = level.template relaxation<HasSink>(cell, block, level.b[cell.row], omega);
      if (zeros == Zeros::all) continue;
      T* at = tile + Layout::position_of(cell.place);
      if (zeros == Zeros::none) level.x[cell.row].store(at);
      at[-1] = level.x[cell.beside(0).outer];
      at[N] = level.x[cell.beside(1).outer];
      UNROLL for (int side = 2; side < 2 * D; ++side) {
        if (cell.touches(side)) level.x[cell.beside(side)].store(at + Layout::step_to(side));
      }
    }
    // Every other line at a time: those do not read each other, so none waits for a store.
    for (int pass = 0; pass < 4 * sweeps; ++pass) {
      const Line mask = lanes_of_colour<T, N>(first_colour + pass / 2 + pass);
      for (int k = 0; k < (D == 3 ? N : 1); ++k) {
        UNROLL for (int half = 0; half < N / 2; ++half) {
          const int j = 2 * half + (k + pass) % 2;
          T* at = tile + Layout::position_of({0, j, k});
          const Line own = Line::load(at);
          Vec<Line, 2 * D> neighbours;
          UNROLL for (int side = 0; side < 2 * D; ++side) neighbours[side] = Line::load(at + Layout::step_to(side));
          (own + mask * relaxations[j + N * k].template change<HasSink>(own, neighbours)).store(at);
        }
      }
    }
    for (int line = 0; line < shape.side_cells(); ++line) {
      level.x.store(Rows<N>{first + line * N}, Line::load(tile + Layout::position_of(shape.place_of(line * N))));
    }
    if (N == leaf_width && products) products.store(leaves[number] * products_per_leaf<D>, product_from(first));
  }

  Real product_from(Index first) const {
    Pack<Real, 4> sums = 0;
    for (Rows<4> rows{first}; rows.first < first + LeafShape{D, N}.cells(); rows.first += 4)
      sums += as<Real>(level.b[rows]) * as<Real>(level.x[rows]);
    return sums.lanes[0] + sums.lanes[1] + sums.lanes[2] + sums.lanes[3];
  }
};

}  // namespace eddyline::blocks
