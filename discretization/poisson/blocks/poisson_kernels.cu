#include "discretization/poisson/blocks/laplacian_kernels.hpp"
#include "discretization/poisson/blocks/relax_leaves.cuh"
#include "discretization/poisson/blocks/update_kernels.hpp"
#include "kernels/vectors/in_batches.hpp"

namespace eddyline {

#define GPU_SMOOTHERS(T, D, N)              \
  GPU_KERNEL(blocks::RelaxLeaves<T, D, N>); \
  GPU_KERNEL(blocks::RelaxColour<T, D, N>)
#define GPU_KERNELS_OF_CYCLE(T, D)                                                   \
  GPU_SMOOTHERS(T, D, 8);                                                            \
  GPU_SMOOTHERS(T, D, 4);                                                            \
  GPU_SMOOTHERS(T, D, 2);                                                            \
  GPU_KERNEL(blocks::Restrict<T, D, 8>);                                             \
  GPU_KERNEL(blocks::Restrict<T, D, 4>);                                             \
  GPU_KERNEL(blocks::RestrictToPieces<T, D>);                                        \
  GPU_KERNEL(blocks::CoarsenFaces<T, D, 8>);                                         \
  GPU_KERNEL(blocks::CoarsenFaces<T, D, 4>);                                         \
  GPU_KERNELS(Batched<blocks::Prolong<T, D, 8>>, Batched<blocks::Prolong<T, D, 4>>); \
  GPU_KERNELS(blocks::Laplace<T, D>, Kept<blocks::Laplace<T, D>>)

GPU_KERNELS_OF_CYCLE(float, 2);
GPU_KERNELS_OF_CYCLE(float, 3);
GPU_KERNELS_OF_CYCLE(double, 2);
GPU_KERNELS_OF_CYCLE(double, 3);
GPU_KERNELS(Batched<blocks::ClearLeaves<float>>, Batched<blocks::ClearLeaves<double>>);
GPU_KERNEL(blocks::ProlongFromPieces<float>);
GPU_KERNEL(blocks::ProlongFromPieces<double>);
GPU_KERNEL(blocks::ScaleFaces<float>);
GPU_KERNEL(blocks::ScaleFaces<double>);
GPU_KERNEL(blocks::SidesOfCells<float>);
GPU_KERNEL(blocks::SidesOfCells<double>);
GPU_KERNEL(blocks::SumTerms);

}  // namespace eddyline
