#include "discretization/grids/blocks/amr/refinement_tags.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "discretization/grids/blocks/leaves/leaf_shape.hpp"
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

void add_blocks(const Box& box, const Leaf& leaf, const CellBox& cells, int level, int margin,
                std::vector<Leaf>& blocks) {
  if (cells.last[0] < 0) return;
  Coordinates first{};
  Coordinates counts{1, 1, 1};
  for (int axis = 0; axis < box.dimension; ++axis) {
    const auto block_at = [&](Real place, Real shift) {
      return static_cast<Index>(
          std::floor((std::ldexp(leaf_width * leaf.position[axis] + place, level - leaf.level) + shift) / leaf_width));
    };
    first[axis] = block_at(cells.first[axis], -margin);
    counts[axis] = block_at(cells.last[axis] + 1, margin - 0.25) + 1 - first[axis];
  }
  for_each_site(counts, [&](const Coordinates& site) {
    if (Leaf block{level, first + site}; wrap_into_box(box, block)) blocks.push_back(block);
  });
}

void tag_around(const Box& box, const Leaf& leaf, const MarkedCells& cells, int level, RefinementTags& tags) {
  for (const CellBox& part : cells.parts) {
    add_blocks(box, leaf, part, level, needed_margin, tags.needed);
    add_blocks(box, leaf, part, level, wanted_margin, tags.wanted);
  }
}

/// Times the cell's size. At the sides of a leaf the differences are one-sided.
Real vorticity_at(const std::vector<std::vector<Real>>& u, const LeafShape& shape, const Vec3& size, Index row) {
  const Coordinates place = shape.place_of(row);
  const auto slope = [&](int component, int axis) {
    const int before = place[axis] > 0 ? 1 : 0;
    const int after = place[axis] < leaf_width - 1 ? 1 : 0;
    return (u[component][row + after * shape.stride(axis)] - u[component][row - before * shape.stride(axis)]) /
           ((before + after) * size[axis]);
  };
  Real squared = 0;
  for (int i = 1; i < shape.dimension; ++i) {
    for (int j = 0; j < i; ++j) squared += square(slope(i, j) - slope(j, i));
  }
  return std::sqrt(squared) * *std::max_element(size.component, size.component + shape.dimension);
}

}  // namespace

void tag_interface(const ForestShare& share, const std::vector<std::uint8_t>& marks, int level, RefinementTags& tags) {
  const LeafShape shape{share.forest.dimension()};
  for (auto line = marks.begin(); const Leaf& leaf : share.own_leaves()) {
    MarkedCells cells;
    for (int first = 0; first < shape.cells(); first += leaf_width, ++line) {
      for (unsigned bits = *line; bits != 0; bits &= bits - 1)
        cells.include(shape.place_of(first + std::countr_zero(bits)));
    }
    tag_around(share.forest.box(), leaf, cells, level, tags);
  }
}

void tag_surface(const ForestShare& share, const SignedFunction& function, int level, RefinementTags& tags) {
  const Box& box = share.forest.box();
  const Coordinates counts = cube_of(leaf_width + 1, box.dimension);
  for (const Leaf& leaf : share.own_leaves()) {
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
    tag_around(box, leaf, cells, std::min(leaf.level + 1, level), tags);
  }
}

void tag_vorticity(const ForestShare& share, const std::vector<std::vector<Real>>& velocity, Real threshold, int level,
                   RefinementTags& tags) {
  const Box& box = share.forest.box();
  const LeafShape shape{box.dimension};
  for (Index row = 0; const Leaf& leaf : share.own_leaves()) {
    MarkedCells strong;
    CellBox fair;
    for (int cell = 0; cell < shape.cells(); ++cell, ++row) {
      const Real vorticity = vorticity_at(velocity, shape, share.forest.cell_size(leaf.level), row);
      if (vorticity > threshold) strong.include(shape.place_of(cell));
      if (vorticity > threshold / 3) fair.include(shape.place_of(cell));
    }
    tag_around(box, leaf, strong, std::min(leaf.level + 1, level), tags);
    const int kept = std::min(leaf.level, level);
    add_blocks(box, leaf, fair, kept, needed_margin, tags.wanted);
    if (kept > 1)
      add_blocks(box, leaf, {{}, cube_of(leaf_width, box.dimension) - Coordinates{1, 1, 1}}, kept - 1, 0, tags.wanted);
  }
}

bool has_blocks(const Forest& forest, const std::vector<Leaf>& blocks) {
  return std::ranges::all_of(blocks, [&](const Leaf& block) {
    const Index cell = forest.find_cell(BlockFrame(forest.box(), block).point({}, 0.5));
    return cell == no_index || forest.leaves()[cell / forest.cells_per_leaf()].level >= block.level;
  });
}

}  // namespace eddyline::blocks
