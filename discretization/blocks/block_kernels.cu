#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/blocks/block_faces.hpp"
#include "discretization/operators/face_operators.hpp"
#include "discretization/transport/face_momentum.hpp"

namespace eddyline {

using Faces2 = blocks::BlockFaces<Real, 2>;
using Faces3 = blocks::BlockFaces<Real, 3>;

GPU_KERNELS(OperatorKernels<Faces2>, FaceMomentum<Faces2>::Kernels, OperatorKernels<Faces3>,
            FaceMomentum<Faces3>::Kernels);

}  // namespace eddyline
