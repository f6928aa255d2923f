/// A rank that ran out of device memory alone would leave the others waiting in their next collective call.
#pragma once

#include <string_view>
#include <type_traits>

#include "core/error.hpp"
#include "core/parallel/communicator.hpp"

namespace eddyline {

/// Throws `OutOfMemory` on the ranks without a `lack` of their own, if any has one. Collective.
inline void share_lack_of_memory(const Communicator& ranks, std::string_view lack) {
  if (ranks.size() == 1 || !ranks.any(!lack.empty())) return;
  const Ragged<char> lacks = ranks.all_gather_lists(std::vector<char>(lack.begin(), lack.end()));
  if (!lack.empty()) return;
  int first = 0;
  while (lacks.length(first) == 0) ++first;
  throw OutOfMemory("another rank is " + std::string(lacks[first].begin(), lacks[first].end()), "use more devices");
}

/// Returns `make()`, or throws `OutOfMemory` on all ranks. `make` may make collective calls before it allocates, but
/// not after. Collective.
template <class Make>
auto collective_allocate(const Communicator& ranks, const Make& make) {
  const auto make_or_tell = [&] {
    try {
      return make();
    } catch (const OutOfMemory& error) {
      share_lack_of_memory(ranks, error.what());
      throw;
    }
  };
  if constexpr (std::is_void_v<std::invoke_result_t<Make>>) {
    make_or_tell();
    share_lack_of_memory(ranks, {});
  } else {
    auto made = make_or_tell();
    share_lack_of_memory(ranks, {});
    return made;
  }
}

}  // namespace eddyline
