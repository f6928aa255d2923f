/// The cache-reuse smoother on a GPU. A thread keeps a column of a leaf in registers, and passes the cells of one
/// colour to the columns beside it as one vector in shared memory.
///
/// Every other thread holds its column upside down. Then the even cells of all threads have the first colour, and the
/// neighbours of a thread's cells of one colour are the other colour's of the next thread, in reverse.
#pragma once

#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/poisson/blocks/leaf_column.hpp"
#include "discretization/poisson/blocks/relax_leaves.hpp"

namespace eddyline::blocks {

constexpr int threads_for_columns = 128;
template <int D, int N>
constexpr int leaves_per_block = threads_for_columns / LeafShape{D, N}.side_cells();

template <class T, int N>
struct alignas(std::min<std::size_t>(16, N / 2 * sizeof(T))) HalfColumn {
  T cells[N / 2];
};

/// If `is_reversed`.
template <class Value, int N>
__device__ __forceinline__ void reverse(bool is_reversed, Value (&column)[N]) {
  UNROLL for (int k = 0; k < N / 2; ++k) {
    const Value lower = column[k];
    column[k] = is_reversed ? column[N - 1 - k] : lower;
    column[N - 1 - k] = is_reversed ? lower : column[N - 1 - k];
  }
}

/// The cells of a column from `first` on in steps of two.
template <class T, int N>
__device__ __forceinline__ HalfColumn<T, N> half_of(const T (&column)[N], int first) {
  HalfColumn<T, N> half;
  UNROLL for (int m = 0; m < N / 2; ++m) half.cells[m] = column[first + 2 * m];
  return half;
}

template <bool HasSink, class T, int D, int N>
__device__ __forceinline__ void find_relaxations(const RelaxLeaves<T, D, N>& kernel, const LeafCell<D, N, Index>& foot,
                                                 Index block, bool is_reversed, const T (&b)[N],
                                                 Relaxation<T, D> (&relaxations)[N]) {
  const LevelView<T, D, N>& level = kernel.level;
  if (block == no_index) {
    UNROLL for (int k = 0; k < N; ++k) relaxations[k] = level.relaxation(foot, no_index, b[k], kernel.omega);
    return;
  }
  T c[2 * D][N];
  T sink[N]{};
  UNROLL for (int k = 0; k < N; ++k) {
    const Vec<T, 2 * D> around = level.conductances(above(foot, k), block);
    UNROLL for (int side = 0; side < 2 * D; ++side) {
      c[side][k] = axis_of(side) == D - 1 && is_reversed ? around[opposite(side)] : around[side];
    }
    if constexpr (HasSink) sink[k] = level.sink(above(foot, k), block);
  }
  UNROLL for (int side = 0; side < 2 * D; ++side) reverse(is_reversed, c[side]);
  reverse(is_reversed, sink);
  UNROLL for (int k = 0; k < N; ++k) {
    Vec<T, 2 * D> around;
    UNROLL for (int side = 0; side < 2 * D; ++side) around[side] = c[side][k];
    relaxations[k] = Relaxation<T, D>::of(around, sink[k], b[k], kernel.omega);
  }
}

template <bool HasSink, class T, int D, int N>
__global__ void __launch_bounds__(threads_for_columns, sizeof(T) == 4 ? 5 : 2)
    relax_leaves(const Range rows, const __grid_constant__ RelaxLeaves<T, D, N> kernel) {
  constexpr int columns = LeafShape{D, N}.side_cells();
  constexpr int pitch = N + 2;
  __shared__ HalfColumn<T, N> tiles[2][leaves_per_block<D, N>][D == 3 ? pitch * pitch : pitch];
  const auto step_to = [](int side) { return (is_upper(side) ? 1 : -1) * (axis_of(side) == 0 ? 1 : pitch); };
  const LevelView<T, D, N>& level = kernel.level;

  // Threads beyond the last leaf repeat it, so that all reach the barriers.
  const int slot = threadIdx.x / columns;
  const Index number = rows.begin + blockIdx.x * leaves_per_block<D, N> + slot;
  const Index leaf = kernel.leaves[min(number, rows.end - 1)];
  const auto foot = foot_of(level.leaves, static_cast<Index>(leaf * columns + threadIdx.x % columns));
  const Index block = level.coefficients.block_of(leaf);
  const int across = D == 3 ? foot.place[1] : 0;
  const int position = foot.place[0] + 1 + (D == 3 ? pitch * (across + 1) : 0);
  const bool is_reversed = (kernel.first_colour + foot.place[0] + across) % 2 == 1;
  cuda::wait_for_earlier_kernels();

  // Along each other axis a column touches one side at most.
  T b[N];
  T own[N]{};
  T outer[D - 1][N]{};
  T ends[2]{};
  UNROLL for (int k = 0; k < N; ++k) b[k] = level.b[foot.first + k * columns];
  if (kernel.zeros == Zeros::none) {
    UNROLL for (int k = 0; k < N; ++k) own[k] = level.x[foot.first + k * columns];
  }
  if (kernel.zeros != Zeros::all) {
    ends[0] = level.x[foot.beside(2 * D - 2)];
    ends[1] = level.x[above(foot, N - 1).beside(2 * D - 1)];
    UNROLL for (int axis = 0; axis < D - 1; ++axis) {
      const bool is_last = foot.touches(2 * axis + 1);
      const View<T> beyond = level.x.from(is_last ? foot.beside(2 * axis + 1) : foot.beside(2 * axis));
      UNROLL for (int k = 0; k < N; ++k) outer[axis][k] = is_last || foot.touches(2 * axis) ? beyond[k * columns] : 0;
    }
  }
  reverse(is_reversed, b);
  Relaxation<T, D> relaxations[N];
  find_relaxations<HasSink>(kernel, foot, block, is_reversed, b, relaxations);
  reverse(is_reversed, own);
  reverse(is_reversed, ends);
  UNROLL for (int axis = 0; axis < D - 1; ++axis) {
    reverse(!is_reversed, outer[axis]);
    const bool is_last = foot.touches(2 * axis + 1);
    if (!is_last && !foot.touches(2 * axis)) continue;
    const int beyond = position + (is_last ? step_to(2 * axis + 1) : step_to(2 * axis));
    UNROLL for (int turn = 0; turn < 2; ++turn) tiles[turn][slot][beyond] = half_of(outer[axis], turn);
  }

  for (int sweep = 0; sweep < kernel.sweeps; ++sweep) {
    UNROLL for (int turn = 0; turn < 2; ++turn) {
      HalfColumn<T, N>* const others = &tiles[1 - turn][slot][position];
      *others = half_of(own, 1 - turn);
      __syncthreads();
      HalfColumn<T, N> beside[2 * D - 2];
      UNROLL for (int side = 0; side < 2 * D - 2; ++side) beside[side] = others[step_to(side)];
      UNROLL for (int k = turn; k < N; k += 2) {
        Vec<T, 2 * D> neighbours;
        UNROLL for (int side = 0; side < 2 * D - 2; ++side) neighbours[side] = beside[side].cells[(N - 1 - k) / 2];
        neighbours[2 * D - 2] = k > 0 ? own[k - 1] : ends[0];
        neighbours[2 * D - 1] = k < N - 1 ? own[k + 1] : ends[1];
        own[k] += relaxations[k].template change<HasSink>(own[k], neighbours);
      }
    }
  }
  reverse(is_reversed, own);
  if (N == leaf_width && kernel.products) {
    Real sum = 0;
    UNROLL for (int k = 0; k < N; ++k) sum += Real{level.b[foot.first + k * columns]} * own[k];
    UNROLL for (int distance = N / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0U, sum, distance);
    if (foot.place[0] == 0 && number < rows.end) kernel.products.store(leaf * products_per_leaf<D> + across, sum);
  }
  if (number >= rows.end) return;
  UNROLL for (int k = 0; k < N; ++k) level.x.store(foot.first + k * columns, own[k]);
}

template <class T, int D, int N>
void launch_tuned(Range rows, const RelaxLeaves<T, D, N>& kernel, cudaStream_t stream) {
  const int blocks = cuda::blocks_for(rows, leaves_per_block<D, N>);
  if (kernel.level.fixed)
    return cuda::start<relax_leaves<true, T, D, N>>({blocks, threads_for_columns, 0, stream}, rows, kernel);
  cuda::start<relax_leaves<false, T, D, N>>({blocks, threads_for_columns, 0, stream}, rows, kernel);
}

}  // namespace eddyline::blocks
