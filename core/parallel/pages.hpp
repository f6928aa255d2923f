/// The system clears each fresh page at its first use, which takes longer than most of what set-up then writes there.
#pragma once

#include <cstddef>
#include <vector>

namespace eddyline {

/// Makes this process keep the memory that it frees, so that later arrays take the pages of earlier ones.
void reuse_freed_pages();

/// Asks for huge pages wherever a block holds whole ones.
void prefer_huge_pages(void* block, std::size_t bytes);

/// Has all threads take the pages of a block that holds nothing yet.
void touch_pages(void* block, std::size_t bytes);

/// As `values.assign(count, value)`, but that the threads take the pages.
template <class T>
void assign_on_threads(std::vector<T>& values, std::size_t count, const std::type_identity_t<T>& value = {}) {
  values.clear();
  values.reserve(count);
  touch_pages(values.data(), count * sizeof(T));
  values.resize(count, value);
}

}  // namespace eddyline
