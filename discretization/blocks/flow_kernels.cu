#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/blocks/momentum_kernels.hpp"

namespace eddyline {

#define GPU_KERNELS_IN_DIMENSION(D)                     \
  GPU_KERNEL(blocks::MapToFaces<D>);                    \
  GPU_KERNEL(blocks::SubtractFaceGradient<D>);          \
  GPU_KERNEL(blocks::CorrectCells<D>);                  \
  GPU_KERNEL(blocks::CellGradient<D>);                  \
  GPU_KERNEL(blocks::VelocityGradient<D, Laminar>);     \
  GPU_KERNEL(blocks::VelocityGradient<D, Smagorinsky>); \
  GPU_KERNEL(blocks::VelocityGradient<D, Wale>);        \
  GPU_KERNEL(blocks::VelocityGradient<D, Vreman>);      \
  GPU_KERNEL(blocks::TransposedStress<D>);              \
  GPU_KERNEL(blocks::StabilityRates<D>);                \
  GPU_KERNEL(blocks::Momentum<D, StageFlux::given>);    \
  GPU_KERNEL(blocks::Momentum<D, StageFlux::leading>);  \
  GPU_KERNEL(blocks::Momentum<D, StageFlux::following>)

GPU_KERNELS_IN_DIMENSION(2);
GPU_KERNELS_IN_DIMENSION(3);

}  // namespace eddyline
