#include "discretization/grids/blocks/leaves/wide_stencil.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <optional>

#include "core/error.hpp"
#include "core/memory/staged_upload.hpp"
#include "discretization/grids/blocks/leaves/ghost_blocks.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {

struct WideStencil::Plan {
  Plan(const LeafTopology& given, const Repeats& repeats)
      : topology(given), blocks(given, repeats), map(given.rows(), blocks.foreign_ids()) {}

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

  struct Lists {
    std::array<std::vector<GhostCopy>, 2> copies;
    std::array<std::vector<GhostMean>, 2> means;
    std::array<std::vector<OuterGhost>, 2> outer;
  };
  std::vector<char> is_foreign(plan.blocks.count());
  const auto link = [&](Index block, Lists& lists) {
    thread_local std::vector<GhostBlocks::Ghost> ghosts;
    plan.blocks.list_ghosts(block, ghosts);
    for (const GhostBlocks::Ghost& ghost : ghosts) {
      GhostMean mean{.sources = {void_cell_}, .ghost = static_cast<Index>(first_ghost) + block * cells + ghost.cell};
      for (int k = 0; k < ghost.count; ++k) mean.sources[k] = plan.map.local(ghost.ids[k]);
      const int list = plan.map.ghosts().contains(mean.sources[0]) ? 1 : 0;
      if (list == 1) is_foreign[block] = 1;
      ghost.count <= 1 ? lists.copies[list].push_back({mean.sources[0], mean.ghost})
                       : lists.means[list].push_back(mean);
      if (ghost.outer_cell) lists.outer[list].push_back({mean.ghost, *ghost.outer_cell});
    }
  };
  const std::vector<Lists> parts = in_parts<Lists>(plan.blocks.count(), link, leaf_grain);
  for (const int list : {0, 1}) {
    Ghosts& ghosts = list == 0 ? own_ : foreign_;
    ghosts.copies = upload_joined(
        device, parts, [&](const Lists& lists) -> const auto& { return lists.copies[list]; });
    ghosts.means = upload_joined(
        device, parts, [&](const Lists& lists) -> const auto& { return lists.means[list]; });
    for (const Lists& lists : parts)
      ghosts.outer.insert(ghosts.outer.end(), lists.outer[list].begin(), lists.outer[list].end());
  }

  std::vector<Index> leaves(plan.topology.leaf_count());
  std::iota(leaves.begin(), leaves.end(), 0);
  const auto interface = std::stable_partition(leaves.begin(), leaves.end(), [&](Index leaf) {
    return std::ranges::none_of(plan.blocks.around(leaf),
                                [&](Index block) { return block < 0 && is_foreign[~block] != 0; });
  });
  inner_leaves_ = static_cast<Index>(interface - leaves.begin());
  std::vector<Index> positions;
  for (const Index leaf : leaves) {
    for (const Index block : plan.blocks.around(leaf))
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
