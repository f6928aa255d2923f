#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/fields/initial_kernels.hpp"

namespace eddyline {

GPU_KERNELS(KeepToFluid<float>, KeepToFluid<double>, AddEddies<float>, AddEddies<double>);

}  // namespace eddyline
