/// The scaling model: the counts of a step on one rank, spread over many and priced with a machine's figures.
#pragma once

#include "drivers/estimate/machine.hpp"
#include "drivers/estimate/rank_share.hpp"
#include "drivers/estimate/step_counts.hpp"

namespace eddyline {

/// If the steps were timed on the machine's processor, their kernels get the efficiencies that they showed there. Call
/// it before `with_cells`.
StepCounts with_own_speeds(StepCounts counts, const Machine& machine);
bool has_own_speeds(const StepCounts& counts, const Machine& machine);

/// The counts of the same case on a mesh of that many cells, refined evenly. With a multigrid the iterations stay, and
/// it gains levels; without one they grow as the cells along an axis.
StepCounts with_cells(StepCounts counts, double cells);

/// From t = 0 to `time.end`; and the same, but no more than `time.max_steps`.
double unlimited_steps(const StepCounts& counts);
double steps_to_end(const StepCounts& counts);

/// The seconds of a step on the slowest rank.
struct StepTime {
  double compute = 0;
  double halo = 0;    ///< Exchanges of halos and of whole vectors, as far as no work hides them.
  double hidden = 0;  ///< The rest of them.
  double sums = 0;    ///< Waiting for totals, and their all-reduces.

  double total() const { return compute + halo + sums; }
  double without_overlap() const { return total() + hidden; }
};

/// The seconds of a whole job.
struct JobTime {
  double set_up = 0;  ///< From its launch on.
  double steps = 0;
  double results = 0;  ///< As far as they are not written beside the steps.

  double total() const { return set_up + steps + results; }
};

struct Prediction {
  int ranks = 1;
  int threads = 1;
  double cells = 0;
  StepTime step;
  JobTime job;
  std::vector<StepTime> levels;  ///< For each of the counts'. The all-reduces are in `step` alone.
  double bytes_per_rank = 0;
  bool fits = true;
};

Prediction predict(const StepCounts& counts, const Machine& machine, JobShape shape);

}  // namespace eddyline
