#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/boundaries/boundaries.hpp"
#include "discretization/boundaries/given_kernels.hpp"
#include "discretization/boundaries/wall_kernels.hpp"

namespace eddyline {

template <class T>
using BoundaryKernels = TypeList<SetRobinGhosts<T>, SetVelocityGhosts<T>, FollowBoundaryFlux<T>, InflowWork<T>,
                                 BoundaryForce<T>, BackflowArea<T>, ScaleWallGhosts<T>, FindFriction<T>,
                                 AddedFriction<T>, SetCurvedSlipGhosts<T>, CurvedSlipWork<T>>;

GPU_KERNELS(BoundaryKernels<float>, BoundaryKernels<double>, AddFluctuation, SetGivenVelocities, BlendGivenVelocities,
            SetVelocityShifts, SumOverFaces);

}  // namespace eddyline
