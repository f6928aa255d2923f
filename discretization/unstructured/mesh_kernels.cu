#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/unstructured/mesh_faces.hpp"
#include "discretization/operators/face_operators.hpp"
#include "discretization/transport/face_momentum.hpp"

namespace eddyline {

template <class T, int D>
using KernelsOf =
    TypeList<typename FaceOperators<MeshFaces<T, D>>::Kernels, typename FaceMomentum<MeshFaces<T, D>>::Kernels>;

GPU_KERNELS(KernelsOf<float, 2>, KernelsOf<float, 3>, KernelsOf<double, 2>, KernelsOf<double, 3>);

}  // namespace eddyline
