#include "meshes/forest/refinement.hpp"

#include <iterator>

#include "core/log.hpp"
#include "core/math/pack.hpp"
#include "core/parallel/exchange.hpp"
#include "meshes/forest/morton_curve.hpp"
#include "meshes/forest/region.hpp"

namespace eddyline {
namespace {

/// Leaves inside solids are known only after refining. Until then, this many times the allowed cells may exist.
constexpr double allowance_for_solids = 8;

/// Blocks of one level, sorted.
using BlockSet = std::vector<MortonKey>;

/// Returns whether any was new.
bool add(const BlockSet& keys, BlockSet& set) {
  BlockSet both;
  std::ranges::set_union(set, keys, std::back_inserter(both));
  set.swap(both);
  return set.size() > both.size();
}

/// The blocks of each level that are split. A hash of its key deals each block to a rank, which spreads memory and the
/// sampling of regions evenly however local a refinement is. Every call is collective.
class Splits {
 public:
  Splits(const Box& box, int levels, const Communicator& communicator)
      : box_(box), communicator_(communicator), split_(levels + 1) {}

  /// The keys may be any rank's. Returns whether one of this rank's was new.
  bool split(int level, std::vector<MortonKey> keys) { return add(dealt(std::move(keys)), split_[level]); }

  double cell_count() const {
    double splits = 0;
    for (const BlockSet& set : split_) splits += static_cast<double>(set.size());
    const Coordinates roots = block_counts(box_, 0);
    const double leaves = 1.0 * roots[0] * roots[1] * roots[2] + communicator_.sum(splits) * (children() - 1);
    return leaves * std::pow(leaf_width, box_.dimension);
  }

  /// This rank's of those that exist, split or not.
  BlockSet blocks(int level) const {
    if (level == 0) return dealt(some_roots());
    std::vector<MortonKey> keys;
    for (const MortonKey parent : split_[level - 1]) {
      for (int child = 0; child < children(); ++child) keys.push_back(parent << 3 | child);
    }
    return dealt(std::move(keys));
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
    return communicator_.any(has_split);
  }

  std::vector<Leaf> leaves() const {
    std::vector<Leaf> leaves;
    for (int level = 0; level < std::ssize(split_); ++level) {
      for (const MortonKey key : blocks(level)) {
        if (!std::ranges::binary_search(split_[level], key)) leaves.push_back({level, morton_position(key)});
      }
    }
    return leaves;
  }

 private:
  int children() const { return 1 << box_.dimension; }

  /// This rank's among the keys that all give.
  BlockSet dealt(std::vector<MortonKey> keys) const {
    const auto rank_of = [&](MortonKey key) {
      return static_cast<int>((key * 0x9e3779b97f4a7c15U >> 32U) * communicator_.size() >> 32U);
    };
    sort_and_drop_repeats(keys);
    if (communicator_.size() == 1) return keys;
    keys = deliver(keys, rank_of, communicator_);
    sort_and_drop_repeats(keys);
    return keys;
  }

  /// Each rank lists its own run of the blocks of level 0.
  std::vector<MortonKey> some_roots() const {
    const Coordinates n = block_counts(box_, 0);
    const Runs roots = Runs::equal(GlobalIndex{n[0]} * n[1] * n[2], communicator_);
    std::vector<MortonKey> keys;
    for (GlobalIndex k = roots.begin(); k < roots.end(); ++k) {
      keys.push_back(morton_key(as<Index>(Vec<GlobalIndex, 3>{k % n[0], k / n[0] % n[1], k / n[0] / n[1]})));
    }
    return keys;
  }

  Box box_;
  Communicator communicator_;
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

void require_at_most(const CellBudget& budget, double cells, const Communicator& communicator, const Place& place) {
  budget.require_room(cells, place);
  require_indices(cells, 1, communicator.size(), place);
}

std::vector<Leaf> refined_leaves(const Box& box, std::span<const NamedSolid> solids,
                                 std::span<const Refinement> refinements, const Communicator& communicator,
                                 const CellBudget& budget) {
  const int levels = finest_level_of(box, refinements);
  const double most_numbered = 1.0 * communicator.size() * std::numeric_limits<Index>::max();
  const double room = std::min((solids.empty() ? 1 : allowance_for_solids) * budget.cells(), most_numbered);
  const auto require_room = [&](double cells, const Place& place) {
    if (cells > room) require_at_most(budget, cells, communicator, place);
  };
  Splits splits(box, levels, communicator);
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
        if (communicator.any(!chosen.empty())) has_refined[k] = true;
        splits.split(level, std::move(chosen));
        const double cells = splits.cell_count();
        require_room(std::max(cells, regions[k].least_cells(level, communicator)), refinements[k].place);
      }
      add(fresh, tested[level]);
    }
  } while (splits.balance());
  require_room(splits.cell_count(), {});

  for (std::size_t k = 0; k < refinements.size(); ++k) {
    if (!has_refined[k] && communicator.is_root()) warn_of_idle(refinements[k]);
  }
  return splits.leaves();
}

std::vector<Leaf> leaves_around(const Box& box, const std::vector<Leaf>& required, const Communicator& communicator) {
  const auto levels =
      static_cast<int>(communicator.max(required.empty() ? 0 : std::ranges::max(required, {}, &Leaf::level).level));
  std::vector<std::vector<MortonKey>> parents(levels);
  for (const Leaf& block : required) {
    if (block.level > 0) parents[block.level - 1].push_back(morton_key(block.position) >> 3);
  }
  Splits splits(box, levels, communicator);
  for (int level = 0; level < levels; ++level) splits.split(level, std::move(parents[level]));
  splits.balance();  // That splits their ancestors too.
  return splits.leaves();
}

}  // namespace eddyline
