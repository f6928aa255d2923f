#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/grids/unstructured/least_squares.hpp"
#include "discretization/grids/unstructured/metric_kernels.hpp"
#include "discretization/grids/unstructured/repeated_slices.hpp"

namespace eddyline {

template <class T>
using StoringKernels = TypeList<StoreMetrics<T>, StoreCorrections<T>, HashSlices<T>, CompareSlices<T>>;

GPU_KERNELS(FindLinks, FindGradientErrors, FitInteriorGradients, FitViscousGradients, SumFarFaces, FindMapNorms,
            FindHalfBounds, StoringKernels<float>, StoringKernels<double>);

}  // namespace eddyline
