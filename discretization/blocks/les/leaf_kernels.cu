#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/blocks/les/leaf_faces.hpp"

namespace eddyline {

GPU_FACE_KERNELS(blocks::LeafFaces<2>);
GPU_FACE_KERNELS(blocks::LeafFaces<3>);
GPU_KERNEL(blocks::FindBuoyancy<2>);
GPU_KERNEL(blocks::FindBuoyancy<3>);

}  // namespace eddyline
