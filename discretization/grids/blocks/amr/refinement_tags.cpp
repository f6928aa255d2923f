#include "discretization/grids/blocks/amr/refinement_tags.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/device/launch.hpp"
#include "core/memory/array.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "discretization/grids/blocks/amr/amr_kernels.hpp"
#include "meshes/forest/block_nodes.hpp"

namespace eddyline::blocks {
namespace {

/// In cells of the level that is wished for.
constexpr int needed_margin = 2;
constexpr int wanted_margin = 4;

/// The smallest box around some cells of a leaf.
struct CellBox {
  Coordinates first{leaf_width, leaf_width, leaf_width};
  Coordinates last{-1, -1, -1};

  void include(const Coordinates& place) {
    for (int axis = 0; axis < 3; ++axis) {
      first[axis] = std::min(first[axis], place[axis]);
      last[axis] = std::max(last[axis], place[axis]);
    }
  }
};

/// A box for each eighth of the leaf, which is tight enough around a slanting surface.
struct MarkedCells {
  std::array<CellBox, 8> parts;

  void include(const Coordinates& place) {
    parts[dot(Coordinates{1, 2, 4}, Coordinates{place[0] / 4, place[1] / 4, place[2] / 4})].include(place);
  }
};

/// `marks` has a byte for each line of cells along x, and a bit for each of those.
MarkedCells marked_in(const std::vector<std::uint8_t>& marks, Index leaf, const LeafShape& shape) {
  MarkedCells cells;
  for (int line = 0; line < shape.side_cells(); ++line) {
    const unsigned bits = marks[Offset{leaf} * shape.side_cells() + line];
    for (const unsigned half : {bits & 0x0fU, bits & 0xf0U}) {
      if (half == 0) continue;
      cells.include(shape.place_of(line * leaf_width + std::countr_zero(half)));
      cells.include(shape.place_of(line * leaf_width + std::bit_width(half) - 1));
    }
  }
  return cells;
}

/// The tags of one leaf.
class LeafTagger {
 public:
  LeafTagger(const Forest& forest, const Leaf& leaf, RefinementTags& tags)
      : forest_(forest), leaf_(leaf), tags_(tags), first_wanted_(std::ssize(tags.wanted)) {}

  void want(const CellBox& cells, int level, int margin) {
    for_blocks(cells, level, margin, [&](const Leaf& block) {
      // Boxes that overlap share most of their blocks, unless those are much finer than the leaf.
      if (level > leaf_.level + 1 ||
          std::find(tags_.wanted.begin() + first_wanted_, tags_.wanted.end(), block) == tags_.wanted.end())
        tags_.wanted.push_back(block);
    });
  }

  void tag_around(const MarkedCells& cells, int level) {
    for (const CellBox& part : cells.parts) {
      for_blocks(part, level, needed_margin,
                 [&](const Leaf& block) { tags_.lacks_needed = tags_.lacks_needed || lacks(block); });
      want(part, level, wanted_margin);
    }
  }

 private:
  template <class Visit>
  void for_blocks(const CellBox& cells, int level, int margin, const Visit& visit) const {
    if (cells.last[0] < 0) return;
    const Real scale = static_cast<Real>(1 << level) / (1 << leaf_.level);
    Coordinates first{};
    Coordinates counts{1, 1, 1};
    for (int axis = 0; axis < forest_.dimension(); ++axis) {
      const auto block_at = [&](Real place, Real shift) {
        return static_cast<Index>(
            std::floor((scale * (leaf_width * leaf_.position[axis] + place) + shift) / leaf_width));
      };
      first[axis] = block_at(cells.first[axis], -margin);
      counts[axis] = block_at(cells.last[axis] + 1, margin - 0.25) + 1 - first[axis];
    }
    for_each_site(counts, [&](const Coordinates& site) {
      if (Leaf block{level, first + site}; wrap_into_box(forest_.box(), block)) visit(block);
    });
  }

  /// Whether a coarser leaf lies in its place.
  bool lacks(const Leaf& block) const {
    if (block == leaf_) return false;
    const Index cell = forest_.find_cell(BlockFrame(forest_.box(), block).point({}, 0.5));
    return cell != no_index && forest_.leaves()[cell / forest_.cells_per_leaf()].level < block.level;
  }

