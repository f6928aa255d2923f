#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/halo/halo_kernels.hpp"

namespace eddyline {

GPU_KERNEL(PackHalo<float>);
GPU_KERNEL(PackHalo<double>);
GPU_KERNEL(UnpackHalo<float>);
GPU_KERNEL(UnpackHalo<double>);

}  // namespace eddyline
