#include "drivers/estimate/prediction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/amg/agglomeration.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {
namespace {

using Kind = LevelWork::Kind;

LevelWork grown(LevelWork level, double growth) {
  level.rows *= growth;
  for (KernelWork& kernel : level.kernels) {
    kernel.bytes *= growth;
    kernel.halo_entries *= growth;
  }
  return level;
}

/// The coarsest level keeps its size. Copies of the one above it fill the gap, each as much smaller as the two differ.
std::vector<LevelWork> grown(const std::vector<LevelWork>& levels, double growth) {
  std::vector<LevelWork> result;
  result.reserve(levels.size());
  for (const LevelWork& level : levels) result.push_back(grown(level, growth));
  const auto is_of_multigrid = [](const LevelWork& level) { return level.kind >= Kind::geometric; };
  if (growth <= 1 || std::ranges::count_if(levels, is_of_multigrid) < 2) return result;
  result.pop_back();
  const LevelWork& above = levels[levels.size() - 2];
  const double ratio = std::max(above.rows / levels.back().rows, 2.0);
  for (int added = 1; growth > std::pow(ratio, added - 0.5); ++added) {
    result.push_back(grown(above, growth / std::pow(ratio, added)));
    result.back().name += fmt::format("+{}", added);
    result.back().kind = Kind::algebraic;
  }
  result.push_back(levels.back());
  return result;
}

/// Each prime factor of `ranks`, the largest first, cuts the axis along which the parts are longest.
Vec3 parts_along_axes(const StepCounts& counts, int ranks) {
  std::vector<int> primes;
  for (int factor = 2; ranks > 1; ++factor) {
    for (; ranks % factor == 0; ranks /= factor) primes.insert(primes.begin(), factor);
  }
  Vec3 parts{1, 1, 1};
  for (const int prime : primes) {
    int longest = 0;
    for (int axis = 1; axis < counts.dimension; ++axis) {
      if (counts.proportions[axis] / parts[axis] > counts.proportions[longest] / parts[longest]) longest = axis;
    }
    parts[longest] *= prime;
  }
  return parts;
}

double cells_per_leaf(const StepCounts& counts) {
  return counts.is_blocks ? std::pow(leaf_width, counts.dimension) : 1;
}

class Model {
 public:
  Model(const StepCounts& counts, const Machine& machine, int ranks)
      : counts_(counts), machine_(machine), ranks_(ranks), is_gpu_(machine.device == DeviceKind::gpu) {
    const auto found = machine.steps.find(mesh_kind(counts.is_blocks));
    if (found != machine.steps.end()) speeds_ = found->second;
    const double leaves = counts.cells / cells_per_leaf(counts);
    imbalance_ = std::ceil(leaves / ranks) * ranks / leaves;
  }

  StepTime time_of(const LevelWork& level, bool may_be_gathered) const {
    const int merged = may_be_gathered ? ranks_merged(level.rows, ranks_, machine_.device) : 1;
    const int active = (ranks_ + merged - 1) / merged;
    const double share = std::min(1.0, imbalance_ / active);
    const double slowdown =
        speeds_.slowdown.at(std::min(ranks_, machine_.ranks_per_node) / static_cast<double>(merged));
    // Whole leaves are inner or not, on every geometric level.
    const bool has_leaves = counts_.is_blocks && level.kind != Kind::algebraic;
    const double inner_share =
        rank_share(counts_, has_leaves ? counts_.cells / cells_per_leaf(counts_) : level.rows, active).inner_share;

    StepTime time;
    for (const KernelWork& kernel : level.kernels) {
      const double work = slowdown * work_seconds(kernel, share * kernel.bytes);
      const double replayed = active == 1 ? kernel.replayed : 0;
      time.compute += kernel.calls * work + replayed * machine_.replay_seconds +
                      (kernel.calls - replayed) * machine_.launch_seconds;
      time.sums += kernel.awaited * machine_.wait_seconds;
      if (active == 1 || kernel.exchanges == 0) continue;
      const Exchange exchange = exchange_of(rank_share(counts_, kernel.halo_entries, active), kernel.halo_entry_bytes);
      const double hidden = std::min(exchange.beside_work, inner_share * work);
      time.hidden += kernel.exchanges * hidden;
      time.halo += kernel.exchanges * (exchange.beside_work - hidden + exchange.in_turn);
    }
    return time;
  }

  /// Where a level has fewer ranks than the one above it, its vector travels to them and back.
  double gathering_seconds(const LevelWork& finer, bool is_finer_gathered, const LevelWork& level) const {
    const int before = is_finer_gathered ? ranks_merged(finer.rows, ranks_, machine_.device) : 1;
    const int merged = ranks_merged(level.rows, ranks_, machine_.device);
    if (merged == before) return 0;
    const auto restriction = std::ranges::min_element(finer.kernels, {}, &KernelWork::calls);  // Once a cycle.
    const double holders = std::min(merged, ranks_);
    const Exchange exchange =
        exchange_of({.ghosts = level.rows * holders / ranks_, .neighbours = holders / before - 1}, sizeof(float));
    return 2 * restriction->calls * (exchange.beside_work + exchange.in_turn);
  }

  /// Recursive doubling, first within the nodes.
  double all_reduce_seconds() const {
    const double nodes = std::ceil(static_cast<double>(ranks_) / machine_.ranks_per_node);
    return std::ceil(std::log2(std::min(ranks_, machine_.ranks_per_node))) * machine_.node.latency +
           std::ceil(std::log2(nodes)) * machine_.network.latency;
  }

