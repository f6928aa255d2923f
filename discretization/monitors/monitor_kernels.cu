#include "core/device/cuda/cuda_launch.cuh"
#include "discretization/monitors/change_watch.hpp"
#include "discretization/monitors/monitor_kinds.hpp"
#include "discretization/monitors/statistics/statistics_kernels.hpp"
#include "discretization/subgrid/gradient_results.hpp"

namespace eddyline {

template <class T>
using SamplingKernels =
    TypeList<SampleProbes<T>, AddSample<T, 2>, AddSample<T, 3>, AddSample<T, 4>, AddWallSample<T>, GatherRows<T>>;

GPU_KERNELS(CompareWithKept, SamplingKernels<float>, SamplingKernels<double>, FindQCriterion,
            ListTraits<MonitorKinds>::Each<KernelsOfKind>);

}  // namespace eddyline
