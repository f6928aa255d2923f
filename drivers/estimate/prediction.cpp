#include "drivers/estimate/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/amg/agglomeration.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {
namespace {

using Kind = LevelWork::Kind;

double cells_per_leaf(const StepCounts& counts) {
  return counts.is_blocks ? std::pow(leaf_width, counts.dimension) : 1;
}

/// The threads that a launch of that many bytes and flops keeps busy, as `cpu::grain_of` deals it out.
double busy_threads(double cost, int threads) {
  constexpr double worthwhile_cost = 128e3;
  return std::clamp(std::ceil(cost / worthwhile_cost), 1.0, static_cast<double>(threads));
}

double busy_threads(const KernelWork& kernel, double bytes, int threads) {
  return busy_threads(bytes * (1 + kernel.flops_per_byte), threads);
}

double waking_seconds(const StepCounts& counts, double threads) {
  if (threads <= 1 || counts.waking_seconds.empty()) return 0;
  Curve curve{{{1, 0}}};
  curve.points.insert(curve.points.end(), counts.waking_seconds.begin(), counts.waking_seconds.end());
  return curve.at(threads);
}

class Model {
 public:
  Model(const StepCounts& counts, const Machine& machine, JobShape shape)
      : counts_(counts),
        machine_(machine),
        ranks_(shape.ranks),
        is_gpu_(machine.device == DeviceKind::gpu),
        threads_(is_gpu_ ? 1 : shape.threads),
        cores_(JobShape{ranks_, threads_}.cores_on(machine)),
        route_(ranks_ > machine.ranks_per_node ? machine.network : machine.node),
        leaves_(counts.cells / cells_per_leaf(counts)),
        imbalance_(std::ceil(leaves_ / ranks_) * ranks_ / leaves_),
        along_curve_(ranks_ > 1 ? curve_share(counts, ranks_) : std::nullopt) {
    const auto found = machine.steps.find(mesh_kind(counts.is_blocks));
    if (found != machine.steps.end()) speeds_ = found->second;
  }

