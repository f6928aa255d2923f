/// The shapes in which a kernel runs on a GPU: a thread a row or a pack of rows, several threads a row, a reduction,
/// and a block a tile. A kernel with a shape of its own has a function `launch_tuned(rows, kernel, stream)` beside it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/device/cuda/cuda_start.cuh"
#include "core/device/cuda/row_packs.cuh"
#include "core/device/tile.hpp"
#include "core/type_list.hpp"

/// Compiles a kernel for the GPU. Use it once for each kernel, in a .cu file, inside namespace eddyline.
#define GPU_KERNEL(...) template void cuda::run(Device&, Range, const __VA_ARGS__&, Stream)

/// The same for several kernels, and for `TypeList`s of kernels or of further lists.
#define GPU_KERNELS(...) template void cuda::instantiate(TypeList<__VA_ARGS__>*, std::vector<void (*)()>&)

namespace eddyline::cuda {

constexpr int warp_size = 32;
constexpr int largest_block = 1024;

template <class K, bool IsUsual, int Lanes = lanes_of<K>()>
__global__ void __launch_bounds__(threads_of<K>, least_blocks_of<K>)
    thread_per_row(const Range rows, const __grid_constant__ K given) {
  const K& kernel = specialised<IsUsual>(given);
  wait_for_earlier_kernels();
  const Offset row = rows.begin + (Offset{blockIdx.x} * threads_of<K> + threadIdx.x) * Lanes;
  if (row < rows.end) kernel(rows_from<Lanes>(static_cast<Index>(row)));
}

/// A block is (row in a slice, thread of that row, slice). Each warp still reads whole columns of its slice.
template <class K>
__global__ void __launch_bounds__(largest_block) threads_per_row(const Range rows, const __grid_constant__ K kernel) {
  using Sum = decltype(kernel.partial_sum(Index{}, 0, 1));
  __shared__ Sum partial[largest_block / warp_size][warp_size];
  wait_for_earlier_kernels();
  const Index row = rows.begin + (blockIdx.x * blockDim.z + threadIdx.z) * warp_size + threadIdx.x;
  const unsigned first_warp = threadIdx.z * blockDim.y;
  Sum sum = row < rows.end ? kernel.partial_sum(row, threadIdx.y, blockDim.y) : Sum{};
  partial[first_warp + threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.y != 0 || row >= rows.end) return;
  for (unsigned thread = 1; thread < blockDim.y; ++thread) sum += partial[first_warp + thread][threadIdx.x];
  kernel.finish(row, sum);
}

/// Leaves the totals of a block's threads with its first, merged in a fixed order.
template <int Threads, class Result>
__device__ void merge_over_block(Result& totals) {
  __shared__ Real of_warp[Threads / warp_size][Result::count];
  UNROLL for (int i = 0; i < Result::count; ++i) {
    UNROLL for (int distance = warp_size / 2; distance > 0; distance /= 2) {
      totals.merge(i, __shfl_down_sync(~0U, totals.values[i], distance));
    }
    if (threadIdx.x % warp_size == 0) of_warp[threadIdx.x / warp_size][i] = totals.values[i];
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < Threads / warp_size; ++warp) {
    UNROLL for (int i = 0; i < Result::count; ++i) totals.merge(i, of_warp[warp][i]);
  }
}

/// Whichever block ends last merges the totals of all, in block order, so a rerun gives the same bits.
template <int Threads, class Result>
__device__ __forceinline__ void merge_over_grid(Result& totals, const ReductionScratch& scratch) {
  merge_over_block<Threads>(totals);

  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    UNROLL for (int i = 0; i < Result::count; ++i) scratch.partial_totals[i * gridDim.x + blockIdx.x] =
        totals.values[i];
    __threadfence();
    is_last = atomicInc(scratch.blocks_done, gridDim.x - 1) == gridDim.x - 1;  // Wraps to zero for the next launch.
    __threadfence();
  }
  __syncthreads();
  if (!is_last) return;

  totals = {};
#pragma unroll 5
  for (unsigned block = threadIdx.x; block < gridDim.x; block += Threads) {
    UNROLL for (int i = 0; i < Result::count; ++i)
        totals.merge(i, __ldcg(&scratch.partial_totals[i * gridDim.x + block]));
  }
  merge_over_block<Threads>(totals);
  if (threadIdx.x != 0) return;
  UNROLL for (int i = 0; i < Result::count; ++i) scratch.result[i] = totals.values[i];
}

/// As many blocks as fit at once stride over the rows.
template <class K, bool IsUsual, int Lanes = lanes_of<K>()>
__global__ void __launch_bounds__(threads_of<K>, least_blocks_of<K>)
    reduction(const Range rows, const __grid_constant__ K given, const ReductionScratch scratch) {
  const K& kernel = specialised<IsUsual>(given);
  constexpr int unroll = K::family == Family::dot ? 4 : 1;  // A plain sum needs several loads in flight.
  typename K::Result totals;
  wait_for_earlier_kernels();
  const unsigned stride = gridDim.x * threads_of<K> * Lanes;
#pragma unroll unroll
  for (unsigned row = rows.begin + (blockIdx.x * threads_of<K> + threadIdx.x) * Lanes; row < rows.end; row += stride) {
    kernel(rows_from<Lanes>(static_cast<Index>(row)), totals);
  }
  merge_over_grid<threads_of<K>>(totals, scratch);
}

