#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/incompressible/step_kernels.hpp"

namespace eddyline {

GPU_KERNEL(CorrectCells);

}  // namespace eddyline
