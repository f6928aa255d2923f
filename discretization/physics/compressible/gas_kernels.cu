#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/physics/compressible/mood.hpp"
#include "discretization/physics/compressible/muscl_hancock.hpp"

namespace eddyline {
namespace compressible {

template <int D>
using GasKernels =
    TypeList<MusclHancock<IdealGas<D, false>>, MusclHancock<IdealGas<D, true>>, MoodStage<IdealGas<D, false>>,
             MeasureGas<IdealGas<D, false>>, MeasureGas<IdealGas<D, true>>, Schlieren<D>>;

}  // namespace compressible

GPU_KERNELS(compressible::GasKernels<2>, compressible::GasKernels<3>, compressible::MarkTroubled,
            compressible::BalanceWallGravity);

}  // namespace eddyline
