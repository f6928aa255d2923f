#include "kernels/direct/copy_kernels.hpp"
#include "kernels/direct/transform_kernel.cuh"
#include "kernels/direct/tridiagonal_kernel.hpp"

namespace eddyline {

template <class T>
using DirectKernels = TypeList<direct::Transform<T>, direct::SolveLines<T>, direct::MoveRuns<T>, direct::MoveColumns<T>,
                               direct::SampleLines<T>>;

GPU_KERNELS(DirectKernels<float>, DirectKernels<double>);

}  // namespace eddyline