template <int Threads>
struct BlockTeam {
  using Number = Real;

  template <class Where, class Visit>
  HOST_DEVICE void for_each(Where /*where*/, const Visit& visit) const {
#ifdef __CUDA_ARCH__
#pragma unroll 1
    for (unsigned number = threadIdx.x; number < Where::size; number += Threads)
      visit(Site<Real>{Where::place_of(number)});
#endif
  }
  HOST_DEVICE void sync() const {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }
  HOST_DEVICE bool any(bool flag) const {
#ifdef __CUDA_ARCH__
    flag = __syncthreads_or(flag) != 0;
#endif
    return flag;
  }
};

/// As many teams as an H100's shared memory holds, if each thread then has 96 registers.
template <class K>
constexpr int wanted_teams = std::max<int>(1, std::min<int>(220'000 / sizeof(typename K::Scratch), 682 / K::team_size));

template <class K>
__global__ void __launch_bounds__(K::team_size, wanted_teams<K>)
    block_per_tile(const Range rows, const __grid_constant__ K kernel, const ReductionScratch scratch) {
  extern __shared__ Real tile_memory[];
  typename K::Result totals;
  wait_for_earlier_kernels();
  for (Index row = rows.begin + blockIdx.x; row < rows.end; row += gridDim.x) {
    kernel(row, BlockTeam<K::team_size>(), *reinterpret_cast<typename K::Scratch*>(tile_memory), totals);
    __syncthreads();
  }
  merge_over_grid<K::team_size>(totals, scratch);
}

inline int blocks_for(Range rows, int rows_per_block) { return (rows.size() - 1) / rows_per_block + 1; }

template <class Function>
int resident_blocks(Function* function, std::string_view name, int threads, int shared_bytes) {
  if (shared_bytes > 0) {
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes),
          std::string(name) + ", which needs " + std::to_string(shared_bytes / 1024 + 1) + " kB of shared memory");
  }
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function, threads, shared_bytes), name);
  return std::min(blocks, CudaDevice::max_resident_blocks);
}

template <class K, bool IsUsual = false>
void choose_shape(Device& device, Range rows, const K& kernel, Stream stream) {
  if constexpr (HasUsualCase<K> && !IsUsual) {
    if (kernel.faces.is_usual()) return choose_shape<K, true>(device, rows, kernel, stream);
  }
  const auto& gpu = static_cast<const CudaDevice&>(device);
  const cudaStream_t queue = gpu.handle(stream);
  if constexpr (requires { launch_tuned(rows, kernel, queue); }) {
    launch_tuned(rows, kernel, queue);
  } else if constexpr (Tiled<K>) {
    constexpr int bytes = sizeof(typename K::Scratch);
    static const int resident = resident_blocks(block_per_tile<K>, K::name, K::team_size, bytes);
    const int blocks = std::min(rows.size(), resident * gpu.multiprocessors());
    start<block_per_tile<K>>({blocks, K::team_size, bytes, queue}, rows, kernel, gpu.scratch(stream));
  } else if constexpr (Reduction<K>) {
    static const int resident = resident_blocks(reduction<K, IsUsual>, K::name, threads_of<K>, 0);
    const int blocks = std::min(blocks_for(rows, threads_of<K> * lanes_of<K>()), resident * gpu.multiprocessors());
    ReductionScratch scratch = gpu.scratch(stream);
    scratch.result = device.totals_of(kernel, stream);
    start<reduction<K, IsUsual>>({blocks, threads_of<K>, 0, queue}, rows, kernel, scratch);
  } else {
    if constexpr (Divisible<K>) {
      if (const int threads = kernel.threads_per_row(); threads > 1) {
        const int slices = std::max(1, block_size / (warp_size * threads));
        const dim3 block(warp_size, threads, slices);
        start<threads_per_row<K>>({blocks_for(rows, warp_size * slices), block, 0, queue}, rows, kernel);
        return;
      }
    }
    start<thread_per_row<K, IsUsual>>({blocks_for(rows, threads_of<K> * lanes_of<K>()), threads_of<K>, 0, queue}, rows,
                                      kernel);
  }
}

template <class K>
void run(Device& device, Range rows, const K& kernel, Stream stream) {
  choose_shape(device, rows, kernel, stream);
}

/// Taking the address of a kernel's `run` makes the compiler keep it.
template <class K>
void instantiate(K* /*kernel*/, std::vector<void (*)()>& addresses) {
  addresses.push_back(reinterpret_cast<void (*)()>(&run<K>));
}

template <class... K>
void instantiate(TypeList<K...>* /*list*/, std::vector<void (*)()>& addresses) {
  (instantiate(static_cast<K*>(nullptr), addresses), ...);
}

}  // namespace eddyline::cuda
