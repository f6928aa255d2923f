/// Adaptive mesh refinement (AMR): the forests that a run goes through. Every call is collective.
#pragma once

#include <memory>

#include "drivers/case/case.hpp"
#include "drivers/grids/forest_grid.hpp"

namespace eddyline {

class AdaptiveRefinement {
 public:
  /// No grid will be coarser than `least`. One beyond the budget is an `InputError`.
  AdaptiveRefinement(const AdaptSettings& settings, const BlockGrid& least, const CellBudget& budget,
                     const Communicator& communicator);

  /// Refined around the initial interface.
  BlockGrid first_grid(BlockGrid least, const UnsteadyFunction& liquid) const;
  /// Null if the grid still suits the flow.
  std::unique_ptr<ForestGrid> next_grid(Device& device, const ForestGrid& grid, Flow& flow) const;

  /// Adds the leaves to what a checkpoint shares among all ranks.
  void save(const ForestGrid& grid, Snapshot& snapshot) const;
  /// Null if those numbers hold no leaves.
  std::unique_ptr<ForestGrid> saved_grid(const ForestGrid& grid, const Snapshot::Table& numbers) const;

 private:
  std::vector<Leaf> leaves_for(const Box& box, std::vector<Leaf> wanted) const;

  AdaptSettings settings_;
  CellBudget budget_;
  Communicator communicator_;
  std::vector<Leaf> least_leaves_;  ///< Some of them on each rank.
};

}  // namespace eddyline
