#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/sources/ambient_kernels.hpp"
#include "discretization/sources/buoyancy.hpp"
#include "discretization/sources/drag_kernel.hpp"
#include "discretization/sources/force_kernels.hpp"
#include "discretization/sources/source_kinds.hpp"

namespace eddyline {

GPU_KERNELS(FindBuoyancy<float>, FindBuoyancy<double>, ImplicitDrag<float>, ImplicitDrag<double>, AverageLayers<float>,
            AverageLayers<double>, AddAmbientPressure<float>, AddAmbientPressure<double>, MeasureForce,
            CombineForces<float>, CombineForces<double>, SpreadOverLeaves<float>, SpreadOverLeaves<double>,
            ListTraits<SourceKinds>::Each<KernelsOfKind>);

}  // namespace eddyline
