#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/poisson/mesh_matrix_kernels.hpp"

namespace eddyline {

GPU_KERNEL(AssemblePoisson);

}  // namespace eddyline
