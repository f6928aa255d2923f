#include "drivers/report/analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "discretization/input/placing.hpp"

namespace eddyline::report {
namespace {

Table read_history_file(const std::filesystem::path& file) {
  Table table = read_table(file, OpenLine::dropped);
  for (const Column& column : table.columns) column.numbers();
  if (table.columns.empty()) return table;
  for (const char* name : {"step", "time"}) with_place({file.string()}, [&] { table.numbers(name); });
  return table;
}

/// Puts the rows of `earlier` that lead up to `history` before it.
void prepend(const Table& earlier, Table& history) {
  if (earlier.columns.empty() || history.numbers("step").empty()) return;
  const std::vector<Real>& steps = earlier.numbers("step");
  const auto count = std::ranges::lower_bound(steps, history.numbers("step").front()) - steps.begin();
  for (Column& column : history.columns) {
    column.values.insert(column.values.begin(), count, NAN);
    if (const Column* same = earlier.find(column.name)) std::copy_n(same->values.begin(), count, column.values.begin());
  }
}

Table read_whole_history(const OutputFolder& folder) {
  if (!std::filesystem::is_regular_file(folder.history())) return {};
  Table history = read_history_file(folder.history());
  if (history.columns.empty()) return history;
  for (const long step : folder.history_breaks()) prepend(read_history_file(folder.history_until(step)), history);
  return history;
}

/// The values after the last gap.
std::span<const Real> unbroken_end(const std::vector<Real>& values) {
  const auto gap = std::find_if(values.rbegin(), values.rend(), [](Real value) { return !std::isfinite(value); });
  return {gap.base(), values.end()};
}

/// The parts of one force, or of one velocity, are measured by the largest of them, and a pressure by that squared.
/// A scalar has an arbitrary zero, and is measured by its range.
Real scale_of(const std::string& name, std::span<const Real> values, Real largest_part) {
  const Real size = std::abs(values.back());
  const auto [low, high] = std::ranges::minmax(values);
  if (name.ends_with(".T") || name.ends_with(".scalar")) return std::max(high - low, 1e-9 * size);
  return std::max(size, name.ends_with(".p") ? square(largest_part) : name.ends_with(".density") ? 0 : largest_part);
}

std::vector<ColumnStatistics> analyse_columns(const Table& history) {
  const auto owner_of = [](const Column& column) { return column.name.substr(0, column.name.rfind('.')); };
  std::map<std::string, Real> scales;
  for (const Column& column : history.columns) {
    const std::span<const Real> values = unbroken_end(column.values);
    Real& scale = scales[owner_of(column)];
    if (values.empty() || owner_of(column) == column.name) continue;
    for (const char* part : {".cd", ".cl", ".u", ".v", ".w"}) {
      if (column.name.ends_with(part)) scale = std::max(scale, std::abs(values.back()));
    }
  }

  std::vector<ColumnStatistics> statistics;
  for (const Column& column : history.columns) {
    if (owner_of(column) == column.name) continue;
    const std::span<const Real> values = unbroken_end(column.values);
    const std::span<const Real> times = std::span(history.numbers("time")).last(values.size());
    if (values.empty()) continue;
    if (const auto found = analyse_series(times, values, scale_of(column.name, values, scales[owner_of(column)]))) {
      statistics.push_back({*found, column.name});
    }
  }
  return statistics;
}

}  // namespace

Analysis analyse_history(const OutputFolder& folder) {
  Analysis analysis{read_whole_history(folder)};
  analysis.statistics = analyse_columns(analysis.history);
  return analysis;
}

std::string describe_mean(const SeriesStatistics& statistics) {
  constexpr Real most_digits = 6;
  const Real digits = 2 + std::floor(std::log10(std::abs(statistics.mean))) -  //
                      std::floor(std::log10(statistics.half_width));
  const int shown = static_cast<int>(std::isnan(digits) ? 1 : std::clamp(digits, 1.0, most_digits));
  return fmt::format("{:.{}g} ± {:.2g}", statistics.mean, shown, statistics.half_width);
}

std::vector<std::vector<std::string>> tabulate(const std::vector<ColumnStatistics>& statistics) {
  std::vector<std::vector<std::string>> rows{
      {"series", "mean, 95% interval", "state", "from t", "rms", "samples", "frequency"}};
  for (const ColumnStatistics& column : statistics) {
    rows.push_back({column.name, describe_mean(column), std::string(to_string(column.state)),
                    fmt::format("{:.4g}", column.transient_end), fmt::format("{:.3g}", column.deviation),
                    column.independent_samples ? fmt::format("{:.0f}", *column.independent_samples) : "-",
                    column.frequency ? fmt::format("{:.4g}", *column.frequency) : "-"});
  }
  return rows;
}

std::string to_text(const std::vector<ColumnStatistics>& statistics) {
  const std::vector<std::vector<std::string>> rows = tabulate(statistics);
  std::size_t width = 0;
  for (const std::vector<std::string>& row : rows) width = std::max(width, row[0].size());
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    text += fmt::format("{:{}}  {:>24}  {:10} {:>9} {:>9} {:>8} {:>10}\n", row[0], width, row[1], row[2], row[3],
                        row[4], row[5], row[6]);
  }
  if (std::ranges::count(statistics, SeriesState::unsettled, &ColumnStatistics::state) > 0) {
    text += "An unsettled series still drifts or is too short: raise time.end, and go on with --restart.\n";
  }
  return text;
}

}  // namespace eddyline::report