  double largest_share() const { return std::min(1.0, imbalance_ / ranks_); }

 private:
  struct Exchange {
    double beside_work;  ///< What inner rows can hide.
    double in_turn;      ///< What they cannot.
  };

  double work_seconds(const KernelWork& kernel, double bytes) const {
    const auto efficiency = speeds_.efficiency.find(kernel.name);
    const double moving = bytes / machine_.throughput.at(kernel.family).at(bytes);
    if (efficiency != speeds_.efficiency.end()) return moving / efficiency->second;
    return std::max(moving, kernel.flops_per_byte * bytes / machine_.flop_rate);
  }

  /// A GPU works on while its halo is packed, sent and unpacked. A core does all but the network's part itself.
  Exchange exchange_of(const RankShare& part, double entry_bytes) const {
    const bool leaves_node = ranks_ > machine_.ranks_per_node;
    const Route& route = leaves_node ? machine_.network : machine_.node;
    const double bytes = part.ghosts * entry_bytes;
    const double messages = part.neighbours * route.latency + bytes / route.bandwidth;
    const double copies = 2 * machine_.host_copy.seconds_for(bytes);
    if (is_gpu_) return {messages + copies, machine_.launch_seconds};
    return {leaves_node ? messages : 0, machine_.launch_seconds + copies + (leaves_node ? 0 : messages)};
  }

  const StepCounts& counts_;
  const Machine& machine_;
  int ranks_;
  bool is_gpu_;
  StepSpeeds speeds_;
  double imbalance_ = 1;
};

}  // namespace

StepCounts with_cells(StepCounts counts, double cells) {
  const double growth = cells / std::exchange(counts.cells, cells);
  const double refinement = std::pow(growth, 1.0 / counts.dimension);
  counts.levels = grown(counts.levels, growth);
  counts.device_bytes *= growth;
  counts.host_bytes *= growth;

  const double viscous = counts.viscous_share * square(refinement);
  const double shortening = (1 - counts.viscous_share) * refinement + viscous;
  counts.viscous_share = viscous / shortening;
  counts.capillary_rate *= std::pow(refinement, 1.5);
  counts.stable_step = 1 / std::max(shortening / counts.stable_step, counts.capillary_rate);

  if (counts.has_multigrid) return counts;
  counts.pressure_iterations *= refinement;
  for (LevelWork& level : counts.levels) {
    if (level.kind != Kind::krylov) continue;
    for (KernelWork& kernel : level.kernels) {
      counts.all_reduces += (refinement - 1) * kernel.awaited;
      for (double* count : {&kernel.calls, &kernel.awaited, &kernel.exchanges}) *count *= refinement;
    }
  }
  return counts;
}

double steps_to_end(const StepCounts& counts) {
  const double steps = std::max(1.0, std::ceil(counts.time.end / counts.time.step.value_or(counts.stable_step) - 1e-6));
  return counts.time.max_steps ? std::min(steps, static_cast<double>(*counts.time.max_steps)) : steps;
}

RankShare rank_share(const StepCounts& counts, double rows, int ranks) {
  const Vec3 parts = parts_along_axes(counts, ranks);
  const Vec3 shape = counts.proportions;
  const double scale = std::pow(rows / (shape[0] * shape[1] * shape[2]), 1.0 / counts.dimension);
  RankShare part{.rows = rows / ranks};
  for (int axis = 0; axis < counts.dimension; ++axis) {
    const double length = std::max(1.0, scale * shape[axis] / parts[axis]);
    const double neighbours = std::min(parts[axis] - 1, 2.0);
    const double cut_sides = counts.periodic[axis] && neighbours > 0 ? 2 : neighbours;
    part.neighbours += neighbours;
    part.ghosts += cut_sides * part.rows / length;
    part.inner_share *= std::max(0.0, 1 - cut_sides / length);
  }
  return part;
}

Prediction predict(const StepCounts& counts, const Machine& machine, int ranks) {
  const Model model(counts, machine, ranks);
  Prediction prediction{.ranks = ranks, .cells = counts.cells};
  const auto may_be_gathered = [&](std::size_t i) { return i > 0 && counts.levels[i - 1].kind == Kind::algebraic; };
  for (std::size_t i = 0; i < counts.levels.size(); ++i) {
    StepTime time = model.time_of(counts.levels[i], may_be_gathered(i));
    if (may_be_gathered(i))
      time.halo += model.gathering_seconds(counts.levels[i - 1], may_be_gathered(i - 1), counts.levels[i]);
    for (double StepTime::*part : {&StepTime::compute, &StepTime::halo, &StepTime::hidden, &StepTime::sums})
      prediction.step.*part += time.*part;
    prediction.levels.push_back(time);
  }
  prediction.step.sums += counts.all_reduces * model.all_reduce_seconds();

  const bool is_gpu = machine.device == DeviceKind::gpu;
  const double share = model.largest_share() + rank_share(counts, counts.cells, ranks).ghosts / counts.cells;
  prediction.bytes_per_rank = share * (is_gpu ? counts.device_bytes : std::max(counts.device_bytes, counts.host_bytes));
  prediction.fits =
      prediction.bytes_per_rank * (is_gpu ? 1 : std::min(ranks, machine.ranks_per_node)) <= machine.memory;
  return prediction;
}

}  // namespace eddyline
