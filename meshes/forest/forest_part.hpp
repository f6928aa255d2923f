/// One rank's share of a forest.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {

/// Says which leaves of a rank's `Forest` are its own, and what the other ranks call each of them.
struct ForestPart {
  /// The own leaves: the inner ones, then those that read a ghost from a rank. Each kind is in Morton order.
  std::vector<Index> leaves;
  Index inner_leaves = 0;
  /// For every leaf that the rank knows, its number in the Morton order of the whole forest. They ascend.
  std::vector<GlobalIndex> numbers;
  /// Likewise, its place when the ranks' `leaves` are laid end to end.
  std::vector<GlobalIndex> place_of_leaf;
  GlobalIndex first_place = 0;   ///< Of the own leaves; also the least of their numbers.
  GlobalIndex total_leaves = 0;  ///< Of all ranks.

  Index leaf_count() const { return static_cast<Index>(leaves.size()); }
  bool owns(Index leaf) const { return is_own_number(numbers[leaf]); }
  bool is_own_number(GlobalIndex number) const { return first_place <= number && number < first_place + leaf_count(); }
  /// The position in `leaves` of the leaf with this number in the whole forest, or `no_index` if it is another rank's.
  Index position_of(GlobalIndex number) const;
  /// The number in the whole forest of a cell of the rank's.
  GlobalIndex number_of_cell(const Forest& forest, Index cell) const {
    return numbers[cell / forest.cells_per_leaf()] * forest.cells_per_leaf() + cell % forest.cells_per_leaf();
  }
};

struct ForestShare {
  /// The rank's own leaves, and all that touch them at a side, an edge or a corner. Beyond those it seems to have gaps.
  Forest forest;
  ForestPart part;

  /// In the order of `part.leaves`.
  std::vector<Leaf> own_leaves() const;
};

/// Collective. Takes the leaves of a forest from any ranks and in any order, and gives each rank an equally long run of
/// their Morton order. A rank may get none.
ForestShare share_out(const Box& box, std::vector<Leaf> leaves, const Communicator& communicator);

struct FoundBlockCell {
  GlobalIndex number = no_index;
  Vec3 centre{};
  int level = 0;
};

/// Collective. What `Forest::find_cell` finds in the whole forest.
std::optional<FoundBlockCell> find_cell(const ForestShare& share, const Vec3& point, const Communicator& communicator);

}  // namespace eddyline