  const Forest& forest_;
  const Leaf& leaf_;
  RefinementTags& tags_;
  Offset first_wanted_;
};

/// Calls `tag(number, leaf, tagger)` for the rank's leaves, on all threads.
template <class Tag>
void tag_leaves(const ForestShare& share, const Tag& tag, RefinementTags& tags) {
  const auto add_leaf = [&](Index number, RefinementTags& part) {
    const Leaf& leaf = share.forest.leaves()[share.part.leaves[number]];
    LeafTagger tagger(share.forest, leaf, part);
    tag(number, leaf, tagger);
  };
  for (const RefinementTags& part : in_parts<RefinementTags>(share.part.leaf_count(), add_leaf, 32)) {
    tags.lacks_needed |= part.lacks_needed;
    tags.wanted.insert(tags.wanted.end(), part.wanted.begin(), part.wanted.end());
  }
}

}  // namespace

void tag_interface(const ForestShare& share, const std::vector<std::uint8_t>& marks, int level, RefinementTags& tags) {
  const auto tag = [&](Index number, const Leaf& /*leaf*/, LeafTagger& tagger) {
    tagger.tag_around(marked_in(marks, number, {share.forest.dimension()}), level);
  };
  tag_leaves(share, tag, tags);
}

void tag_surface(const ForestShare& share, const SignedFunction& function, int level, RefinementTags& tags) {
  const Box& box = share.forest.box();
  const Coordinates counts = cube_of(leaf_width + 1, box.dimension);
  const auto tag = [&](Index /*number*/, const Leaf& leaf, LeafTagger& tagger) {
    const BlockFrame frame(box, leaf);
    std::vector<Real> nodes;
    for_each_site(counts, [&](const Coordinates& node) { nodes.push_back(function(frame.point(node))); });
    MarkedCells cells;
    for_each_site(cube_of(leaf_width, box.dimension), [&](const Coordinates& cell) {
      Real least = nodes[number_of_site(cell, counts)];
      Real most = least;
      for_each_site(cube_of(2, box.dimension), [&](const Coordinates& corner) {
        least = std::min(least, nodes[number_of_site(cell + corner, counts)]);
        most = std::max(most, nodes[number_of_site(cell + corner, counts)]);
      });
      const Real doubt = leaf.level < level ? most - least : 0;
      if (least <= doubt && most >= -doubt && least < most) cells.include(cell);
    });
    tagger.tag_around(cells, std::min(leaf.level + 1, level));
  };
  tag_leaves(share, tag, tags);
}

void tag_vorticity(Device& device, const ForestShare& share, const Vec<View<const Real>, 3>& velocity, Real threshold,
                   int level, RefinementTags& tags) {
  const LeafShape shape{share.forest.dimension()};
  const Index lines = share.part.leaf_count() * shape.side_cells();
  Vec3 aspect = share.forest.cell_size(0);
  const Real largest = *std::max_element(aspect.component, aspect.component + shape.dimension);
  for (Real& size : aspect.component) size = largest / size;
  Array<std::uint8_t> on_device(device, 2 * Offset{lines});
  launch(device, {0, lines},
         MarkVorticity{shape.dimension, aspect, threshold, velocity, on_device.view(), on_device.view().from(lines)});
  const std::vector<std::uint8_t> marks = on_device.download();

  const auto tag = [&](Index number, const Leaf& leaf, LeafTagger& tagger) {
    tagger.tag_around(marked_in(marks, number, shape), std::min(leaf.level + 1, level));
    CellBox fair;
    for (const CellBox& part : marked_in(marks, share.part.leaf_count() + number, shape).parts) {
      if (part.last[0] < 0) continue;
      fair.include(part.first);
      fair.include(part.last);
    }
    const int kept = std::min(leaf.level, level);
    tagger.want(fair, kept, needed_margin);
    if (kept > 1) tagger.want({{}, cube_of(leaf_width, shape.dimension) - Coordinates{1, 1, 1}}, kept - 1, 0);
  };
  tag_leaves(share, tag, tags);
}

}  // namespace eddyline::blocks
