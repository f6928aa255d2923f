#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/halo/halo_kernels.hpp"

namespace eddyline {
namespace {

/// These keep the bus busy. More would only wait for it, and take their places from the inner rows.
constexpr int blocks_over_the_bus = 64;

template <class K>
__global__ void __launch_bounds__(cuda::block_size) copy_message(const Range rows, const __grid_constant__ K kernel) {
  const unsigned stride = gridDim.x * cuda::block_size;
  for (unsigned row = rows.begin + blockIdx.x * cuda::block_size + threadIdx.x; row < rows.end; row += stride) {
    kernel(static_cast<Index>(row));
  }
}

}  // namespace

template <class K>
requires requires(K kernel) { kernel.message_memory; }
void launch_tuned(Range rows, const K& kernel, cudaStream_t stream) {
  int blocks = cuda::blocks_for(rows, cuda::block_size);
  if (kernel.message_memory == Memory::shared) blocks = std::min(blocks, blocks_over_the_bus);
  copy_message<<<blocks, cuda::block_size, 0, stream>>>(rows, kernel);
}

GPU_KERNEL(PackHalo<float>);
GPU_KERNEL(PackHalo<double>);
GPU_KERNEL(UnpackHalo<float>);
GPU_KERNEL(UnpackHalo<double>);

}  // namespace eddyline
