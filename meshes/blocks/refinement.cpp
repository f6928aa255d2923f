#include "meshes/blocks/refinement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <limits>

#include "core/log.hpp"
#include "meshes/blocks/morton.hpp"
#include "meshes/blocks/region.hpp"

namespace eddyline {
namespace {

constexpr double most_numbered = std::numeric_limits<Index>::max();

/// Leaves inside solids are known only after refining. Until then, this many times the allowed cells may exist.
constexpr double allowance_for_solids = 8;

/// Blocks of one level, sorted.
using BlockSet = std::vector<MortonKey>;

/// Returns whether any was new.
bool add(std::vector<MortonKey> keys, BlockSet& set) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  BlockSet both;
  std::ranges::set_union(set, keys, std::back_inserter(both));
  set.swap(both);
  return set.size() > both.size();
}

/// The blocks of each level that are split.
class Splits {
 public:
  Splits(const Box& box, int levels) : box_(box), split_(levels + 1) {}

  bool split(int level, std::vector<MortonKey> keys) { return add(std::move(keys), split_[level]); }

  double cell_count() const {
    const Coordinates roots = block_counts(box_, 0);
    double leaves = 1.0 * roots[0] * roots[1] * roots[2];
    for (const BlockSet& set : split_) leaves += static_cast<double>(set.size()) * (children() - 1);
    return leaves * std::pow(leaf_width, box_.dimension);
  }

  /// Those that exist, split or not.
  BlockSet blocks(int level) const {
    BlockSet blocks;
    if (level == 0) {
      for_each_site(block_counts(box_, 0), [&](const Coordinates& root) { blocks.push_back(morton_key(root)); });
      std::ranges::sort(blocks);
      return blocks;
    }
    for (const MortonKey parent : split_[level - 1]) {
      for (int child = 0; child < children(); ++child) blocks.push_back(parent << 3 | child);
    }
    return blocks;
  }

  /// All blocks around a split one must exist, so their 2^D parents are split. Returns whether that split any.
  bool balance() {
    bool has_split = false;
    for (auto level = static_cast<int>(split_.size()) - 1; level > 0; --level) {
      std::vector<MortonKey> parents;
      for (const MortonKey key : split_[level]) {
        for (int corner = 0; corner < children(); ++corner) {
          Leaf next{level, morton_position(key)};
          for (int axis = 0; axis < box_.dimension; ++axis)
            next.position[axis] += (corner >> axis & 1) * (next.position[axis] % 2 * 2 - 1);
          if (wrap_into_box(box_, next)) parents.push_back(morton_key(next.position) >> 3);
        }
      }
      has_split |= split(level - 1, std::move(parents));
    }
    return has_split;
  }

  std::vector<Leaf> leaves() const {
    std::vector<Leaf> leaves;
    for (const MortonKey root : blocks(0)) add_leaves(0, root, leaves);
    return leaves;
  }

 private:
  int children() const { return 1 << box_.dimension; }

  void add_leaves(int level, MortonKey key, std::vector<Leaf>& leaves) const {
    if (std::ranges::binary_search(split_[level], key)) {
      for (int child = 0; child < children(); ++child) add_leaves(level + 1, key << 3 | child, leaves);
    } else {
      leaves.push_back({level, morton_position(key)});
    }
  }

  Box box_;
  std::vector<BlockSet> split_;
};

int finest_level_of(const Box& box, std::span<const Refinement> refinements) {
  int finest = 0;
  for (const Refinement& refinement : refinements) {
    if (refinement.level > deepest_level(box)) {
      throw InputError(refinement.place, fmt::format("level {} is too deep for this box", refinement.level),
                       fmt::format("each level halves the cells; the deepest is {}", deepest_level(box)));
    }
    finest = std::max(finest, refinement.level);
  }
  return finest;
}

void warn_of_idle(const Refinement& refinement) {
  constexpr std::array causes{"its region lies outside the box or has no volume",
                              "its condition holds at no cell's centre",
                              "the grid finds no surface of its solid within that distance"};
  const std::string place = to_string(refinement.place);
  log::warning("{}{}this refinement refines nothing: {}", place, place.empty() ? "" : ": ",
               refinement.level > 0 ? causes[refinement.region.index()] : "level 0 is that of the box");
}

}  // namespace

void require_at_most(double max_cells, double cells, const Place& place) {
  const double most = std::min(max_cells, most_numbered);
  if (cells <= most) return;
  throw InputError(
      place,
      fmt::format("the grid would have too many cells: at least {:.10g}, where {:.10g} is the most", cells, most),
      "use fewer cells, lower levels or smaller regions");
}

std::vector<Leaf> refined_leaves(const Box& box, std::span<const NamedSolid> solids,
                                 std::span<const Refinement> refinements, const Communicator& communicator,
                                 double max_cells) {
  const int levels = finest_level_of(box, refinements);
  const double room = std::min(solids.empty() ? max_cells : allowance_for_solids * max_cells, most_numbered);
  const auto require_room = [&](double cells, const Place& place) {
    if (cells > room) require_at_most(max_cells, cells, place);
  };
  Splits splits(box, levels);
  require_room(splits.cell_count(), {});

  std::vector<Region> regions;
  for (const Refinement& refinement : refinements) regions.emplace_back(box, refinement, solids);
  std::vector<bool> has_refined(refinements.size());
  std::vector<BlockSet> tested(levels);
  // A block that balancing makes may find a part of a region that its parent's coarser cells have missed.
  do {
    for (int level = 0; level < levels; ++level) {
      BlockSet fresh;
      std::ranges::set_difference(splits.blocks(level), tested[level], std::back_inserter(fresh));
      for (std::size_t k = 0; k < refinements.size(); ++k) {
        if (level >= refinements[k].level) continue;
        std::vector<MortonKey> chosen = regions[k].overlapping(level, fresh, communicator);
        if (!chosen.empty()) has_refined[k] = true;
        splits.split(level, std::move(chosen));
        require_room(std::max(splits.cell_count(), regions[k].least_cells(level)), refinements[k].place);
      }
      add(std::move(fresh), tested[level]);
    }
  } while (splits.balance());
  require_room(splits.cell_count(), {});

  for (std::size_t k = 0; k < refinements.size(); ++k) {
    if (!has_refined[k] && communicator.is_root()) warn_of_idle(refinements[k]);
  }
  return splits.leaves();
}

}  // namespace eddyline
