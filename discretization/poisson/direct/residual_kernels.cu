#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/blocks/block_faces.hpp"
#include "discretization/grids/unstructured/mesh_faces.hpp"
#include "discretization/poisson/direct/residual_kernel.hpp"

namespace eddyline {

template <class T, int D>
using ResidualKernels = TypeList<PoissonResidual<blocks::BlockFaces<T, D>>, PoissonResidual<MeshFaces<T, D>>>;

GPU_KERNELS(ResidualKernels<float, 2>, ResidualKernels<float, 3>, ResidualKernels<double, 2>,
            ResidualKernels<double, 3>);

}  // namespace eddyline
