/// Where arrays live and kernels run: the CPU, a GPU, or the checking device that imitates a GPU's rules.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/device/profile.hpp"
#include "core/parallel/communicator.hpp"
#include "core/types.hpp"

namespace eddyline {

enum class DeviceKind { cpu, gpu, checking };

std::string_view to_string(DeviceKind kind);

/// Work on one stream runs in order; work on different streams may overlap.
enum class Stream { main, halo };

enum class Memory {
  device,  ///< For kernels. Host code reaches it through `copy` only.
  shared   ///< On the host and pinned: kernels write small results here, and messages pass through it.
};

class Device {
 public:
  /// The most sums and maxima that one kernel returns.
  static constexpr int max_totals = 16;

  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  DeviceKind kind() const { return kind_; }
  /// Such as "GPU 0, NVIDIA H100 80GB HBM3".
  virtual std::string description() const = 0;
  /// The rows in a slice of a sliced-ELLPACK matrix: a warp on a GPU, a vector of floats on the CPU.
  int slice_height() const { return kind_ == DeviceKind::cpu ? 8 : 32; }

  /// Memory filled with zeros. Throws `OutOfMemory`, with the bytes needed and free, if there is too little.
  void* allocate(std::size_t bytes, Memory memory);
  void release(void* data, std::size_t bytes, Memory memory) noexcept;
  std::size_t bytes_in_use() const { return bytes_in_use_; }
  std::size_t peak_bytes() const { return peak_bytes_; }
  virtual std::size_t free_bytes() const = 0;
  /// Leaves all beyond `bytes` to other users of the device.
  void limit_memory(std::size_t bytes) { byte_limit_ = bytes; }
  /// What is free and within that limit.
  std::size_t available_bytes() const;

  /// Queues a copy between any two kinds of memory.
  virtual void copy(const void* from, std::size_t bytes, void* to, Stream stream) = 0;
  /// Returns when the work queued on `stream` is done.
  virtual void wait(Stream stream) = 0;
  /// Makes later work on `second` wait for what is queued on `first` now. The host does not wait.
  virtual void order(Stream first, Stream second) = 0;

  /// Where a reducing kernel on `stream` leaves its totals, in shared memory.
  virtual Real* totals(Stream stream) = 0;
  /// The same, unless the kernel is `Kept`.
  template <class K>
  Real* totals_of(const K& kernel, Stream stream) {
    if constexpr (requires { kernel.kept_totals; })
      return kernel.kept_totals + static_cast<int>(stream) * K::Result::count;
    return totals(stream);
  }

  /// The counters. Times are complete after `set_timing(false)`.
  Profile& profile() { return profile_; }
  /// Whether launches are timed as well as counted. Timing slows a GPU's small kernels, so runs time a sample of steps.
  virtual void set_timing(bool on) { timing_ = on; }
  bool is_timing() const { return timing_; }

  /// For `launch`, which brackets every kernel with these two.
  virtual void begin_launch(KernelCount& count, const Cost& cost, Stream stream);
  virtual void end_launch(KernelCount& count, Stream stream) = 0;

  /// Turns launches on the main stream, with arguments that never change, into a function that repeats them.
  /// A GPU replays them as one CUDA graph.
  std::function<void()> record(std::function<void()> launches);

 protected:
  explicit Device(DeviceKind kind) : kind_(kind) {}

  /// Null if there is not enough.
  virtual void* try_allocate(std::size_t bytes, Memory memory) = 0;
  virtual void deallocate(void* data, std::size_t bytes, Memory memory) noexcept = 0;
  virtual std::function<void()> make_replay(std::function<void()> launches) { return launches; }

 private:
  DeviceKind kind_;
  Profile profile_;
  bool timing_ = false;
  bool is_replaying_ = false;
  std::size_t bytes_in_use_ = 0;
  std::size_t peak_bytes_ = 0;
  std::size_t byte_limit_ = ~std::size_t{0};
};

/// Zero without a GPU, without its driver, or in a build without CUDA.
int gpu_count();

/// The kind with this name in lower case, if there is one. "auto" is the GPU if every rank has one. Collective.
std::optional<DeviceKind> find_device_kind(std::string_view name, const Communicator& ranks);

/// The ranks of a node take its GPUs in turn. Throws `InputError` if a GPU is asked for and there is none.
std::unique_ptr<Device> open_device(DeviceKind kind, int node_rank = 0);

}  // namespace eddyline
