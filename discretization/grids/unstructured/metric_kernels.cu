#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/unstructured/least_squares.hpp"
#include "discretization/grids/unstructured/metric_kernels.hpp"

namespace eddyline {

GPU_KERNELS(FindLinks, FindGradientErrors, FitInteriorGradients, FitViscousGradients, FindMapNorms, FindHalfBounds,
            StoreMetrics, StoreCorrections, StoreOffsets);

}  // namespace eddyline
