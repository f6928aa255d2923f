/// The sparse product with a chunk's columns and sums in shared memory. The columns of one right row differ, so a
/// team's threads never add to the same sum at once, and each team has sums of its own. Their order is thus fixed.
#pragma once

#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/amg/sparse_product.hpp"

namespace eddyline {

/// A block is (thread of a team, team, chunk).
template <class Left>
__global__ void __launch_bounds__(cuda::block_size)
    sparse_product(const Range rows, const __grid_constant__ SparseProduct<Left> kernel) {
  extern __shared__ Real all_sums[];
  const int width = kernel.shape.width;
  const int threads = blockDim.x * blockDim.y;
  const int thread = threadIdx.y * blockDim.x + threadIdx.x;
  Real* const sums = all_sums + threadIdx.z * blockDim.y * width;
  Index* const columns = reinterpret_cast<Index*>(all_sums + blockDim.z * blockDim.y * width) + threadIdx.z * width;

  const Index number = rows.begin + blockIdx.x * blockDim.z + threadIdx.z;
  const Chunk chunk = number < rows.end ? kernel.chunks[number] : Chunk{};
  const Index count = number < rows.end ? kernel.chunks[number + 1].first - chunk.first : 0;
  Real* const own = sums + threadIdx.y * width;
  for (int k = thread; k < count; k += threads) columns[k] = kernel.result.column[chunk.first + k];
  for (int k = threadIdx.x; k < count; k += blockDim.x) own[k] = 0;
  __syncthreads();

  const unsigned first_lane = (threadIdx.z * threads + threadIdx.y * blockDim.x) % cuda::warp_size;
  const unsigned team = ~0U >> (cuda::warp_size - blockDim.x) << first_lane;
  const auto add_row = [&](Index middle, Real a) {
    const auto add = [&](Index column, Real b) {
      if (const Index k = place_among(columns, count, column); k != no_index) own[k] += a * b;
    };
    kernel.right.for_each(middle, add, threadIdx.x, blockDim.x);
    if (blockDim.x > 1) __syncwarp(team);
  };
  if (count > 0) kernel.left.for_each(chunk.row, add_row, threadIdx.y, blockDim.y);
  __syncthreads();

  for (int k = thread; k < count; k += threads) {
    Real sum = 0;
    for (unsigned other = 0; other < blockDim.y; ++other) sum += sums[other * width + k];
    kernel.result.value.store(chunk.first + k, sum);
  }
}

template <class Left>
void launch_tuned(Range rows, const SparseProduct<Left>& kernel, cudaStream_t stream) {
  const auto [width, teams, team_size] = kernel.shape;
  const int chunks = cuda::block_size / (teams * team_size);
  const std::size_t bytes = chunks * width * (teams * sizeof(Real) + sizeof(Index));
  sparse_product<<<cuda::blocks_for(rows, chunks), dim3(team_size, teams, chunks), bytes, stream>>>(rows, kernel);
}

}  // namespace eddyline
