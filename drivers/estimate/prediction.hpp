/// The scaling model: the counts of a step on one rank, spread over many and priced with a machine's figures.
#pragma once

#include "drivers/estimate/machine.hpp"
#include "drivers/estimate/step_counts.hpp"

namespace eddyline {

/// The counts of the same case on a mesh of that many cells, refined evenly. With a multigrid the iterations stay, and
/// it gains levels; without one they grow as the cells along an axis.
StepCounts with_cells(StepCounts counts, double cells);

/// From t = 0 to the end, at the present stable step.
double steps_to_end(const StepCounts& counts);

/// The largest rank's part of an even split of a box of `rows` rows.
struct RankShare {
  double rows = 0;
  double ghosts = 0;  ///< One layer of them.
  double neighbours = 0;
  double inner_share = 1;  ///< Of the rows, which can be done while the ghosts travel.
};
RankShare rank_share(const StepCounts& counts, double rows, int ranks);

/// The seconds of a step on the slowest rank.
struct StepTime {
  double compute = 0;
  double halo = 0;    ///< Exchanges, as far as no work hides them.
  double hidden = 0;  ///< The rest of them.
  double sums = 0;    ///< Waiting for totals, and their all-reduces.

  double total() const { return compute + halo + sums; }
  double without_overlap() const { return total() + hidden; }
};

struct Prediction {
  int ranks = 1;
  double cells = 0;
  StepTime step;
  std::vector<StepTime> levels;  ///< For each of the counts'. The all-reduces are in `step` alone.
  double bytes_per_rank = 0;
  bool fits = true;
};

Prediction predict(const StepCounts& counts, const Machine& machine, int ranks);

}  // namespace eddyline
