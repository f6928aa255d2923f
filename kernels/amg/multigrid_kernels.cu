#include "kernels/amg/galerkin_kernels.hpp"
#include "kernels/amg/sparse_product.cuh"
#include "kernels/amg/update_kernels.hpp"

namespace eddyline {

GPU_KERNEL(SparseProduct<SourcedRows>);
GPU_KERNEL(SparseProduct<TransposedRows>);
GPU_KERNEL(SparseProduct<RestrictedRows>);
GPU_KERNEL(MeasureGrowth);
GPU_KERNEL(Regroup);
GPU_KERNEL(SmoothProlongation);
GPU_KERNEL(CoarseMagnitude);
GPU_KERNEL(AddContributions);
GPU_KERNEL(FindScale<float>);
GPU_KERNEL(FindScale<double>);
GPU_KERNEL(ScaleOperator<float>);
GPU_KERNEL(ScaleOperator<double>);
GPU_KERNEL(ScaleProlongation<float>);
GPU_KERNEL(ScaleProlongation<double>);
GPU_KERNEL(FillRandomly<float>);
GPU_KERNEL(FillRandomly<double>);
GPU_KERNEL(TwoNorms<float>);
GPU_KERNEL(TwoNorms<double>);

}  // namespace eddyline
