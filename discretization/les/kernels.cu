#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/les/statistics_kernels.hpp"
#include "discretization/les/synthetic_inflow.hpp"

namespace eddyline {

GPU_KERNEL(AddFluctuation);
GPU_KERNEL(ScaleWallGhosts);
GPU_KERNEL(FindFriction);
GPU_KERNEL(AddedFriction);
GPU_KERNEL(MirrorCarriedScalar);
GPU_KERNEL(SumExchange);
GPU_KERNEL(AddSample<2>);
GPU_KERNEL(AddSample<3>);
GPU_KERNEL(AddSample<4>);
GPU_KERNEL(AddWallSample);

}  // namespace eddyline
