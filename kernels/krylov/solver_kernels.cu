#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/krylov/piece_kernels.hpp"
#include "kernels/krylov/solver_kernels.hpp"

namespace eddyline {

GPU_KERNEL(RegionSum);
GPU_KERNEL(RegionShift);
GPU_KERNEL(RunSums);
GPU_KERNEL(ListShift);
GPU_KERNEL(BasisDots);
GPU_KERNEL(BasisCombination);
GPU_KERNEL(AxpyMagnitudes);
GPU_KERNELS(SurveyRows, SurveySymmetry);
GPU_KERNELS(ConnectRows, FlagPieces, LabelPieces);
GPU_KERNEL(ResidualScale);

}  // namespace eddyline
