#include "core/device/cuda/cuda_device.cuh"

#include <nvtx3/nvToolsExt.h>

#include <array>
#include <memory>
#include <string>

#include "core/device/cuda/cuda_support.hpp"
#include "core/error.hpp"

namespace eddyline {

int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

std::string why_no_gpu() {
  int count = 0;
  return cudaGetErrorString(cudaGetDeviceCount(&count));
}

std::unique_ptr<Device> open_gpu(int number) { return std::make_unique<cuda::CudaDevice>(number); }

namespace cuda {

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  throw ComputationError("the GPU failed in " + std::string(action) + ": " + cudaGetErrorString(status));
}

CudaDevice::CudaDevice(int number) : Device(DeviceKind::gpu) {
  check(cudaSetDevice(number), "starting");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, number), "starting");
  description_ = "GPU " + std::to_string(number) + ", " + properties.name;
  multiprocessors_ = properties.multiProcessorCount;

  // The halo stream goes first, so that its small kernels slip in between the blocks of the inner rows.
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "starting");
  check(cudaStreamCreateWithPriority(&streams_[0], cudaStreamNonBlocking, lowest), "starting");
  check(cudaStreamCreateWithPriority(&streams_[1], cudaStreamNonBlocking, highest), "starting");
  check(cudaEventCreateWithFlags(&ordering_, cudaEventDisableTiming), "starting");

  for (ReductionScratch& scratch : scratch_) {
    const std::size_t bytes = max_totals * sizeof(Real);
    scratch.partial_totals =
        static_cast<Real*>(allocate(multiprocessors_ * max_resident_blocks * bytes, Memory::device));
    scratch.blocks_done = static_cast<unsigned*>(allocate(sizeof(unsigned), Memory::device));
    scratch.result = static_cast<Real*>(allocate(bytes, Memory::shared));
  }
}

CudaDevice::~CudaDevice() {
  remove_link(*this);
  for (const ReductionScratch& scratch : scratch_) {
    cudaFree(scratch.partial_totals);
    cudaFree(scratch.blocks_done);
    cudaFreeHost(scratch.result);
  }
  for (const TimedLaunch& timed : timed_) {
    cudaEventDestroy(timed.begin);
    cudaEventDestroy(timed.end);
  }
  cudaEventDestroy(ordering_);
  for (cudaStream_t stream : streams_) cudaStreamDestroy(stream);
}

std::size_t CudaDevice::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "counting its memory");
  return free;
}

void* CudaDevice::try_allocate(std::size_t bytes, Memory memory) {
  void* data = nullptr;
  const cudaError_t status = memory == Memory::device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // Clears the error: the device is still usable.
    return nullptr;
  }
  check(status, "an allocation");
  check(cudaMemsetAsync(data, 0, bytes, handle(Stream::main)), "an allocation");
  wait(Stream::main);
  return data;
}

void CudaDevice::deallocate(void* data, std::size_t /*bytes*/, Memory memory) noexcept {
  cudaDeviceSynchronize();
  memory == Memory::device ? cudaFree(data) : cudaFreeHost(data);
}

void CudaDevice::copy(const void* from, std::size_t bytes, void* to, Stream stream) {
  if (bytes > 0) check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, handle(stream)), "a copy");
}

void CudaDevice::wait(Stream stream) { check(cudaStreamSynchronize(handle(stream)), "a kernel"); }

void CudaDevice::order(Stream first, Stream second) {
  check(cudaEventRecord(ordering_, handle(first)), "ordering its streams");
  check(cudaStreamWaitEvent(handle(second), ordering_), "ordering its streams");
}

void CudaDevice::set_timing(bool on) {
  if (!on) collect_times();
  Device::set_timing(on);
}

void CudaDevice::begin_launch(KernelCount& count, const Cost& cost, Stream stream) {
  if (recording_ != nullptr) return recording_->push_back({&count, cost});
  Device::begin_launch(count, cost, stream);
  if (!is_timing()) return;
  constexpr std::size_t most_events = 4096;
  if (timed_in_use_ == most_events) collect_times();
  if (timed_in_use_ == timed_.size()) {
    TimedLaunch& added = timed_.emplace_back();
    check(cudaEventCreate(&added.begin), "timing");
    check(cudaEventCreate(&added.end), "timing");
  }
  timed_[timed_in_use_].count = &count;
  check(cudaEventRecord(timed_[timed_in_use_].begin, handle(stream)), "timing");
}

void CudaDevice::end_launch(KernelCount& count, Stream stream) {
  check(cudaGetLastError(), count.name);
  if (recording_ != nullptr || !is_timing()) return;
  check(cudaEventRecord(timed_[timed_in_use_++].end, handle(stream)), "timing");
}

void CudaDevice::collect_times() {
  if (timed_in_use_ == 0) return;
  wait(Stream::main);
  wait(Stream::halo);
  for (std::size_t i = 0; i < timed_in_use_; ++i) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, timed_[i].begin, timed_[i].end), "timing");
    timed_[i].count->timed_seconds += 1e-3 * milliseconds;
  }
  timed_in_use_ = 0;
}

std::function<void()> CudaDevice::make_replay(std::function<void()> launches) {
  std::vector<RecordedLaunch> recorded;
  cudaGraph_t graph = nullptr;
  check(cudaStreamBeginCapture(handle(Stream::main), cudaStreamCaptureModeThreadLocal), "recording a graph");
  recording_ = &recorded;
  launches();
  recording_ = nullptr;
  check(cudaStreamEndCapture(handle(Stream::main), &graph), "recording a graph");

  cudaGraphExec_t instance = nullptr;
  check(cudaGraphInstantiate(&instance, graph, cudaGraphInstantiateFlagUseNodePriority), "recording a graph");
  cudaGraphDestroy(graph);
  const std::shared_ptr<CUgraphExec_st> executable(instance, cudaGraphExecDestroy);

  return [this, executable, recorded, launches] {
    if (recording_ != nullptr) return launches();  // They become part of the larger graph.
    if (is_timing()) return launches();            // A graph would hide the times of its kernels.
    check(cudaGraphLaunch(executable.get(), handle(Stream::main)), "a graph");
    for (const RecordedLaunch& one : recorded) Device::begin_launch(*one.count, one.cost, Stream::main);
  };
}

}  // namespace cuda
NamedRange::NamedRange(std::string_view name) {
  std::array<char, 64> terminated{};
  name.copy(terminated.data(), terminated.size() - 1);
  nvtxRangePushA(terminated.data());
}

NamedRange::~NamedRange() { nvtxRangePop(); }

}  // namespace eddyline
