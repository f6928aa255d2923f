#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/blocks/amr/amr_kernels.hpp"

namespace eddyline {

GPU_KERNEL(blocks::MarkVorticity);
GPU_KERNEL(blocks::GatherLeaves);
GPU_KERNEL(blocks::RemapCells);

}  // namespace eddyline