  StepTime time_of(const LevelWork& level, bool may_be_gathered) const {
    const int merged = may_be_gathered ? ranks_merged(level.rows, ranks_, machine_.device) : 1;
    const int active = (ranks_ + merged - 1) / merged;
    const double share = std::min(1.0, imbalance_ / active);
    // Whole leaves are inner or not, on every geometric level.
    const bool has_leaves = counts_.is_blocks && level.kind != Kind::algebraic;
    const double inner_share = share_of(has_leaves ? leaves_ : level.rows, active).inner_share;

    StepTime time;
    for (const KernelWork& kernel : level.kernels) {
      const double work = work_seconds(kernel, share * kernel.bytes, static_cast<double>(cores_) / merged);
      const double replayed = active == 1 || machine_.has_nccl ? kernel.replayed : 0;
      time.compute += (kernel.calls * work + replayed * machine_.replay_seconds +
                       (kernel.calls - replayed) * machine_.launch_seconds) /
                      counts_.overstatement;
      time.sums += kernel.awaited * machine_.wait_seconds / counts_.overstatement;
      if (active == 1 || kernel.exchanges == 0) continue;
      const Exchange exchange = exchange_of(share_of(kernel.halo_entries, active), kernel.halo_entry_bytes);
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

  /// Recursive doubling, first within the nodes. Without NCCL, a GPU's sums go by way of the host.
  double all_reduce_seconds() const {
    if (ranks_ == 1) return 0;
    const double rounds = std::ceil(std::log2(std::min(ranks_, machine_.ranks_per_node))) * machine_.node.latency +
                          std::ceil(std::log2(nodes())) * machine_.network.latency;
    const double detour = is_gpu_ && !machine_.has_nccl ? 2 * machine_.host_copy.latency : 0;
    return counts_.all_reduces * rounds + counts_.device_sums * (rounds + detour);
  }

  /// A rank packs and unpacks its whole part, and keeps one piece of it. No work goes on meanwhile.
  double all_to_all_seconds() const {
    if (ranks_ == 1 || counts_.all_to_alls == 0) return 0;
    const double bytes = largest_share() * counts_.all_to_all_bytes;
    const double sent = bytes * (ranks_ - 1) / ranks_;
    const double copies = is_gpu_ && !machine_.has_nccl ? 2 * machine_.host_copy.seconds_for(sent)
                                                        : 2 * work_seconds({.family = Family::axpy}, 2 * bytes, cores_);
    return counts_.all_to_alls * (copies + message_seconds(ranks_ - 1, sent));
  }

  /// Beside a GPU the host's work is that of its launches, unless it adapts the grid.
  double other_seconds() const {
    return counts_.other_seconds * (is_gpu_ && !counts_.is_adaptive ? 1 : largest_share() * counts_.job.growth);
  }

  double largest_share() const { return std::min(1.0, imbalance_ / ranks_); }

  RankShare share_of(double rows, int active) const {
    if (!along_curve_ || active != ranks_) return rank_share(counts_, rows, active);
    return refined_share(*along_curve_, rows, ranks_, counts_.dimension);
  }

 private:
  struct Exchange {
    double beside_work;  ///< What inner rows can hide.
    double in_turn;      ///< What they cannot.
  };

  double nodes() const { return std::ceil(static_cast<double>(ranks_) / machine_.ranks_per_node); }

  /// Of one launch, while that many cores of the node are at work.
  double work_seconds(const KernelWork& kernel, double bytes, double cores) const {
    if (bytes == 0) return 0;
    const double threads = busy_threads(kernel, bytes, threads_);
    return core_seconds(kernel, bytes, cores) / threads + waking_seconds(counts_, threads);
  }

  double core_seconds(const KernelWork& kernel, double bytes, double cores) const {
    const double moving = bytes / machine_.throughput.at(kernel.family).at(bytes);
    const double slowdown = speeds_.slowdown.at(cores);
    if (!kernel.efficiency.points.empty()) {
      const double timed_cores =
          std::clamp(cores, kernel.efficiency.points.front().first, kernel.efficiency.points.back().first);
      const double seconds = moving / kernel.efficiency.at(cores) * slowdown / speeds_.slowdown.at(timed_cores);
      // A cache may have held the mesh that was timed.
      return counts_.job.growth > nodes() && !is_gpu_ ? std::max(seconds, moving * slowdown) : seconds;
    }
    const auto efficiency = speeds_.efficiency.find(kernel.name);
    if (efficiency != speeds_.efficiency.end()) return slowdown * moving / efficiency->second;
    return slowdown * std::max(moving, kernel.flops_per_byte * bytes / machine_.flop_rate);
  }

  /// NCCL sends all its messages at once.
  double message_seconds(double count, double bytes) const {
    return (machine_.has_nccl ? 1 : count) * route_.latency + bytes / route_.bandwidth;
  }

  /// A GPU works on while its halo is packed, sent and unpacked. A core does all but the network's part itself.
  Exchange exchange_of(const RankShare& part, double entry_bytes) const {
    const double bytes = part.ghosts * entry_bytes;
    const double messages = message_seconds(part.neighbours, bytes);
    if (machine_.has_nccl) {
      const double packing = machine_.launch_seconds + work_seconds({.family = Family::halo}, 2 * bytes, cores_);
      return {messages + 2 * packing, machine_.launch_seconds};
    }
    const double copies = 2 * machine_.host_copy.seconds_for(bytes);
    if (is_gpu_) return {messages + copies, machine_.launch_seconds};

    const double handling = speeds_.halo_bandwidth > 0 ? bytes / speeds_.halo_bandwidth : copies;
    const double in_turn =
        machine_.launch_seconds + speeds_.slowdown.at(cores_) * handling / busy_threads(2 * bytes, threads_);
    return ranks_ > machine_.ranks_per_node ? Exchange{messages, in_turn} : Exchange{0, in_turn + messages};
  }

  const StepCounts& counts_;
  const Machine& machine_;
  int ranks_;
  bool is_gpu_;
  int threads_;
  int cores_;
  Route route_;
  double leaves_;
  double imbalance_;
  std::optional<RankShare> along_curve_;
  StepSpeeds speeds_;
};

JobTime job_time(const StepCounts& counts, const Machine& machine, JobShape shape, double share, double step_seconds) {
  const JobWork& job = counts.job;
  // On a finer mesh, each node is taken to have a way to the disk of its own.
  const double disk_growth =
      std::max(std::min(job.growth, 1.0), job.growth / std::ceil(1.0 * shape.ranks / machine.ranks_per_node));
  const auto seconds_of = [&](HostWork work) {
    work.fixed *= disk_growth;
    return work.seconds(job.growth * share, shape.threads);
  };
  const double steps = steps_to_end(counts);
  const double first_steps = std::min(steps, static_cast<double>(counts.last_step));
  JobTime time{.set_up = job.constant + (shape.ranks > 1 ? machine.start_seconds : 0) + seconds_of(job.set_up),
               .steps = step_seconds * (first_steps * counts.first_work + (steps - first_steps) * counts.later_work),
               .results = seconds_of(job.ending) + job.report};
  const int copiers = machine.device == DeviceKind::gpu ? 1 : std::min(shape.ranks, machine.ranks_per_node);
  time.results += std::max(copiers * job.last_copy, job.last_copy_on_one_core / shape.threads);

  // The count includes the first state and not the last.
  const auto times_of = [&](const std::optional<Real>& interval) {
    return interval ? std::min(steps, std::ceil(counts.time.end * steps / unlimited_steps(counts) / *interval - 1e-6))
                    : 0;
  };
  if (const double outputs = times_of(job.output.every); outputs > 0) {
    const double behind = seconds_of(job.fields_behind);
    const double from_the_cores =
        machine.device == DeviceKind::gpu ? 0 : (behind - disk_growth * job.fields_behind.fixed) / shape.threads;
    time.results += outputs * (seconds_of(job.fields) + std::max(from_the_cores, behind - time.steps / outputs));
  }
  const double checkpoints = std::max(times_of(job.output.checkpoint_every) - 1,
                                      std::floor(time.steps / (60 * job.output.checkpoint_minutes)));
  time.results += std::min(checkpoints, steps) * seconds_of(job.checkpoint);
  return time;
}

}  // namespace

bool has_own_speeds(const StepCounts& counts, const Machine& machine) {
  return !counts.processor.empty() && counts.processor == machine.origin.processor;
}

StepCounts with_own_speeds(StepCounts counts, const Machine& machine) {
  if (!has_own_speeds(counts, machine)) {
    counts.waking_seconds.clear();
    return counts;
  }
  // Then a throughput that someone has edited changes the times as it does those of any other machine.
  Machine unedited = machine;
  for (auto& [family, curve] : unedited.throughput) {
    for (auto& [bytes, speed] : curve.points) speed *= machine.origin.throughput / machine.peak_throughput();
  }
  for (LevelWork& level : counts.levels) {
    for (KernelWork& kernel : level.kernels) {
      const double moving = kernel.bytes / unedited.throughput.at(kernel.family).at(kernel.bytes);
      for (const auto& [threads, seconds] : kernel.seconds) {
        const double busy = busy_threads(kernel, kernel.bytes, threads);
        // The time of a short kernel says more of its launch than of itself.
        const double overhead = machine.launch_seconds + waking_seconds(counts, busy);
        if (seconds > 2 * overhead + 3 * machine.launch_seconds)
          kernel.efficiency.points.emplace_back(threads, moving / (busy * (seconds - overhead)));
      }
    }
  }
  const double modelled = predict(counts, unedited, {1, counts.threads}).step.total();
  counts.other_seconds = std::max(0.0, counts.seconds - modelled);
  counts.overstatement = std::max(1.0, modelled / counts.seconds);
  return counts;
}

Prediction predict(const StepCounts& counts, const Machine& machine, JobShape shape) {
  const Model model(counts, machine, shape);
  Prediction prediction{.ranks = shape.ranks, .threads = shape.threads, .cells = counts.cells};
  const auto may_be_gathered = [&](std::size_t i) { return i > 0 && counts.levels[i - 1].kind == Kind::algebraic; };
  for (std::size_t i = 0; i < counts.levels.size(); ++i) {
    StepTime time = model.time_of(counts.levels[i], may_be_gathered(i));
    if (may_be_gathered(i))
      time.halo += model.gathering_seconds(counts.levels[i - 1], may_be_gathered(i - 1), counts.levels[i]);
    for (double StepTime::*part : {&StepTime::compute, &StepTime::halo, &StepTime::hidden, &StepTime::sums})
      prediction.step.*part += time.*part;
    prediction.levels.push_back(time);
  }
  prediction.step.compute += model.other_seconds();
  prediction.step.halo += model.all_to_all_seconds();
  prediction.step.sums += model.all_reduce_seconds();

  const bool is_gpu = machine.device == DeviceKind::gpu;
  const double share = model.largest_share() + model.share_of(counts.cells, shape.ranks).ghosts / counts.cells;
  prediction.job = job_time(counts, machine, shape, share, prediction.step.total());
  prediction.bytes_per_rank = share * (is_gpu ? counts.device_bytes : std::max(counts.device_bytes, counts.host_bytes));
  prediction.fits =
      prediction.bytes_per_rank * (is_gpu ? 1 : std::min(shape.ranks, machine.ranks_per_node)) <= machine.memory;
  return prediction;
}

}  // namespace eddyline
