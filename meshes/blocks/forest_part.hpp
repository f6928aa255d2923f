/// One rank's share of a forest.
#pragma once

#include <vector>

#include "meshes/blocks/forest.hpp"

namespace eddyline {

struct ForestPart {
  /// The forest's numbers of this rank's leaves: the inner ones, then those that share a side with another rank's.
  /// Each kind is in Morton order.
  std::vector<Index> leaves;
  Index inner_leaves = 0;
  /// For every leaf of the forest, its place when the ranks' `leaves` are laid end to end.
  std::vector<Index> place_of_leaf;
  Index first_place = 0;  ///< Of this rank's leaves.

  Index leaf_count() const { return static_cast<Index>(leaves.size()); }
  bool owns(Index leaf) const { return Range{first_place, first_place + leaf_count()}.contains(place_of_leaf[leaf]); }
};

/// Cuts the Morton order into runs of equal length. A rank may get no leaves.
ForestPart split_forest(const Forest& forest, int rank, int ranks);

}  // namespace eddyline
