#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/quantities.hpp"
#include "drivers/estimate/estimate.hpp"

namespace eddyline {
namespace {

using Json = nlohmann::ordered_json;
using Row = Estimate::Row;

/// Below it, more ranks are said not to pay.
constexpr double least_efficiency = 0.7;

struct LevelTotals {
  double launches = 0;
  double bytes = 0;
  double exchanges = 0;
};

LevelTotals totals_of(const LevelWork& level) {
  LevelTotals totals;
  for (const KernelWork& kernel : level.kernels) {
    totals.launches += kernel.calls;
    totals.bytes += kernel.calls * kernel.bytes;
    totals.exchanges += kernel.exchanges;
  }
  return totals;
}

std::string counts_table(const Estimate& estimate) {
  const StepCounts& counts = estimate.counts;
  std::string text = fmt::format("A step on {:.0f} cells has {:.1f} global sums, and on one rank:\n\n", counts.cells,
                                 counts.all_reduces + counts.device_sums);
  text += fmt::format("{:8} {:>12} {:>9} {:>10} {:>10} {:>10}\n", "level", "rows", "launches", "bytes", "exchanges",
                      "time/ms");
  for (std::size_t i = 0; const LevelWork& level : counts.levels) {
    const LevelTotals totals = totals_of(level);
    text += fmt::format("{:8} {:12.0f} {:9.1f} {:>10} {:10.1f} {:10.3f}\n", level.name, level.rows, totals.launches,
                        describe_bytes(totals.bytes), totals.exchanges, 1e3 * estimate.alone.levels[i++].total());
  }
  return text;
}

/// Of the steps to the end.
double seconds_without_overlap(const Prediction& prediction) {
  return prediction.job.steps * prediction.step.without_overlap() / prediction.step.total();
}

std::string predictions_table(const Estimate& estimate) {
  constexpr std::string_view columns = "{:>6} {:>7} {:>9} {:>10} {:>10} {:>8} {:>5} {:>5} {:>11} | {:>15}\n";
  std::string text = fmt::format("Predictions for {}, {} scaling:\n\n", estimate.machine,
                                 estimate.scaling == Scaling::weak ? "weak" : "strong");
  text += fmt::format(columns, "ranks", "threads", "cells", "step/ms", "efficiency", "compute", "halo", "sums",
                      "memory/rank", "without overlap");
  const auto percent = [](double share) { return fmt::format("{:.0f}%", 100 * share); };
  const auto milliseconds = [](double seconds) { return fmt::format("{:.3f}", 1e3 * seconds); };
  for (const Row& row : estimate.rows) {
    const Prediction& prediction = row.prediction;
    const StepTime& step = prediction.step;
    text += fmt::format(columns, prediction.ranks, prediction.threads, fmt::format("{:.3g}", prediction.cells),
                        milliseconds(step.total()), percent(row.efficiency), percent(step.compute / step.total()),
                        percent(step.halo / step.total()), percent(step.sums / step.total()),
                        (prediction.fits ? "" : "! ") + describe_bytes(prediction.bytes_per_rank),
                        milliseconds(step.without_overlap()));
  }
  return text;
}

std::string jobs_table(const Estimate& estimate) {
  constexpr std::string_view columns = "{:>6} {:>10} {:>10} {:>10} {:>10} {:>10} | {:>15}\n";
  std::string text =
      fmt::format(columns, "ranks", "steps", "set-up", "to the end", "results", "whole job", "without overlap");
  for (const Row& row : estimate.rows) {
    const JobTime& job = row.prediction.job;
    text += fmt::format(columns, row.prediction.ranks, std::llround(row.steps), describe_duration(job.set_up),
                        describe_duration(job.steps), describe_duration(job.results), describe_duration(job.total()),
                        describe_duration(job.set_up + seconds_without_overlap(row.prediction) + job.results));
  }
  return text;
}

/// The speed-up against the ranks, with a logarithmic axis for the first.
std::string curve(const Estimate& estimate) {
  constexpr int width = 64;
  const double most = std::max(estimate.rows.back().speed_up / estimate.rows.back().efficiency, 2.0);
  const auto column = [&](double speed_up) {
    return static_cast<int>(std::lround(width * std::clamp(std::log(2 * speed_up) / std::log(2 * most), 0.0, 1.0)));
  };
  std::string text = "Speed-up, on a logarithmic scale (# without overlap, + what overlap adds, . what is lost):\n\n";
  for (const Row& row : estimate.rows) {
    const StepTime& step = row.prediction.step;
    const double speed_up = row.speed_up;
    std::string bar(column(speed_up * step.total() / step.without_overlap()), '#');
    bar.resize(column(speed_up), '+');
    bar.resize(std::max(column(speed_up), column(speed_up / row.efficiency)), '.');
    text += fmt::format("{:6} {:{}} {:6.1f}\n", row.prediction.ranks, bar, width, speed_up);
  }
  return text;
}

std::string verdict(const std::vector<Row>& rows) {
  std::string text;
  const auto fits = [](const Row& row) { return row.prediction.fits; };
  if (!std::ranges::all_of(rows, fits)) {
    const auto first = std::ranges::find_if(rows, fits);
    text += "The memory marked ! is more than the machine has";
    text += first == rows.end() ? ".\n" : fmt::format("; the case fits on {} ranks.\n", first->prediction.ranks);
  }
  const auto wasteful = std::ranges::find_if(rows, [](const Row& row) { return row.efficiency < least_efficiency; });
  if (wasteful == rows.end())
    return text + fmt::format("All of these keep {:.0f}% efficiency.\n", 100 * least_efficiency);
  const auto fastest = std::ranges::max_element(rows, {}, &Row::speed_up);
  return text +
         fmt::format("More stops paying at {} ranks, where the efficiency is below {:.0f}%. The fastest is {}.\n",
                     wasteful->prediction.ranks, 100 * least_efficiency, fastest->prediction.ranks);
}

Json to_json(const Row& row) {
  const StepTime& step = row.prediction.step;
  return {{"ranks", row.prediction.ranks},
          {"threads", row.prediction.threads},
          {"cells", std::llround(row.prediction.cells)},
          {"seconds_per_step", step.total()},
          {"efficiency", row.efficiency},
          {"bytes_per_rank", std::llround(row.prediction.bytes_per_rank)},
          {"fits", row.prediction.fits},
          {"shares",
           {{"compute", step.compute / step.total()},
            {"halo", step.halo / step.total()},
            {"sums", step.sums / step.total()}}},
          {"steps", std::llround(row.steps)},
          {"seconds_setup", row.prediction.job.set_up},
          {"seconds_to_end", row.prediction.job.steps},
          {"seconds_results", row.prediction.job.results},
          {"seconds_total", row.prediction.job.total()},
          {"seconds_per_step_without_overlap", step.without_overlap()},
          {"seconds_to_end_without_overlap", seconds_without_overlap(row.prediction)}};
}

}  // namespace

std::string to_text(const Estimate& estimate) {
  std::string text = counts_table(estimate) + '\n' + predictions_table(estimate) + '\n' + jobs_table(estimate) + '\n';
  if (estimate.rows.back().prediction.ranks > 1) text += curve(estimate) + '\n';
  text += verdict(estimate.rows) + "\nAssumed:\n";
  for (const std::string& line : estimate.assumptions) text += "- " + line + '\n';
  return text;
}

Json to_json(const Estimate& estimate) {
  Json json{{"machine", estimate.machine},
            {"scaling", estimate.scaling == Scaling::weak ? "weak" : "strong"},
            {"counted_cells", std::llround(estimate.counted_cells)},
            {"pressure_iterations", estimate.counts.pressure_iterations},
            {"global_sums", estimate.counts.all_reduces + estimate.counts.device_sums},
            {"assumptions", estimate.assumptions}};
  for (const LevelWork& level : estimate.counts.levels) {
    const LevelTotals totals = totals_of(level);
    json["levels"].push_back({{"name", level.name},
                              {"rows", std::llround(level.rows)},
                              {"launches", totals.launches},
                              {"bytes", totals.bytes},
                              {"exchanges", totals.exchanges}});
  }
  for (const Row& row : estimate.rows) json["predictions"].push_back(to_json(row));
  return json;
}

}  // namespace eddyline
