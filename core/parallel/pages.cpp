#include "core/parallel/pages.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <memory>

#include "core/parallel/threads.hpp"

namespace eddyline {
namespace {

constexpr std::size_t small_page_bytes = 4096;
constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

}  // namespace

void reuse_freed_pages() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
}

void prefer_huge_pages(void* block, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, block, bytes) != nullptr)
    madvise(block, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
}

void touch_pages(void* block, std::size_t bytes) {
  prefer_huge_pages(block, bytes);
  if (thread_count() == 1) return;
  for_each_span({0, static_cast<Index>(bytes / huge_page_bytes)}, 1, Load::even, [&](Range pages) {
    for (std::size_t at = pages.begin * huge_page_bytes; at < pages.end * huge_page_bytes; at += small_page_bytes)
      static_cast<volatile char*>(block)[at] = 0;
  });
}

}  // namespace eddyline
