#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/compressible/mood.hpp"
#include "discretization/compressible/muscl_hancock.hpp"

namespace eddyline {

#define GPU_KERNELS_OF_A_GAS(D)                                             \
  GPU_KERNEL(compressible::MusclHancock<compressible::IdealGas<D, false>>); \
  GPU_KERNEL(compressible::MusclHancock<compressible::IdealGas<D, true>>);  \
  GPU_KERNEL(compressible::MoodStage<compressible::IdealGas<D, false>>);    \
  GPU_KERNEL(compressible::MeasureGas<compressible::IdealGas<D, false>>);   \
  GPU_KERNEL(compressible::MeasureGas<compressible::IdealGas<D, true>>);    \
  GPU_KERNEL(compressible::Schlieren<D>)

GPU_KERNELS_OF_A_GAS(2);
GPU_KERNELS_OF_A_GAS(3);
GPU_KERNEL(compressible::MarkTroubled);
GPU_KERNEL(compressible::SetSideGhosts);
GPU_KERNEL(compressible::CopyCells);

}  // namespace eddyline
