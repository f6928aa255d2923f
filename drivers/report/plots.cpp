#include "drivers/report/plots.hpp"

#include <algorithm>
#include <functional>
#include <map>

#include "core/log.hpp"

namespace eddyline::report {
namespace {

bool is_among(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) > 0;
}

std::string title_for(const std::string& column) {
  if (is_among(column, {"u", "v", "w"})) return "mean velocity";
  if (is_among(column, {"uu", "vv", "ww"})) return "normal stresses";
  if (is_among(column, {"uv", "uw", "vw"})) return "shear stresses";
  if (is_among(column, {"viscous_dissipation", "subgrid_dissipation", "numerical_dissipation"})) return "energy budget";
  return column;
}

/// Of the columns but the abscissa and the one that is left out.
std::vector<Chart> charts_of(const Table& table, const Column& abscissa, std::string_view left_out = {}) {
  std::vector<Chart> charts;
  std::map<std::string, std::size_t> places;
  for (const Column& column : table.columns) {
    if (&column == &abscissa || (!left_out.empty() && column.name == left_out)) continue;
    const auto [place, is_new] = places.try_emplace(title_for(column.name), charts.size());
    if (is_new) charts.push_back({place->first, abscissa.name});
    charts[place->second].curves.push_back({column.name, abscissa.numbers(), column.numbers()});
  }
  return charts;
}

void add_total(Chart& budget) {
  Curve total{"dissipation", budget.curves.front().x, std::vector<Real>(budget.curves.front().x.size())};
  for (const Curve& part : budget.curves) std::ranges::transform(total.y, part.y, total.y.begin(), std::plus<>());
  budget.curves.push_back(std::move(total));
}

/// Forces and probes come first, and the solver's own numbers last.
Plots plot_history(const Analysis& analysis) {
  if (analysis.history.columns.empty()) return {};
  std::vector<Chart> charts = charts_of(analysis.history, *analysis.history.find("time"), "step");
  std::map<std::string_view, const ColumnStatistics*> statistics;
  for (const ColumnStatistics& column : analysis.statistics) statistics.emplace(column.name, &column);
  for (Chart& chart : charts) {
    chart.has_abrupt_start = true;
    if (chart.title == title_for("viscous_dissipation")) add_total(chart);
    if (const auto found = statistics.find(chart.title); found != statistics.end()) chart.statistics = *found->second;
  }
  std::ranges::stable_sort(charts, {}, [](const Chart& chart) {
    if (chart.title.find('.') != std::string::npos) return 0;
    return is_among(chart.title, {"dt", "divergence", "pressure_iterations", "backflow", "cells"}) ? 2 : 1;
  });
  return {"", std::move(charts)};
}

Plots plot_profile(const std::filesystem::path& file) {
  const Table table = read_table(file);
  return {file.stem().string(), table.columns.empty() ? std::vector<Chart>() : charts_of(table, table.columns[0])};
}

}  // namespace

std::vector<Plots> plot_results(const OutputFolder& folder, const Analysis& analysis,
                                const std::vector<std::string>& references) {
  std::vector<Plots> plots{plot_history(analysis)};
  const std::filesystem::path profiles = folder.profiles();
  if (!std::filesystem::is_directory(profiles)) return plots;
  for (const std::filesystem::path& file :
       std::set<std::filesystem::path>(std::filesystem::directory_iterator(profiles), {})) {
    std::error_code ignored;
    const auto is_file = [&](const std::string& other) { return std::filesystem::equivalent(file, other, ignored); };
    if (file.extension() != ".csv" || std::ranges::any_of(references, is_file)) continue;
    try {
      plots.push_back(plot_profile(file));
    } catch (const InputError& error) {
      log::warning("the report leaves out {}: {}", to_string(error.place()), error.what());
    }
  }
  return plots;
}

}  // namespace eddyline::report
