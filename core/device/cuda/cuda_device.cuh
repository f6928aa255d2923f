#pragma once

#include <cuda_runtime.h>

#include <array>
#include <vector>

#include "core/device/device.hpp"

namespace eddyline::cuda {

/// Throws `ComputationError` unless `status` is success.
void check(cudaError_t status, std::string_view action);

/// Where the blocks of a reducing kernel meet.
struct ReductionScratch {
  Real* partial_totals;  ///< `Device::max_totals` for each block.
  unsigned* blocks_done;
  Real* result;
};

class CudaDevice final : public Device {
 public:
  /// The most blocks of a reducing kernel on one multiprocessor.
  static constexpr int max_resident_blocks = 8;

  explicit CudaDevice(int number);
  ~CudaDevice() override;

  std::string description() const override { return description_; }
  std::size_t free_bytes() const override;

  void copy(const void* from, std::size_t bytes, void* to, Stream stream) override;
  void wait(Stream stream) override;
  void order(Stream first, Stream second) override;
  Real* totals(Stream stream) override { return scratch(stream).result; }

  void set_timing(bool on) override;
  void begin_launch(KernelCount& count, const Cost& cost, Stream stream) override;
  void end_launch(KernelCount& count, Stream stream) override;

  int multiprocessors() const { return multiprocessors_; }
  cudaStream_t handle(Stream stream) const { return streams_[static_cast<int>(stream)]; }
  const ReductionScratch& scratch(Stream stream) const { return scratch_[static_cast<int>(stream)]; }

 private:
  struct TimedLaunch {
    cudaEvent_t begin;
    cudaEvent_t end;
    KernelCount* count;
  };
  struct RecordedLaunch {
    KernelCount* count;
    Cost cost;
  };

  void* try_allocate(std::size_t bytes, Memory memory) override;
  void deallocate(void* data, std::size_t bytes, Memory memory) noexcept override;
  std::function<void()> make_replay(std::function<void()> launches) override;
  void collect_times();

  std::string description_;
  int multiprocessors_ = 0;
  std::array<cudaStream_t, 2> streams_{};
  std::array<ReductionScratch, 2> scratch_{};
  cudaEvent_t ordering_ = nullptr;
  std::vector<TimedLaunch> timed_;  ///< A pool of events, of which the first `timed_in_use_` wait to be read.
  std::size_t timed_in_use_ = 0;
  std::vector<RecordedLaunch>* recording_ = nullptr;
};

}  // namespace eddyline::cuda
