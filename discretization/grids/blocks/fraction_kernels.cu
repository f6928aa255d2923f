#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/blocks/fraction_kernels.hpp"

namespace eddyline {

GPU_KERNELS(blocks::FindFractions<blocks::FormulaRegion>);

}  // namespace eddyline
