#pragma once

#include <array>
#include <deque>
#include <functional>

#include "core/device/cpu/cpu_device.hpp"

namespace eddyline {

/// A GPU's rules on the CPU, so that a missing copy or wait fails a test on any machine. Its memory is protected
/// against host code, a stream's work is put off until something waits for it, and its matrices have a GPU's layout.
class CheckingDevice final : public CpuDevice {
 public:
  CheckingDevice();
  ~CheckingDevice() override;

  std::string description() const override { return "the checking device"; }

  void queue(Stream stream, std::function<void()> work);
  void copy(const void* from, std::size_t bytes, void* to, Stream stream) override;
  void wait(Stream stream) override;
  void order(Stream first, Stream second) override;

  void set_timing(bool on) override;
  void begin_launch(KernelCount& count, const Cost& cost, Stream stream) override;
  void end_launch(KernelCount& count, Stream stream) override;

 private:
  struct Queue {
    std::deque<std::function<void()>> work;
    long queued = 0;
    long done = 0;
  };

  void* try_allocate(std::size_t bytes, Memory memory) override;
  void deallocate(void* data, std::size_t bytes, Memory memory) noexcept override;

  Queue& queue_of(Stream stream) { return queues_[static_cast<int>(stream)]; }
  static void run_until(Queue& queue, long done);
  void wait_for_all();

  std::array<Queue, 2> queues_;
  std::array<Stopwatch, 2> since_launch_;
  std::byte* arena_;
  std::size_t arena_used_ = 0;
};

}  // namespace eddyline
