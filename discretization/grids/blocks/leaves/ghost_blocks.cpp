#include "discretization/grids/blocks/leaves/ghost_blocks.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/parallel/threaded_lists.hpp"
#include "meshes/forest/block_nodes.hpp"

namespace eddyline::blocks {
namespace {

Coordinates direction_to(int block, int dimension) {
  return Coordinates{block % 3, block / 3 % 3, block / 9} - rim_of(dimension);
}

/// For each line of cells along x, a bit for each that is reached from some of the directions.
std::array<std::uint8_t, square(leaf_width)> reached_cells(unsigned directions, int dimension) {
  std::array<std::uint8_t, square(leaf_width)> lines{};
  for (; directions != 0; directions &= directions - 1) {
    const Coordinates direction = direction_to(std::countr_zero(directions), dimension);
    Coordinates first{};
    Coordinates counts = cube_of(leaf_width, dimension);
    for (int axis = 0; axis < dimension; ++axis) {
      if (direction[axis] != 0) counts[axis] = wide_reach;
      if (direction[axis] < 0) first[axis] = leaf_width - wide_reach;
    }
    for_each_site({1, counts[1], counts[2]}, [&](const Coordinates& line) {
      lines[first[1] + line[1] + leaf_width * (first[2] + line[2])] |= ((1 << counts[0]) - 1) << first[0];
    });
  }
  return lines;
}

}  // namespace

GhostBlocks::GhostBlocks(const LeafTopology& topology, const WideStencil::Repeats& repeats)
    : topology_(topology), forest_(topology.forest()), shape_(topology.shape()), repeats_(repeats) {
  struct Reach {
    std::array<Index, 4> block;  ///< Its level and position, from z to x.
    Index slot;                  ///< Of `around_`.
  };
  const ForestPart& part = topology.part();
  const int per_leaf = blocks_around(shape_.dimension);
  around_.resize(Offset{topology.leaf_count()} * per_leaf);
  const auto look = [&](Index slot, std::vector<Reach>& reaches) {
    const Index leaf = slot / per_leaf;
    const Coordinates direction = direction_to(slot % per_leaf, shape_.dimension);
    const Neighbour neighbour = forest_.neighbour(part.leaves[leaf], direction);
    if (neighbour.kind == Kind::same && part.owns(neighbour.leaf)) {
      around_[slot] = static_cast<Index>(part.place_of_leaf[neighbour.leaf] - part.first_place);
      return;
    }
    const Coordinates position = topology.leaf(leaf).position + direction;
    reaches.push_back({{topology.leaf(leaf).level, position[2], position[1], position[0]}, slot});
  };
  std::vector<Reach> reaches = collect<Reach>(static_cast<Index>(around_.size()), look, 1024);
  parallel_sort(reaches, [](const Reach& a, const Reach& b) { return a.block < b.block; });
  for (std::size_t k = 0; k < reaches.size(); ++k) {
    const auto [level, z, y, x] = reaches[k].block;
    if (k == 0 || reaches[k].block != reaches[k - 1].block) blocks_.push_back({{level, {x, y, z}}, 0});
    blocks_.back().directions |= 1U << reaches[k].slot % per_leaf;
    around_[reaches[k].slot] = ~(count() - 1);
  }
}

std::array<Index, 8> GhostBlocks::sources_of(Leaf block) const {
  const Box& box = forest_.box();
  const Coordinates counts = block_counts(box, block.level);
  for (int axis = 0; axis < shape_.dimension; ++axis) {
    Index& position = block.position[axis];
    position =
        box.periodic[axis] ? (position + counts[axis]) % counts[axis] : std::clamp(position, 0, counts[axis] - 1);
  }
  const BlockFrame frame(box, block);
  std::array<Index, 8> leaves{};
  for (int eighth = 0; eighth < 8; ++eighth) {
    const Index cell = forest_.find_cell(frame.point(leaf_width / 2 * corner_of({}, eighth), 0.25));
    leaves[eighth] = cell == no_index ? no_index : shape_.leaf_of(cell);
  }
  return leaves;
}

bool GhostBlocks::move_into_box(int level, Coordinates& cell) const {
  const Box& box = forest_.box();
  const Coordinates given = cell;
  bool is_outer = false;
  for (int axis = 0; axis < shape_.dimension; ++axis) {
    const Index count = box.cells[axis] << level;
    if (0 <= cell[axis] && cell[axis] < count) continue;
    if (box.periodic[axis]) {
      cell[axis] += cell[axis] < 0 ? count : -count;
    } else if (repeats_ && repeats_(2 * axis + (cell[axis] < 0 ? 0 : 1), given)) {
      cell[axis] = std::clamp(cell[axis], 0, count - 1);
    } else {
      cell[axis] = (cell[axis] < 0 ? 0 : 2 * count) - 1 - cell[axis];
    }
    is_outer |= !box.periodic[axis];
  }
  return is_outer;
}

void GhostBlocks::list_ghosts(Index number, std::vector<Ghost>& ghosts) const {
  const Leaf& block = blocks_[number].place;
  const std::array<Index, 8> sources = sources_of(block);
  const auto reached = reached_cells(blocks_[number].directions, shape_.dimension);
  ghosts.clear();
  for (int cell = 0; cell < shape_.cells(); ++cell) {
    if ((reached[cell / leaf_width] >> cell % leaf_width & 1) == 0) continue;
    Ghost& ghost = ghosts.emplace_back(Ghost{.cell = cell});
    const Coordinates given = leaf_width * block.position + shape_.place_of(cell);
    Coordinates place = given;
    if (move_into_box(block.level, place) && repeats_) ghost.outer_cell = given;
    const auto half = [&](int axis) { return place[axis] / (leaf_width / 2) & 1; };
    const Index source = sources[half(0) + 2 * half(1) + 4 * half(2)];
    if (source == no_index) continue;
    const int coarser = block.level + 1 - forest_.leaves()[source].level;
    for (Index& coordinate : place.component) coordinate = (2 * coordinate >> coarser) & (leaf_width - 1);
    ghost.count = coarser == 0 ? 8 : 1;
    for (int child = 0; child < ghost.count; ++child) {
      ghost.ids[child] = topology_.part().place_of_leaf[source] * shape_.cells() +
                         shape_.cell_at(corner_of(place, child & ((1 << shape_.dimension) - 1)));
    }
  }
}

std::vector<GlobalIndex> GhostBlocks::foreign_ids() const {
  if (forest_.leaf_count() == topology_.leaf_count()) return {};
  const auto is_foreign = [&](Index leaf) { return leaf != no_index && !topology_.part().owns(leaf); };
  const auto push_ids = [&](Index number, std::vector<GlobalIndex>& ids) {
    if (std::ranges::none_of(sources_of(blocks_[number].place), is_foreign)) return;
    std::vector<Ghost> ghosts;
    list_ghosts(number, ghosts);
    for (const Ghost& ghost : ghosts) ids.insert(ids.end(), ghost.ids.begin(), ghost.ids.begin() + ghost.count);
  };
  return collect<GlobalIndex>(count(), push_ids, 32);
}

}  // namespace eddyline::blocks
