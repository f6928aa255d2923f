/// What of a grid a rank holds, and what it must exchange.
#pragma once

#include <optional>

#include "drivers/estimate/step_counts.hpp"

namespace eddyline {

/// Of the rank that has most.
struct RankShare {
  double rows = 0;
  double ghosts = 0;  ///< One layer of them.
  double neighbours = 0;
  double inner_share = 1;  ///< Of the rows, which can be done while the ghosts travel.
};

/// Of an even split of a box of `rows` rows into bricks.
RankShare rank_share(const StepCounts& counts, double rows, int ranks);

/// Of the counted block grid, cut along its curve as a run cuts it. A row is a leaf. Empty if it is no block grid, or
/// has too few leaves to stand for a finer one.
std::optional<RankShare> curve_share(const StepCounts& counts, int ranks);

/// The same part of a grid whose rows are split evenly, into `rows` in all.
RankShare refined_share(RankShare share, double rows, int ranks, int dimension);

}  // namespace eddyline
