#include "meshes/blocks/forest_part.hpp"

#include <algorithm>
#include <numeric>

namespace eddyline {
namespace {

bool is_inner(const Forest& forest, Index leaf, Range run) {
  for (int side = 0; side < 2 * forest.dimension(); ++side) {
    for (const Index other : forest.leaves_across(leaf, side).cells) {
      if (other != no_index && !run.contains(other)) return false;
    }
  }
  return true;
}

}  // namespace

ForestPart split_forest(const Forest& forest, int rank, int ranks) {
  const auto start_of = [&](int r) { return static_cast<Index>(GlobalIndex{forest.leaf_count()} * r / ranks); };
  ForestPart part;
  part.place_of_leaf.resize(forest.leaf_count());
  for (int r = 0; r < ranks; ++r) {
    const Range run{start_of(r), start_of(r + 1)};
    std::vector<Index> leaves(run.size());
    std::iota(leaves.begin(), leaves.end(), run.begin);
    const auto inner_end =
        std::stable_partition(leaves.begin(), leaves.end(), [&](Index leaf) { return is_inner(forest, leaf, run); });
    for (Index k = 0; k < run.size(); ++k) part.place_of_leaf[leaves[k]] = run.begin + k;
    if (r != rank) continue;
    part.inner_leaves = static_cast<Index>(inner_end - leaves.begin());
    part.first_place = run.begin;
    part.leaves = std::move(leaves);
  }
  return part;
}

}  // namespace eddyline
