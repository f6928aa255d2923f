#include "core/device/cuda/cuda_launch.cuh"
#include "core/type_list.hpp"
#include "discretization/transport/scalar_kernels.hpp"
#include "discretization/transport/scalar_updates.hpp"

namespace eddyline {

template <class T>
using ScalarKernels = TypeList<SetScalarGhosts<T>, SetScalarMirrors<T>, SumExchange<T>, ChooseImplicitShares<T>,
                               ScalarResidual<T>, CorrectScalar<T>, RedistributeScalar<T>>;

GPU_KERNELS(ScalarKernels<float>, ScalarKernels<double>);

}  // namespace eddyline
