#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "drivers/estimate/prediction.hpp"

namespace eddyline {
namespace {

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
  const auto is_of_multigrid = [](const LevelWork& level) { return level.kind >= LevelWork::Kind::geometric; };
  if (growth <= 1 || std::ranges::count_if(levels, is_of_multigrid) < 2) return result;
  result.pop_back();
  const LevelWork& above = levels[levels.size() - 2];
  const double ratio = std::max(above.rows / levels.back().rows, 2.0);
  for (int added = 1; growth > std::pow(ratio, added - 0.5); ++added) {
    result.push_back(grown(above, growth / std::pow(ratio, added)));
    result.back().name += fmt::format("+{}", added);
    result.back().kind = LevelWork::Kind::algebraic;
  }
  result.push_back(levels.back());
  return result;
}

}  // namespace

StepCounts with_cells(StepCounts counts, double cells) {
  if (cells == counts.cells) return counts;
  const double growth = cells / std::exchange(counts.cells, cells);
  const double refinement = std::pow(growth, 1.0 / counts.dimension);
  counts.levels = grown(counts.levels, growth);
  counts.device_bytes *= growth;
  counts.host_bytes *= growth;
  counts.all_to_all_bytes *= growth;
  counts.job.growth *= growth;

  const double viscous = counts.viscous_share * square(refinement);
  const double shortening = (1 - counts.viscous_share) * refinement + viscous;
  counts.viscous_share = viscous / shortening;
  counts.capillary_rate *= std::pow(refinement, 1.5);
  const Real step = 1 / std::max(shortening / counts.stable_step, counts.capillary_rate);
  counts.steps *= std::isfinite(counts.stable_step) ? counts.stable_step / step : refinement;
  counts.stable_step = step;

  if (counts.has_multigrid) return counts;
  counts.pressure_iterations *= refinement;
  counts.device_sums *= refinement;
  for (LevelWork& level : counts.levels) {
    if (level.kind != LevelWork::Kind::krylov) continue;
    for (KernelWork& kernel : level.kernels) {
      counts.all_reduces += (refinement - 1) * kernel.awaited;
      for (double* count : {&kernel.calls, &kernel.replayed, &kernel.awaited, &kernel.exchanges}) *count *= refinement;
    }
  }
  return counts;
}

double unlimited_steps(const StepCounts& counts) {
  return std::max(1.0, std::ceil((counts.time.step ? counts.time.end / *counts.time.step : counts.steps) - 1e-6));
}

double steps_to_end(const StepCounts& counts) {
  const double steps = unlimited_steps(counts);
  return counts.time.max_steps ? std::min(steps, static_cast<double>(*counts.time.max_steps)) : steps;
}

}  // namespace eddyline
