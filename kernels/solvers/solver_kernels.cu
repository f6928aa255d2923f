#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/solvers/solver_kernels.hpp"

namespace eddyline {

GPU_KERNEL(RegionSum);
GPU_KERNEL(RegionShift);
GPU_KERNEL(BasisDots);
GPU_KERNEL(BasisCombination);

}  // namespace eddyline
