/// The Morton curve through the leaves of a forest.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "core/parallel/exchange.hpp"
#include "meshes/forest/forest.hpp"
#include "meshes/unstructured/morton_key.hpp"

namespace eddyline {

/// The Morton curve through a box, on its deepest level.
class MortonCurve {
 public:
  explicit MortonCurve(const Box& box) : depth_(deepest_level(box)) {}

  MortonKey first_key(const Leaf& block) const { return morton_key(block.position) << shift(block); }
  MortonKey last_key(const Leaf& block) const { return first_key(block) + ((MortonKey{1} << shift(block)) - 1); }

  void sort(std::vector<Leaf>& leaves) const {
    const auto key_of = [this](const Leaf& leaf) { return first_key(leaf); };
    if (!std::ranges::is_sorted(leaves, {}, key_of)) std::ranges::sort(leaves, {}, key_of);
  }

 private:
  int shift(const Leaf& block) const { return 3 * (depth_ - block.level); }

  int depth_;
};

/// The runs of that curve which the ranks hold.
class MortonRuns {
 public:
  /// `first` is the rank's first leaf, if it has any. Collective.
  MortonRuns(const Box& box, const Leaf* first, const Communicator& communicator)
      : curve_(box),
        starts_(communicator.all_gather(first == nullptr ? std::numeric_limits<MortonKey>::max()
                                                         : curve_.first_key(*first))) {
    for (int rank = communicator.size() - 2; rank >= 0; --rank)
      starts_[rank] = std::min(starts_[rank], starts_[rank + 1]);
  }

  /// Those whose runs overlap a block.
  Range ranks_over(const Leaf& block) const {
    return {rank_at(curve_.first_key(block)), rank_at(curve_.last_key(block)) + 1};
  }

 private:
  int rank_at(MortonKey key) const { return std::max(count_below(starts_, key + 1) - 1, 0); }

  MortonCurve curve_;
  std::vector<MortonKey> starts_;  ///< An empty run begins where the next one does.
};

}  // namespace eddyline
