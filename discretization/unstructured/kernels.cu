#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/unstructured/coupling_kernels.hpp"
#include "discretization/unstructured/gradient_kernel.hpp"
#include "discretization/unstructured/momentum_kernels.hpp"

namespace eddyline {

#define GPU_KERNELS_IN_DIMENSION(D)             \
  GPU_KERNEL(VelocityGradient<D, Laminar>);     \
  GPU_KERNEL(VelocityGradient<D, Smagorinsky>); \
  GPU_KERNEL(VelocityGradient<D, Wale>);        \
  GPU_KERNEL(VelocityGradient<D, Vreman>);      \
  GPU_KERNEL(MapToFaces<D>);                    \
  GPU_KERNEL(CellGradient<D>);                  \
  GPU_KERNEL(CellGradient<D, BuoyantJump>);     \
  GPU_KERNEL(CorrectCells<D>);                  \
  GPU_KERNEL(SkewGradient<D>);                  \
  GPU_KERNEL(StabilityRates<D>);                \
  GPU_KERNEL(ViscousTerms<D>);                  \
  GPU_KERNEL(Momentum<D, StageFlux::given>);    \
  GPU_KERNEL(Momentum<D, StageFlux::leading>);  \
  GPU_KERNEL(Momentum<D, StageFlux::following>)

GPU_KERNELS_IN_DIMENSION(2);
GPU_KERNELS_IN_DIMENSION(3);
GPU_KERNEL(SubtractFaceGradient);

}  // namespace eddyline
