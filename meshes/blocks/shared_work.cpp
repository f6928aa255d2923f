#include "meshes/blocks/shared_work.hpp"

#include <algorithm>
#include <exception>
#include <limits>

#include "core/error.hpp"

namespace eddyline {

void work_on(std::span<const Index> own_items, const Communicator& communicator,
             const std::function<void(Index)>& work) {
  constexpr Index none = std::numeric_limits<Index>::max();
  Index failed = none;
  std::exception_ptr error;
  for (const Index item : own_items) {
    try {
      work(item);
    } catch (...) {
      failed = item;
      error = std::current_exception();
      break;
    }
  }
  const Index first = std::ranges::min(communicator.all_gather(failed));
  if (first == none) return;
  if (first == failed) std::rethrow_exception(error);
  work(first);
  throw ComputationError("another rank failed to build its part of the grid", "it may have run out of memory");
}

}  // namespace eddyline
