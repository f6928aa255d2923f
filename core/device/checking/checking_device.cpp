#include "core/device/checking/checking_device.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "core/device/stream_link.hpp"
#include "core/error.hpp"

namespace eddyline {
namespace {

/// Addresses only: they are handed out once each, and pages exist while an array does.
constexpr std::size_t arena_bytes = std::size_t{1} << 36;

std::size_t whole_pages(std::size_t bytes) { return round_up<std::size_t>(bytes, sysconf(_SC_PAGESIZE)); }

}  // namespace

CheckingDevice::CheckingDevice()
    : CpuDevice(DeviceKind::checking),
      arena_(static_cast<std::byte*>(
          mmap(nullptr, arena_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the cast is in MAP_FAILED.
  if (arena_ == MAP_FAILED) throw ComputationError("the checking device cannot reserve its addresses");
}

CheckingDevice::~CheckingDevice() {
  remove_link(*this);
  munmap(arena_, arena_bytes);
}

void CheckingDevice::queue(Stream stream, std::function<void()> work) {
  queue_of(stream).work.push_back(std::move(work));
  ++queue_of(stream).queued;
}

void CheckingDevice::copy(const void* from, std::size_t bytes, void* to, Stream stream) {
  queue(stream, [=, this] { CpuDevice::copy(from, bytes, to, stream); });
}

void CheckingDevice::wait(Stream stream) {
  Queue& waited_for = queue_of(stream);
  if (waited_for.work.empty()) return;
  mprotect(arena_, arena_used_, PROT_READ | PROT_WRITE);
  run_until(waited_for, waited_for.queued);
  mprotect(arena_, arena_used_, PROT_NONE);
}

void CheckingDevice::order(Stream first, Stream second) {
  queue(second, [&earlier = queue_of(first), done = queue_of(first).queued] { run_until(earlier, done); });
}

void CheckingDevice::run_until(Queue& queue, long done) {
  while (queue.done < done) {
    const std::function<void()> work = std::move(queue.work.front());
    queue.work.pop_front();
    ++queue.done;
    work();
  }
}

void CheckingDevice::wait_for_all() {
  wait(Stream::main);
  wait(Stream::halo);
}

void CheckingDevice::set_timing(bool on) {
  if (is_timing() && !on) wait_for_all();
  CpuDevice::set_timing(on);
}

void CheckingDevice::begin_launch(KernelCount& count, const Cost& cost, Stream stream) {
  CpuDevice::begin_launch(count, cost, stream);
  if (is_timing()) queue(stream, [&watch = since_launch_[static_cast<int>(stream)]] { watch = {}; });
}

void CheckingDevice::end_launch(KernelCount& count, Stream stream) {
  if (!is_timing()) return;
  queue(stream, [&count, &watch = since_launch_[static_cast<int>(stream)]] { count.timed_seconds += watch.seconds(); });
}

void* CheckingDevice::try_allocate(std::size_t bytes, Memory memory) {
  if (memory == Memory::shared) return CpuDevice::try_allocate(bytes, memory);
  if (bytes > arena_bytes - arena_used_) return nullptr;
  return arena_ + std::exchange(arena_used_, arena_used_ + whole_pages(bytes));
}

void CheckingDevice::deallocate(void* data, std::size_t bytes, Memory memory) noexcept {
  wait_for_all();  // As cudaFree does.
  if (memory == Memory::shared) return CpuDevice::deallocate(data, bytes, memory);
  madvise(data, whole_pages(bytes), MADV_DONTNEED);
}

}  // namespace eddyline
