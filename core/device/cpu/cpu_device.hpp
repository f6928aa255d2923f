#pragma once

#include <array>

#include "core/device/device.hpp"
#include "core/stopwatch.hpp"

namespace eddyline {

/// The host's threads. Its work is done when a launch returns, so its streams have nothing to wait for.
class CpuDevice : public Device {
 public:
  CpuDevice() : Device(DeviceKind::cpu) {}

  std::string description() const override { return "the CPU"; }
  std::size_t free_bytes() const override;

  void copy(const void* from, std::size_t bytes, void* to, Stream stream) override;
  void wait(Stream /*stream*/) override {}
  void order(Stream /*first*/, Stream /*second*/) override {}
  Real* totals(Stream stream) override { return totals_[static_cast<int>(stream)].data(); }

  void begin_launch(KernelCount& count, const Cost& cost, Stream stream) override;
  void end_launch(KernelCount& count, Stream stream) override;

 protected:
  explicit CpuDevice(DeviceKind kind) : Device(kind) {}

  void* try_allocate(std::size_t bytes, Memory memory) override;
  void deallocate(void* data, std::size_t bytes, Memory memory) noexcept override;

 private:
  std::array<std::array<Real, max_totals>, 2> totals_{};
  Stopwatch since_launch_;
  std::size_t large_allocations_ = 0;
};

}  // namespace eddyline
