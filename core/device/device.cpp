#include "core/device/device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/device/checking/checking_device.hpp"
#include "core/device/cpu/cpu_device.hpp"
#include "core/device/cuda/cuda_support.hpp"
#include "core/error.hpp"

namespace eddyline {

std::string_view to_string(DeviceKind kind) {
  switch (kind) {
    case DeviceKind::cpu: return "cpu";
    case DeviceKind::gpu: return "gpu";
    case DeviceKind::checking: return "checking";
  }
  return {};
}

void* Device::allocate(std::size_t bytes, Memory memory) {
  if (bytes == 0) return nullptr;
  const bool is_allowed = memory == Memory::shared || bytes_in_use_ + bytes <= byte_limit_;
  void* data = is_allowed ? try_allocate(bytes, memory) : nullptr;
  if (data == nullptr) {
    throw OutOfMemory(fmt::format("out of memory on {}: {} bytes are needed, {} are free and we hold {}", description(),
                                  bytes, available_bytes(), bytes_in_use_),
                      "use a smaller mesh, or spread it over more devices");
  }
  if (memory == Memory::device) bytes_in_use_ += bytes;
  peak_bytes_ = std::max(peak_bytes_, bytes_in_use_);
  return data;
}

std::size_t Device::available_bytes() const {
  return std::min(free_bytes(), byte_limit_ - std::min(byte_limit_, bytes_in_use_));
}

void Device::release(void* data, std::size_t bytes, Memory memory) noexcept {
  if (data == nullptr) return;
  deallocate(data, bytes, memory);
  if (memory == Memory::device) bytes_in_use_ -= bytes;
}

void Device::begin_launch(KernelCount& count, const Cost& cost, Stream /*stream*/) {
  ++count.calls;
  if (is_replaying_) ++count.replayed;
  count.cost.bytes += cost.bytes;
  count.cost.flops += cost.flops;
  if (timing_) count.timed_bytes += cost.bytes;
}

std::function<void()> Device::record(std::function<void()> launches) {
  return [this, replay = make_replay(std::move(launches))] {
    const bool outer = std::exchange(is_replaying_, true);
    replay();
    is_replaying_ = outer;
  };
}

#ifndef EDDYLINE_WITH_CUDA
int gpu_count() { return 0; }
NamedRange::NamedRange(std::string_view /*name*/) {}
NamedRange::~NamedRange() = default;
#endif

std::optional<DeviceKind> find_device_kind(std::string_view name, const Communicator& ranks) {
  const bool lacks_gpu = ranks.any(name == "auto" && gpu_count() == 0);
  if (name == "auto") return lacks_gpu ? DeviceKind::cpu : DeviceKind::gpu;
  for (const DeviceKind kind : {DeviceKind::cpu, DeviceKind::gpu, DeviceKind::checking}) {
    if (name == to_string(kind)) return kind;
  }
  return {};
}

std::unique_ptr<Device> open_device(DeviceKind kind, [[maybe_unused]] int node_rank) {
  if (kind == DeviceKind::cpu) return std::make_unique<CpuDevice>();
  if (kind == DeviceKind::checking) return std::make_unique<CheckingDevice>();
#ifdef EDDYLINE_WITH_CUDA
  if (gpu_count() > 0) return open_gpu(node_rank % gpu_count());
  throw InputError({}, fmt::format("no GPU can be used: {}", why_no_gpu()), "run with --device cpu");
#else
  throw InputError({}, "this build has no GPU support", "run with --device cpu, or build with the CUDA toolkit");
#endif
}

}  // namespace eddyline
