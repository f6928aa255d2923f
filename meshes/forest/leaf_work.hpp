/// Work on the blocks that the ranks hold, on all threads. If it throws, every rank works on that block too and so
/// throws the same error: any rank must be able to.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {

/// Collective. Calls `work(number, block)`. The number is that among `own_blocks`, or `no_index` for another rank's.
void for_each_block(std::span<const Leaf> own_blocks, const Communicator& communicator,
                    const std::function<void(Index, const Leaf&)>& work);

/// The same, with the result of each block.
template <class Work>
auto work_on(std::span<const Leaf> own_blocks, const Communicator& communicator, const Work& work) {
  using Result = decltype(work(Index{}, Leaf{}));
  std::vector<std::conditional_t<std::is_same_v<Result, bool>, char, Result>> results(own_blocks.size());
  for_each_block(own_blocks, communicator, [&](Index number, const Leaf& block) {
    Result result = work(number, block);
    if (number != no_index) results[number] = std::move(result);
  });
  return results;
}

}  // namespace eddyline
