#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/unstructured/mesh_faces.hpp"
#include "discretization/operators/face_operators.hpp"
#include "discretization/transport/face_momentum.hpp"

namespace eddyline {

using Faces2 = MeshFaces<Real, 2>;
using Faces3 = MeshFaces<Real, 3>;

GPU_KERNELS(OperatorKernels<Faces2>, FaceMomentum<Faces2>::Kernels, OperatorKernels<Faces3>,
            FaceMomentum<Faces3>::Kernels);

}  // namespace eddyline
