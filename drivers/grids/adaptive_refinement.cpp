#include "drivers/grids/adaptive_refinement.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "core/math/pack.hpp"
#include "discretization/grids/blocks/amr/refinement_tags.hpp"
#include "meshes/forest/refinement.hpp"

namespace eddyline {
namespace {

/// The level and the position of each in turn.
constexpr const char* leaves_name = "leaves";

/// A grid that has all that the flow needs is rebuilt only to save this share of its leaves. That is tried at every
/// so many looks.
constexpr double least_saving = 0.2;
constexpr long looks_between_savings = 16;

}  // namespace

AdaptiveRefinement::AdaptiveRefinement(const AdaptSettings& settings, const BlockGrid& least, const CellBudget& budget,
                                       const Communicator& communicator)
    : settings_(settings), budget_(budget), communicator_(communicator), least_leaves_(least.own_leaves()) {
  std::erase_if(least_leaves_, [](const Leaf& leaf) { return leaf.level == 0; });
}

std::vector<Leaf> AdaptiveRefinement::leaves_for(const Box& box, std::vector<Leaf> wanted) const {
  wanted.insert(wanted.end(), least_leaves_.begin(), least_leaves_.end());
  std::vector<Leaf> leaves = leaves_around(box, wanted, communicator_);
  const double cells = communicator_.sum(static_cast<double>(leaves.size())) * std::pow(leaf_width, box.dimension);
  require_at_most(budget_, cells, communicator_, settings_.place);
  return leaves;
}

BlockGrid AdaptiveRefinement::first_grid(BlockGrid least, const UnsteadyFunction& liquid) const {
  BlockGrid grid = std::move(least);
  for (int round = 0; settings_.follows_interface && round <= settings_.level; ++round) {
    blocks::RefinementTags tags;
    blocks::tag_surface(
        grid, [&](const Vec3& x) { return liquid.at(x, 0); }, settings_.level, tags);
    grid = with_leaves(grid, leaves_for(grid.forest.box(), std::move(tags.wanted)), communicator_);
  }
  return grid;
}

std::unique_ptr<ForestGrid> AdaptiveRefinement::next_grid(Device& device, const ForestGrid& grid, Flow& flow) const {
  const long step = flow.clock().step;
  if (step % settings_.every != 0) return nullptr;
  const BlockGrid& present = grid.blocks();
  blocks::RefinementTags tags;
  if (settings_.follows_interface) blocks::tag_interface(present, flow.interface_marks(), settings_.level, tags);
  if (settings_.vorticity) {
    const std::vector<CellArray> arrays = flow.remapped_arrays();
    Vec<View<const Real>, 3> velocity{};
    for (int axis = 0; axis < grid.dimension(); ++axis)
      velocity[axis] = std::ranges::find(arrays, std::string("velocity_") + "xyz"[axis], &CellArray::name)->values;
    blocks::tag_vorticity(device, present, velocity, *settings_.vorticity, settings_.level, tags);
  }

  if (step == 0) std::ranges::copy(present.own_leaves(), std::back_inserter(tags.wanted));

  const bool suffices = !communicator_.any(tags.lacks_needed);
  if (suffices && (step == 0 || step / settings_.every % looks_between_savings != 0)) return nullptr;
  BlockGrid next = with_leaves(present, leaves_for(present.forest.box(), std::move(tags.wanted)), communicator_);
  if (suffices && next.part.total_leaves > (1 - least_saving) * present.part.total_leaves) return nullptr;
  return std::make_unique<ForestGrid>(std::move(next), communicator_);
}

void AdaptiveRefinement::save(const ForestGrid& grid, Snapshot& snapshot) const {
  std::vector<Real> own;
  for (const Leaf& leaf : grid.blocks().own_leaves()) {
    own.push_back(leaf.level);
    own.insert(own.end(), leaf.position.component, leaf.position.component + 3);
  }
  snapshot.numbers[leaves_name] = communicator_.all_gather_lists(own).values;
}

/// Leaves that do not fit the box are passed over. The checkpoint is then refused as that of another mesh.
std::unique_ptr<ForestGrid> AdaptiveRefinement::saved_grid(const ForestGrid& grid,
                                                           const Snapshot::Table& numbers) const {
  const auto found = numbers.find(leaves_name);
  if (found == numbers.end()) return nullptr;
  const std::vector<Real>& saved = found->second;
  const Box& box = grid.blocks().forest.box();
  std::vector<Leaf> leaves;
  for (std::size_t at = 4UL * communicator_.rank(); at + 3 < saved.size(); at += 4UL * communicator_.size()) {
    Leaf leaf{static_cast<int>(saved[at]), as<Index>(Vec3{saved[at + 1], saved[at + 2], saved[at + 3]})};
    if (leaf.level > deepest_level(box)) continue;
    const Coordinates counts = block_counts(box, leaf.level);
    if (std::ranges::equal(leaf.position.component, counts.component, std::less<>())) leaves.push_back(leaf);
  }
  return std::make_unique<ForestGrid>(
      with_leaves(grid.blocks(), leaves_around(box, leaves, communicator_), communicator_), communicator_);
}

}  // namespace eddyline
