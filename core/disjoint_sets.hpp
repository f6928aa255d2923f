#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/types.hpp"

namespace eddyline {

/// Union-find. Each set is named by its smallest member.
class DisjointSets {
 public:
  explicit DisjointSets(Index size) : parent_(size) { std::iota(parent_.begin(), parent_.end(), 0); }

  Index of(Index member) {
    while (parent_[member] != member) member = parent_[member] = parent_[parent_[member]];
    return member;
  }
  /// Returns whether they were in different sets.
  bool join(Index a, Index b) {
    const auto [low, high] = std::minmax({of(a), of(b)});
    parent_[high] = low;
    return low != high;
  }

 private:
  std::vector<Index> parent_;
};

}  // namespace eddyline
