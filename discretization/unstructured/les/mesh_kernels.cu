#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/unstructured/les/mesh_faces.hpp"

namespace eddyline {

GPU_FACE_KERNELS(MeshFaces<2>);
GPU_FACE_KERNELS(MeshFaces<3>);
GPU_KERNEL(ScalarGradient<2>);
GPU_KERNEL(ScalarGradient<3>);
GPU_KERNEL(CorrectDiffusion<2>);
GPU_KERNEL(CorrectDiffusion<3>);

}  // namespace eddyline
