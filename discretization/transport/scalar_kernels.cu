#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/transport/scalar_kernels.hpp"

namespace eddyline {

GPU_KERNELS(SetScalarGhosts<float>, SetScalarGhosts<double>, SumExchange<float>, SumExchange<double>);

}  // namespace eddyline
