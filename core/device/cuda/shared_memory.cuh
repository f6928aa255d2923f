/// For tuned kernels that fill shared memory from a vector.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "core/device/cuda/cuda_device.cuh"

namespace eddyline::cuda {

/// From Ampere on, the value passes no register, so a thread can have many on their way.
template <class T>
__device__ __forceinline__ void copy_to_shared(const T* from, T* to) {
  __pipeline_memcpy_async(to, from, sizeof(T));
}

/// For those of the whole block.
__device__ __forceinline__ void wait_for_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
}

/// Lets a kernel take all that a block can have, and returns those bytes.
template <class Function>
int allow_all_shared_memory(Function* function) {
  int device = 0;
  int bytes = 0;
  check(cudaGetDevice(&device), "finding the device");
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), "asking for shared memory");
  check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes), "taking shared memory");
  return bytes;
}

}  // namespace eddyline::cuda
