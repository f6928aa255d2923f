#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/physics/two_phase/fill_kernel.hpp"

namespace eddyline {

GPU_KERNELS(blocks::FillLiquid<2>, blocks::FillLiquid<3>);

}  // namespace eddyline
