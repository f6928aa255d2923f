#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/blocks/leaves/ghost_kernels.hpp"

namespace eddyline {

GPU_KERNEL(blocks::CopyGhosts<float>);
GPU_KERNEL(blocks::CopyGhosts<double>);
GPU_KERNEL(blocks::AverageGhosts);
GPU_KERNEL(blocks::AverageFaces);
GPU_KERNEL(blocks::CopyToFaces);
GPU_KERNEL(blocks::WeighCoarseFineFaces);
GPU_KERNEL(blocks::JoinLevels<float>);
GPU_KERNEL(blocks::JoinLevels<double>);

}  // namespace eddyline
