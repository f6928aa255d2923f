#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/blocks/two_phase/interface_marks.hpp"
#include "discretization/blocks/two_phase/mixture_kernels.hpp"
#include "discretization/blocks/two_phase/sweep_kernels.hpp"
#include "discretization/blocks/two_phase/viscous_kernels.hpp"

namespace eddyline {

#define GPU_SWEEP(D, AXIS)                 \
  GPU_KERNEL(blocks::SweepFaces<D, AXIS>); \
  GPU_KERNEL(blocks::SweepCells<D, AXIS>)
#define GPU_KERNELS_OF_TWO_PHASES(D)                             \
  GPU_SWEEP(D, 0);                                               \
  GPU_SWEEP(D, 1);                                               \
  GPU_KERNEL(blocks::SweepOpenFaces<D>);                         \
  GPU_KERNEL(blocks::LiquidBalance<D>);                          \
  GPU_KERNEL(blocks::SettleLiquid<D>);                           \
  GPU_KERNEL(blocks::InterfacePotential<D>);                     \
  GPU_KERNEL(blocks::FaceMixture<D>);                            \
  GPU_KERNEL(blocks::InterfaceForce<D>);                         \
  GPU_KERNEL(blocks::MixtureGradient<D>);                        \
  GPU_KERNEL(blocks::TransposedStress<D, blocks::HarmonicMean>); \
  GPU_KERNEL(blocks::Diffusion<D>);                              \
  GPU_KERNEL(blocks::MixtureRates<D>);                           \
  GPU_KERNEL(blocks::Weigh<D>);                                  \
  GPU_KERNEL(blocks::PhaseSums<D>);                              \
  GPU_KERNEL(blocks::WholePressure<D>);                          \
  GPU_KERNEL(blocks::FaceWeight<D>);                             \
  GPU_KERNEL(blocks::MarkInterface<D>);                          \
  GPU_KERNEL(blocks::InterfaceNormals<D>)

GPU_KERNELS_OF_TWO_PHASES(2);
GPU_KERNELS_OF_TWO_PHASES(3);
GPU_SWEEP(3, 2);
GPU_KERNEL(blocks::Fluidity);

}  // namespace eddyline
