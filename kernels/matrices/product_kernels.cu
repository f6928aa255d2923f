#include "core/device/cuda/cuda_launch.cuh"
#include "kernels/matrices/product_kernels.hpp"
#include "kernels/matrices/slice_kernels.hpp"
#include "kernels/matrices/value_kernels.hpp"

namespace eddyline {

GPU_KERNEL(Multiply<float>);
GPU_KERNEL(Multiply<double>);
GPU_KERNEL(MultiplyDot);
GPU_KERNEL(Residual);
GPU_KERNEL(GatherValues<float>);
GPU_KERNEL(GatherValues<double>);
GPU_KERNEL(InvertDiagonal);
GPU_KERNELS(PackRows<StoredRows>, PackRows<ListedRows<float>>);
GPU_KERNELS(MeasureSlices, MatchDiagonals, StartSlices, FillSlices, FindSlots, FindInterface);
GPU_KERNELS(CountStrays, ListForeignColumns, PlaceIndices);

}  // namespace eddyline
