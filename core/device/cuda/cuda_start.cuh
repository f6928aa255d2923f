/// Programmatic dependent launch: from compute capability 9.0 on, a kernel's blocks may take their places while the
/// kernel before it still runs. That hides much of the gap between small kernels.
#pragma once

#include "core/device/cuda/cuda_device.cuh"

namespace eddyline::cuda {

/// Every thread of a kernel that `start` launches calls this before it touches what another kernel writes.
__device__ __forceinline__ void wait_for_earlier_kernels() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

struct LaunchShape {
  int blocks;
  dim3 threads;
  int shared_bytes;
  cudaStream_t stream;
};

/// As `Function<<<...>>>(arguments...)`.
template <auto Function, class... Arguments>
void start(const LaunchShape& shape, const Arguments&... arguments) {
  // Graphs have had such launches since CUDA 12.3.
  static const bool waits_itself = [] {
    cudaFuncAttributes compiled{};
    check(cudaFuncGetAttributes(&compiled, Function), "loading a kernel");
    return compiled.ptxVersion >= 90 && CUDART_VERSION >= 12030;
  }();
  cudaLaunchAttribute early{};
  early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{dim3(shape.blocks), shape.threads, static_cast<std::size_t>(shape.shared_bytes),
                                  shape.stream,       &early,        waits_itself ? 1U : 0U};
  cudaLaunchKernelEx(&config, Function, arguments...);
}

}  // namespace eddyline::cuda
