#include "core/device/cpu/cpu_device.hpp"

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <algorithm>
#include "core/host_limits.hpp"
#include "core/parallel/pages.hpp"
#include "core/parallel/threads.hpp"

namespace eddyline {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Huge pages spare the gathers most of their TLB misses, but would waste too much on a small array.
bool wants_huge_pages(std::size_t bytes) { return bytes >= huge_page / 2; }

/// Calls `action(first, count)` for the parts of an array of `bytes`, each on the thread whose kernels will work on it.
template <class Action>
void for_each_share(std::size_t bytes, const Action& action) {
  constexpr std::size_t part = std::size_t{128} << 10;
  for_each_span({0, static_cast<Index>((bytes + part - 1) / part)}, 1, Load::even, [&](Range parts) {
    action(parts.begin * part, std::min(parts.end * part, bytes) - parts.begin * part);
  });
}

}  // namespace

std::size_t CpuDevice::free_bytes() const { return static_cast<std::size_t>(host_memory().free); }

void CpuDevice::copy(const void* from, std::size_t bytes, void* to, Stream /*stream*/) {
  for_each_share(bytes, [&](std::size_t first, std::size_t count) {
    std::memcpy(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first, count);
  });
}

void CpuDevice::begin_launch(KernelCount& count, const Cost& cost, Stream stream) {
  Device::begin_launch(count, cost, stream);
  if (is_timing()) since_launch_ = {};
}

void CpuDevice::end_launch(KernelCount& count, Stream /*stream*/) {
  if (is_timing()) count.timed_seconds += since_launch_.seconds();
}

void* CpuDevice::try_allocate(std::size_t bytes, Memory /*memory*/) {
  const bool huge = wants_huge_pages(bytes);
  // Large arrays begin at staggered places in their first page, or a kernel's streams would fight for one cache set.
  const std::size_t stagger = huge ? large_allocations_++ % 64 * 17 * cache_line : 0;
  const std::size_t alignment = huge ? huge_page : cache_line;
  const std::size_t padded = round_up(bytes + stagger, alignment);
  auto* block = static_cast<std::byte*>(std::aligned_alloc(alignment, padded));
  if (block == nullptr) return nullptr;
  if (huge) prefer_huge_pages(block, padded);
  for_each_share(bytes, [&](std::size_t first, std::size_t count) { std::memset(block + stagger + first, 0, count); });
  return block + stagger;
}

void CpuDevice::deallocate(void* data, std::size_t bytes, Memory /*memory*/) noexcept {
  const std::size_t stagger = wants_huge_pages(bytes) ? reinterpret_cast<std::uintptr_t>(data) % huge_page : 0;
  std::free(static_cast<std::byte*>(data) - stagger);
}

}  // namespace eddyline
