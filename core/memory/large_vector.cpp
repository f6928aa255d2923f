#include "core/memory/large_vector.hpp"

#include <sys/mman.h>

#include <cstdint>

namespace eddyline {

void take_pages(void* memory, std::size_t bytes) {
  constexpr std::size_t page = 4096;
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes < 2 * huge_page) return;
  const std::size_t skipped = (huge_page - reinterpret_cast<std::uintptr_t>(memory) % huge_page) % huge_page;
  char* const first = static_cast<char*>(memory) + skipped;
  const auto count = static_cast<Index>((bytes - skipped) / huge_page);
  madvise(first, count * huge_page, MADV_HUGEPAGE);
  const auto touch = [&](Index number) {
    for (std::size_t at = 0; at < huge_page; at += page) first[number * huge_page + at] = 0;
  };
  parallel_for(count, touch, 1);
}

}  // namespace eddyline
