#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/physics/compressible/given_gas_kernels.hpp"

namespace eddyline {

GPU_KERNELS(compressible::AddToGasMeans, compressible::FindFaceField, compressible::AddMagneticField,
            compressible::CheckGas, compressible::GatherSideFields, compressible::SetInflowStates);

}  // namespace eddyline
