#include "meshes/forest/shared_work.hpp"

#include <algorithm>
#include <exception>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "meshes/forest/morton.hpp"

namespace eddyline {

void work_on(std::span<const Leaf> own_blocks, const Communicator& communicator,
             const std::function<void(const Leaf&)>& work) {
  constexpr int no_level = std::numeric_limits<int>::max();
  Leaf failed{.level = no_level};
  std::exception_ptr error;
  for (const Leaf& block : own_blocks) {
    try {
      work(block);
    } catch (...) {
      failed = block;
      error = std::current_exception();
      break;
    }
  }
  const auto order_of = [](const Leaf& block) { return std::pair(block.level, morton_key(block.position)); };
  const Leaf first = std::ranges::min(communicator.all_gather(failed), {}, order_of);
  if (first.level == no_level) return;
  if (order_of(first) == order_of(failed)) std::rethrow_exception(error);
  work(first);
  throw ComputationError("another rank failed to build its part of the grid", "it may have run out of memory");
}

}  // namespace eddyline
