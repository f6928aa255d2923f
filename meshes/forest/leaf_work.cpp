#include "meshes/forest/leaf_work.hpp"

#include <algorithm>
#include <exception>
#include <limits>

#include "core/error.hpp"
#include "core/parallel/threads.hpp"
#include "meshes/forest/morton_curve.hpp"

namespace eddyline {

void for_each_block(std::span<const Leaf> own_blocks, const Communicator& communicator,
                    const std::function<void(Index, const Leaf&)>& work) {
  constexpr int no_level = std::numeric_limits<int>::max();
  struct Failure : std::exception {
    Leaf block{.level = no_level};
    std::exception_ptr error;
  } failed;
  const auto attempt = [&](Index number) {
    try {
      work(number, own_blocks[number]);
    } catch (...) {
      Failure failure;
      failure.block = own_blocks[number];
      failure.error = std::current_exception();
      throw std::move(failure);
    }
  };
  try {
    parallel_for(static_cast<Index>(own_blocks.size()), attempt, 4);
  } catch (const Failure& failure) {
    failed = failure;
  }
  const auto order_of = [](const Leaf& block) { return std::pair(block.level, morton_key(block.position)); };
  const Leaf first = std::ranges::min(communicator.all_gather(failed.block), {}, order_of);
  if (first.level == no_level) return;
  if (first == failed.block) std::rethrow_exception(failed.error);
  work(no_index, first);
  throw ComputationError("another rank failed to build its part of the grid", "it may have run out of memory");
}

}  // namespace eddyline
