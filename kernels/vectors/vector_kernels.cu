#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/vectors/offsets.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

GPU_KERNEL(Axpy<float>);
GPU_KERNEL(Axpy<double>);
GPU_KERNEL(AxpyNorm);
GPU_KERNELS(ScanRuns, Renumber);
GPU_KERNEL(Convert<float, double>);
GPU_KERNEL(Convert<double, float>);
GPU_KERNEL(Convert<double, double>);
GPU_KERNEL(Dot<float>);
GPU_KERNEL(Dot<double>);
GPU_KERNEL(Scale<float, float, float>);
GPU_KERNEL(Scale<double, float, float>);
GPU_KERNEL(Scale<double, float, double>);
GPU_KERNEL(Scale<double, double, double>);

}  // namespace eddyline
