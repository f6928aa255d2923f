#include "core/device/cuda/cuda_launch.cuh"
#include "core/formula/formula_kernels.hpp"

namespace eddyline {

GPU_KERNELS(EvaluateFormula<float>, EvaluateFormula<double>, FillValues<float>, FillValues<double>, ListPoints);

}  // namespace eddyline
