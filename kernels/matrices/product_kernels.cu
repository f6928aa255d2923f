#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

GPU_KERNEL(Multiply<float>);
GPU_KERNEL(Multiply<double>);
GPU_KERNEL(MultiplyDot);
GPU_KERNEL(Residual);
GPU_KERNEL(GatherValues<float>);
GPU_KERNEL(GatherValues<double>);
GPU_KERNEL(InvertDiagonal);

}  // namespace eddyline
