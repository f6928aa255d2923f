#include "discretization/grids/blocks/leaves/wide_stencil.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <optional>

#include "core/error.hpp"
#include "meshes/forest/block_nodes.hpp"

namespace eddyline::blocks {

/// The blocks of ghosts that a rank's leaves reach into, and the cells that fill them.
class GhostBlocks {
 public:
  /// Positions count from the first cell of the first block.
  struct Ghost {
    Offset position;
    int count;  ///< Of its ids, which follow those of the ghost before it. An id is `no_index` in a solid.
    std::optional<Coordinates> outer_cell;
  };

  GhostBlocks(const LeafTopology& topology, const WideStencil::Repeats& repeats)
      : topology_(topology), forest_(topology.forest()), shape_(topology.shape()), repeats_(repeats) {
    for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf) {
      for_each_site(cube_of(3, shape_.dimension), [&](const Coordinates& site) {
        around.push_back(block_towards(leaf, site - Coordinates{1, 1, shape_.dimension - 2}));
      });
    }
  }

  Index count() const { return static_cast<Index>(is_needed_.size()) / shape_.cells(); }

  std::vector<Index> around;  ///< For each leaf, each block: a leaf's number, or the complement of a ghost block's.
  std::vector<Ghost> ghosts;
  std::vector<GlobalIndex> ids;

 private:
  Index block_towards(Index leaf, const Coordinates& direction) {
    const ForestPart& part = topology_.part();
    if (dot(direction, direction) == 0) return leaf;
    const Neighbour neighbour = forest_.neighbour(part.leaves[leaf], direction);
    if (neighbour.kind == Kind::same && part.owns(neighbour.leaf)) {
      return static_cast<Index>(part.place_of_leaf[neighbour.leaf] - part.first_place);
    }
    const Leaf block{topology_.leaf(leaf).level, topology_.leaf(leaf).position + direction};
    const auto [found, is_new] =
        numbers_.try_emplace({block.level, block.position[0], block.position[1], block.position[2]}, count());
    const Index number = found->second;
    if (is_new) is_needed_.resize(is_needed_.size() + shape_.cells());

    Coordinates first{};
    Coordinates counts = cube_of(leaf_width, shape_.dimension);
    for (int axis = 0; axis < shape_.dimension; ++axis) {
      if (direction[axis] != 0) counts[axis] = wide_reach;
      if (direction[axis] < 0) first[axis] = leaf_width - wide_reach;
    }
    for_each_site(counts, [&](const Coordinates& site) {
      const Offset position = Offset{number} * shape_.cells() + shape_.cell_at(first + site);
      if (std::exchange(is_needed_[position], 1) == 0)
        add_ghost(position, block.level, leaf_width * block.position + first + site);
    });
    return ~number;
  }

  void add_ghost(Offset position, int level, Coordinates cell) {
    const Box& box = forest_.box();
    const Coordinates given = cell;
    std::optional<Coordinates> outer_cell;
    for (int axis = 0; axis < shape_.dimension; ++axis) {
      const Index count = box.cells[axis] << level;
      if (0 <= cell[axis] && cell[axis] < count) continue;
      if (box.periodic[axis]) {
        cell[axis] = (cell[axis] + count) % count;
      } else if (repeats_ && repeats_(2 * axis + (cell[axis] < 0 ? 0 : 1), given)) {
        cell[axis] = std::clamp(cell[axis], 0, count - 1);
      } else {
        cell[axis] = (cell[axis] < 0 ? 0 : 2 * count) - 1 - cell[axis];
      }
      if (repeats_ && !box.periodic[axis]) outer_cell = given;
    }
    const auto source_of = [&](int child) {
      Vec3 centre{};
      for (int axis = 0; axis < shape_.dimension; ++axis) {
        centre[axis] =
            box.lower[axis] + (cell[axis] + 0.25 + 0.5 * (child >> axis & 1)) * forest_.cell_size(level)[axis];
      }
      return forest_.find_cell(centre);
    };
    const Index source = source_of(0);
    const bool is_finer = source != no_index && forest_.leaves()[source / shape_.cells()].level > level;
    ghosts.push_back({position, is_finer ? 8 : 1, outer_cell});
    for (int child = 0; child < ghosts.back().count; ++child) {
      const Index found = child == 0 ? source : source_of(child);
      ids.push_back(found == no_index ? no_index
                                      : topology_.part().place_of_leaf[found / shape_.cells()] * shape_.cells() +
                                            found % shape_.cells());
    }
  }

