#include "meshes/forest/forest_part.hpp"

#include <exception>
#include <limits>
#include <utility>

#include "core/error.hpp"
#include "core/parallel/exchange.hpp"
#include "meshes/forest/block_nodes.hpp"
#include "meshes/forest/morton_curve.hpp"

namespace eddyline {
namespace {

/// A sample sort: afterwards the ranks hold runs of about equal length, one after the other.
void sort_among_ranks(const MortonCurve& curve, const Communicator& communicator, std::vector<Leaf>& leaves) {
  constexpr GlobalIndex samples_per_rank = 64;
  curve.sort(leaves);
  const GlobalIndex total = Runs(std::ssize(leaves), communicator).total();
  const GlobalIndex stride = 1 + total / (samples_per_rank * communicator.size());
  std::vector<MortonKey> samples;
  // The ranks' offsets differ, or ranks whose leaves are spread alike would all sample the same places.
  for (GlobalIndex k = stride * communicator.rank() / communicator.size(); k < std::ssize(leaves); k += stride) {
    samples.push_back(curve.first_key(leaves[k]));
  }
  samples = communicator.all_gather_lists(samples).values;
  std::ranges::sort(samples);
  const auto rank_of = [&](const Leaf& leaf) {
    return static_cast<int>(GlobalIndex{count_below(samples, curve.first_key(leaf))} * communicator.size() /
                            (std::ssize(samples) + 1));
  };
  leaves = deliver(leaves, rank_of, communicator);
  curve.sort(leaves);
}

struct NumberedLeaf {
  Leaf leaf;
  GlobalIndex number = 0;
};

/// Each leaf goes to the ranks whose runs overlap one of the 26 blocks around it.
std::vector<NumberedLeaf> with_neighbours(const Box& box, const std::vector<NumberedLeaf>& own,
                                          const Communicator& communicator) {
  if (communicator.size() == 1) return own;
  const MortonRuns runs(box, own.empty() ? nullptr : &own.front().leaf, communicator);
  std::vector<std::vector<NumberedLeaf>> copies(communicator.size());
  for (const NumberedLeaf& numbered : own) {
    for_each_site(cube_of(3, box.dimension), [&](const Coordinates& site) {
      Leaf block{numbered.leaf.level, numbered.leaf.position + site - Coordinates{1, 1, box.dimension - 2}};
      if (!wrap_into_box(box, block)) return;
      const Range ranks = runs.ranks_over(block);
      for (int rank = ranks.begin; rank < ranks.end; ++rank) {
        if (copies[rank].empty() || copies[rank].back().number != numbered.number) copies[rank].push_back(numbered);
      }
    });
  }
  Ragged<NumberedLeaf> outgoing;
  for (const std::vector<NumberedLeaf>& list : copies) outgoing.append(list);
  return communicator.all_to_all(outgoing).values;
}

bool is_inner(const Forest& forest, Index leaf, Range own, const HaloMode& mode) {
  for (int side = 0; side < 2 * forest.dimension(); ++side) {
    const bool is_looped = mode.loops_back && forest.is_at_side_of_box(leaf, side);
    for (const Index other : forest.leaves_across(leaf, side).cells) {
      if (other != no_index && (is_looped || !own.contains(other))) return false;
    }
  }
  return true;
}

ForestPart make_part(const Forest& forest, std::vector<GlobalIndex> numbers, const Runs& runs,
                     const Communicator& communicator) {
  const Range own{count_below(numbers, runs.begin()), count_below(numbers, runs.end())};
  ForestPart part{.leaves = std::vector<Index>(own.size()), .first_place = runs.begin(), .total_leaves = runs.total()};
  std::iota(part.leaves.begin(), part.leaves.end(), own.begin);
  const auto inner_end = std::stable_partition(part.leaves.begin(), part.leaves.end(), [&](Index leaf) {
    return is_inner(forest, leaf, own, communicator.halo_mode());
  });
  part.inner_leaves = static_cast<Index>(inner_end - part.leaves.begin());

  std::vector<GlobalIndex> own_places(own.size());
  for (Index k = 0; k < own.size(); ++k) own_places[part.leaves[k] - own.begin] = runs.begin() + k;
  part.place_of_leaf = ask(
      numbers, [&](GlobalIndex number) { return runs.rank_of(number); },
      [&](GlobalIndex number) { return own_places[number - runs.begin()]; }, communicator);
  part.numbers = std::move(numbers);
  return part;
}

}  // namespace

Index ForestPart::position_of(GlobalIndex number) const {
  return is_own_number(number) ? static_cast<Index>(place_of_leaf[count_below(numbers, number)] - first_place)
                               : no_index;
}

std::vector<Leaf> ForestShare::own_leaves() const {
  std::vector<Leaf> own(part.leaves.size());
  std::ranges::transform(part.leaves, own.begin(), [&](Index leaf) { return forest.leaves()[leaf]; });
  return own;
}

ForestShare share_out(const Box& box, std::vector<Leaf> leaves, const Communicator& communicator) {
  sort_among_ranks(MortonCurve(box), communicator, leaves);
  const Runs sorted(std::ssize(leaves), communicator);
  const Runs runs = Runs::equal(sorted.total(), communicator);
  std::vector<NumberedLeaf> known;
  int finest_level = 0;
  for (const Leaf& leaf : leaves) {
    known.push_back({leaf, sorted.begin() + std::ssize(known)});
    finest_level = std::max(finest_level, leaf.level);
  }
  known = deliver(
      known, [&](const NumberedLeaf& numbered) { return runs.rank_of(numbered.number); }, communicator);
  known = with_neighbours(box, known, communicator);
  if (communicator.any(std::ssize(known) << 3 * box.dimension > std::numeric_limits<Index>::max())) {
    throw InputError({}, "a rank would have too many cells for 32-bit numbers", "use fewer cells, or more ranks");
  }

  leaves.resize(known.size());
  std::vector<GlobalIndex> numbers(known.size());
  std::ranges::transform(known, leaves.begin(), &NumberedLeaf::leaf);
  std::ranges::transform(known, numbers.begin(), &NumberedLeaf::number);
  Forest forest(box, std::move(leaves), static_cast<int>(communicator.max(finest_level)));
  ForestPart part = make_part(forest, std::move(numbers), runs, communicator);
  return {std::move(forest), std::move(part)};
}

std::optional<FoundBlockCell> find_cell(const ForestShare& share, const Vec3& point, const Communicator& communicator) {
  const Forest& forest = share.forest;
  FoundBlockCell own;
  if (const Index cell = forest.find_cell(point); cell != no_index) {
    own = {share.part.number_of_cell(forest, cell), forest.cell_centre(cell),
           forest.leaves()[cell / forest.cells_per_leaf()].level};
  }
  const FoundBlockCell found = std::ranges::max(communicator.all_gather(own), {}, &FoundBlockCell::number);
  return found.number == no_index ? std::nullopt : std::optional(found);
}

}  // namespace eddyline
