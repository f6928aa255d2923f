/// The cache-reuse smoother on a GPU. A thread keeps one red and one black cell in registers, and a block of threads
/// its leaves' tiles in shared memory.
#pragma once

#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/blocks/poisson/relax_leaves.hpp"

namespace eddyline::blocks {

template <int D, int N>
constexpr int threads_per_leaf = LeafShape{D, N}.cells() / 2;
template <int D, int N>
constexpr int leaves_per_block = cuda::block_size / threads_per_leaf<D, N>;

template <class T, int D, int N>
__global__ void __launch_bounds__(cuda::block_size)
    relax_leaves(const Range rows, const __grid_constant__ RelaxLeaves<T, D, N> kernel) {
  using Layout = Tile<D, N>;
  constexpr LeafShape shape{D, N};
  __shared__ T tiles[leaves_per_block<D, N>][Layout::size];
  const LevelView<T, D, N>& level = kernel.level;

  // Threads beyond the last leaf repeat it, so that all reach the barriers.
  const Index number = rows.begin + blockIdx.x * leaves_per_block<D, N> + threadIdx.x / threads_per_leaf<D, N>;
  const Index pair =
      kernel.leaves[min(number, rows.end - 1)] * shape.cells() + 2 * (threadIdx.x % threads_per_leaf<D, N>);
  const Coordinates place = shape.place_of(pair);
  const int leading = (kernel.first_colour + place[1] + place[2]) & 1;

  Relaxation<T, D> relaxations[2];
  T values[2];
  T* at[2];
  UNROLL for (int turn = 0; turn < 2; ++turn) {
    const auto cell = level.leaves.cell(pair + (leading ^ turn));
    values[turn] = kernel.from_zero ? 0 : level.x[cell.row];
    relaxations[turn] = relaxation_of(level, cell, kernel.omega);
    at[turn] = tiles[threadIdx.x / threads_per_leaf<D, N>] + Layout::position_of(cell.place);
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      if (cell.touches(side)) at[turn][Layout::step_to(side)] = kernel.from_zero ? 0 : level.x[cell.beside(side)];
    }
  }
  *at[1] = values[1];
  for (int sweep = 0; sweep < kernel.sweeps; ++sweep) {
    UNROLL for (int turn = 0; turn < 2; ++turn) {
      __syncthreads();
      values[turn] += relaxations[turn].change(values[turn], [&](int side) { return at[turn][Layout::step_to(side)]; });
      *at[turn] = values[turn];
    }
  }
  if (number >= rows.end) return;
  level.x.store(pair, leading == 0 ? values[0] : values[1]);
  level.x.store(pair + 1, leading == 0 ? values[1] : values[0]);
}

template <class T, int D, int N>
void launch_tuned(Range rows, const RelaxLeaves<T, D, N>& kernel, cudaStream_t stream) {
  relax_leaves<<<cuda::blocks_for(rows, leaves_per_block<D, N>), cuda::block_size, 0, stream>>>(rows, kernel);
}

}  // namespace eddyline::blocks
