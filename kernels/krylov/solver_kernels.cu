#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/krylov/cg_kernels.hpp"
#include "kernels/krylov/difference_kernels.hpp"
#include "kernels/krylov/history_kernels.hpp"
#include "kernels/krylov/piece_kernels.hpp"
#include "kernels/krylov/solver_kernels.hpp"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/vectors/in_batches.hpp"

namespace eddyline {

template <class T>
using KernelsIn = TypeList<RegionSum<T>, RegionShift<T>, RunSums<T>, ListShift<T>, BasisDots<T>, BasisCombination<T>,
                           KeepSolution<T>, AdvanceCg<T>, Kept<Dot<T>>>;
template <class T, class Z>
using CgKernels = TypeList<Batched<NextDirection<T, Z>>, Kept<StepAlong<T, Z>>>;

GPU_KERNELS(KernelsIn<float>, KernelsIn<double>);
GPU_KERNELS(CgKernels<float, float>, CgKernels<double, float>, CgKernels<double, double>);
GPU_KERNELS(NarrowRows, MultiplyDifferences, Kept<MultiplyDifferences>, Kept<MultiplyDot>, Kept<RegionSum<Real>>);
GPU_KERNEL(AxpyMagnitudes);
GPU_KERNELS(SurveyRows, SurveySymmetry);
GPU_KERNELS(ConnectRows, FlagPieces, LabelPieces);
GPU_KERNEL(ResidualScale);

}  // namespace eddyline
