/// The program's `new`, which gives large blocks huge pages. The libraries leave that choice to their callers.

#include <cstdlib>
#include <new>

#include "core/parallel/pages.hpp"

#ifndef __SANITIZE_ADDRESS__  // It has its own.

void* operator new(std::size_t bytes) {
  void* block = std::malloc(bytes > 0 ? bytes : 1);
  if (block == nullptr) throw std::bad_alloc();
  eddyline::prefer_huge_pages(block, bytes);
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { std::free(block); }

#endif