  const LeafTopology& topology_;
  const Forest& forest_;
  LeafShape shape_;
  const WideStencil::Repeats& repeats_;
  std::map<std::array<Index, 4>, Index> numbers_;
  std::vector<char> is_needed_;
};

static ColumnMap map_of_sources(const Distribution& rows, std::vector<GlobalIndex> ids) {
  std::erase(ids, no_index);
  return {rows, ids};
}

struct WideStencil::Plan {
  Plan(const LeafTopology& given, const Repeats& repeats)
      : topology(given), blocks(given, repeats), map(map_of_sources(given.rows(), blocks.ids)) {}

  const LeafTopology& topology;
  GhostBlocks blocks;
  ColumnMap map;
};

WideStencil::WideStencil(Device& device, const LeafTopology& topology, int max_components, const Repeats& repeats)
    : WideStencil(device, Plan(topology, repeats), max_components) {}

WideStencil::WideStencil(Device& device, const Plan& plan, int max_components)
    : device_(device), halo_(device, plan.map, max_components, wide_reach), void_cell_(plan.map.size()) {
  const int cells = plan.topology.shape().cells();
  const Offset first_ghost = round_up<Offset>(void_cell_ + 1, cells);
  const Offset size = first_ghost + Offset{plan.blocks.count()} * cells;
  if (plan.map.communicator().any(size > std::numeric_limits<Index>::max())) {
    throw InputError({}, "a rank's cells and their ghosts are too many for 32-bit indices", "use more ranks");
  }
  size_ = static_cast<Index>(size);

  std::array<std::vector<GhostCopy>, 2> copies;
  std::array<std::vector<GhostMean>, 2> means;
  std::array<std::vector<OuterGhost>, 2> outer;
  std::vector<char> is_foreign(plan.blocks.count());
  for (auto id = plan.blocks.ids.begin(); const auto& [position, count, outer_cell] : plan.blocks.ghosts) {
    GhostMean mean{.ghost = static_cast<Index>(first_ghost + position)};
    int list = 0;
    for (int k = 0; k < count; ++k, ++id) {
      mean.sources[k] = *id == no_index ? void_cell_ : plan.map.local(*id);
      if (plan.map.ghosts().contains(mean.sources[k])) is_foreign[position / cells] = list = 1;
    }
    count == 1 ? copies[list].push_back({mean.sources[0], mean.ghost}) : means[list].push_back(mean);
    if (outer_cell) outer[list].push_back({mean.ghost, *outer_cell});
  }
  own_ = {{device, copies[0]}, {device, means[0]}, std::move(outer[0])};
  foreign_ = {{device, copies[1]}, {device, means[1]}, std::move(outer[1])};

  const int around = blocks_around(plan.topology.shape().dimension);
  const auto blocks_of = [&](Index leaf) {
    return std::span(plan.blocks.around).subspan(Offset{leaf} * around, around);
  };
  std::vector<Index> leaves(plan.topology.leaf_count());
  std::iota(leaves.begin(), leaves.end(), 0);
  const auto interface = std::stable_partition(leaves.begin(), leaves.end(), [&](Index leaf) {
    return std::ranges::none_of(blocks_of(leaf), [&](Index block) { return block < 0 && is_foreign[~block] != 0; });
  });
  inner_leaves_ = static_cast<Index>(interface - leaves.begin());
  std::vector<Index> positions;
  for (const Index leaf : leaves) {
    for (const Index block : blocks_of(leaf))
      positions.push_back(block >= 0 ? block * cells : static_cast<Index>(first_ghost) + ~block * cells);
  }
  leaves_ = {device, leaves};
  blocks_ = {device, positions};
}

Field<Real> WideStencil::make_field(int components) const {
  Field<Real> field(device_, size_, components);
  constexpr Real mark = 2 * no_fluid;
  device_.copy(&mark, sizeof mark, field.view().data + void_cell_, Stream::main);
  device_.wait(Stream::main);
  return field;
}

void WideStencil::fill(const Ghosts& ghosts, FieldView<Real> field, Stream stream) {
  launch(device_, {0, static_cast<Index>(ghosts.copies.size())}, CopyGhosts<Real>{ghosts.copies.view(), field}, stream);
  launch(device_, {0, static_cast<Index>(ghosts.means.size())}, AverageGhosts{ghosts.means.view(), field}, stream);
}

}  // namespace eddyline::blocks
