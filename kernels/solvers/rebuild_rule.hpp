#pragma once

#include <algorithm>

#include "core/device/device.hpp"

namespace eddyline {

/// Says when a preconditioner has aged enough to pay for a new one. The cost of a solve, averaged over a
/// preconditioner's life with its set-up, is least if it is replaced once the latest solves cost more than that
/// average. All is counted in iterations, so that every rank and every rerun decides alike.
class RebuildRule {
 public:
  /// Since the last rebuild.
  struct State {
    double solves = 0;  ///< Or the decades gained, if those are counted.
    double iterations = 0;
    double latest = 0;  ///< A running mean of the iterations for each of the last of those.
  };

  /// `cost` is that of a rebuild, in iterations.
  explicit RebuildRule(double cost) : cost_(cost) {}

  /// For solves that are all alike.
  void count(int iterations) {
    constexpr double memory = 4;
    add(iterations, 1, memory);
  }

  /// Instead, for solves with any targets, by the `decades` that the residual fell. A decade still costs more in some
  /// kinds of solve than in others, so the running mean lengthens with age, until it spans any cycle of them.
  void count_by_gain(int iterations, double decades) {
    constexpr double least_gain = 0.1;
    constexpr double least_memory = 30;
    const double gain = std::clamp(decades, least_gain, least_memory);
    add(iterations, gain, std::max(least_memory, state_.solves / 8));
  }

  bool pays() const {
    constexpr double margin = 1.15;  // Iterations also vary with the right-hand side.
    return state_.latest * state_.solves > margin * state_.iterations + cost_;
  }

  /// After a rebuild.
  void reset() { state_ = {}; }

  State save() const { return state_; }
  void restore(const State& state) { state_ = state; }

 private:
  void add(int iterations, double weight, double memory) {
    state_.solves += weight;
    state_.iterations += iterations;
    state_.latest += (iterations - weight * state_.latest) / std::min(state_.solves, memory);
  }

  double cost_;
  State state_;
};

/// Roughly how many iterations take as long as a multigrid set-up, which runs on the host. Both numbers of rows are
/// per rank: the set-up may be that of a coarse level only.
inline double rebuild_cost(DeviceKind device, double set_up_rows, double iterated_rows) {
  const double set_up_seconds = 5e-3 + 4e-6 * set_up_rows;
  const double iteration_seconds = device == DeviceKind::gpu ? 2e-4 + 3e-10 * iterated_rows : 4e-8 * iterated_rows;
  return set_up_seconds / (1e-6 + iteration_seconds);
}

}  // namespace eddyline
