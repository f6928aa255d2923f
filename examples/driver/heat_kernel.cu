#include "core/device/cuda/cuda_launch.cuh"
#include "heat_kernel.hpp"

namespace eddyline {

GPU_KERNEL(Cool);

}  // namespace eddyline
