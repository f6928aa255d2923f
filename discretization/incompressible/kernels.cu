#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/incompressible/boundary_kernels.hpp"
#include "discretization/incompressible/probe_kernel.hpp"

namespace eddyline {

GPU_KERNEL(MirrorVelocity<2>);
GPU_KERNEL(MirrorVelocity<3>);
GPU_KERNEL(MirrorScalar<float>);
GPU_KERNEL(MirrorScalar<double>);
GPU_KERNEL(MirrorGradient<2>);
GPU_KERNEL(MirrorGradient<3>);
GPU_KERNEL(BoundaryForce<2>);
GPU_KERNEL(BoundaryForce<3>);
GPU_KERNEL(MirrorToValue);
GPU_KERNEL(InflowWork);
GPU_KERNEL(BackflowArea);
GPU_KERNEL(SampleProbes);

}  // namespace eddyline
