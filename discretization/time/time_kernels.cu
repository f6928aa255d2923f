#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/operators/conjugate_residual.hpp"
#include "discretization/operators/correction.hpp"
#include "discretization/time/implicit_kernels.hpp"
#include "discretization/time/rate_distribution.hpp"

namespace eddyline {

template <class T>
using TimeKernels =
    TypeList<BeginImplicitStep<T>, ImplicitResidual<T>, EndImplicitStep<T>, CountRates<T>, UpdatePressure<T>>;

GPU_KERNELS(TimeKernels<float>, TimeKernels<double>, UpdateDirections);

}  // namespace eddyline
