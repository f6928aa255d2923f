#include "drivers/simulation/results/summary.hpp"

#include <numeric>

#include "core/quantities.hpp"
#include "drivers/io/files.hpp"

namespace eddyline {
namespace {

using Json = nlohmann::ordered_json;

Json statistics_entry(const report::SeriesStatistics& series) {
  const auto or_null = [](const std::optional<Real>& number) { return number ? Json(*number) : Json(); };
  return {{"state", to_string(series.state)},
          {"transient_end", series.transient_end},
          {"mean", series.mean},
          {"half_width", series.half_width},
          {"rms", series.deviation},
          {"independent_samples", or_null(series.independent_samples)},
          {"frequency", or_null(series.frequency)}};
}

double total_of(const PhaseSeconds& phases) { return std::accumulate(phases.begin(), phases.end(), 0.0); }

}  // namespace

std::string describe_phases(const PhaseSeconds& phases) {
  std::string parts;
  for (std::size_t i = 0; i < phases.size(); ++i) {
    if (phases[i] < total_of(phases) / 100) continue;
    parts +=
        fmt::format("{}{} {:.0f}%", parts.empty() ? "" : ", ", wall_phase_names[i], 100 * phases[i] / total_of(phases));
  }
  return fmt::format("Wall time: {} ({})", describe_duration(total_of(phases)), parts);
}

Json to_json(const Readings& readings) {
  Json json = Json::object();
  for (std::size_t i = 0; const Real value : readings.values) {
    const Readings::Column& column = readings.columns[i++];
    json[column.name] = column.is_count ? Json(static_cast<long>(value)) : Json(value);
  }
  return json;
}

void write_summary(const std::filesystem::path& file, const Summary& summary) {
  Json json;
  json["status"] = std::array{"finished", "stopped", "failed"}[static_cast<int>(summary.status)];
  if (summary.status == RunStatus::failed) json["error"] = summary.error;
  if (summary.status == RunStatus::stopped) json["stopped_by"] = summary.stopped_by;
  json["warnings"] = summary.warnings;
  json["changes"] = to_json(summary.changes);
  json["case"] = summary.case_file.string();
  json["cells"] = summary.kernels.cells;
  json["steps"] = summary.clock.step;
  json["steps_taken"] = summary.kernels.steps;
  json["time"] = summary.clock.time;
  json["device"] = to_string(summary.device);
  json["device_name"] = summary.device_name;
  json["ranks"] = summary.ranks;
  json["precision"] = summary.precision.word();
  json["precision_reason"] = summary.precision.explanation();
  if (summary.precision.since_step > 0) json["double_from_step"] = summary.precision.since_step + 1;
  json["seconds_total"] = total_of(summary.phases);
  for (std::size_t i = 0; i < summary.phases.size(); ++i)
    json["phases"][std::string(wall_phase_names[i])] = summary.phases[i];
  json["seconds_setup"] = summary.seconds_setup;
  json["seconds_stepping"] = summary.kernels.seconds;
  json["pressure_solves"] = summary.pressure_work.solves;
  json["pressure_iterations"] = summary.pressure_work.iterations;
  json["final"] = to_json(summary.last);
  json["statistics"] = Json::object();
  for (const report::ColumnStatistics& column : summary.statistics) {
    json["statistics"][column.name] = statistics_entry(column);
  }
  if (summary.averaged) json["averaged"] = {{"from", summary.averaged->from}, {"to", summary.averaged->to}};
  json["walls"] = summary.walls;
  json.update(to_json(summary.kernels));
  for (const auto& [table, text] : summary.settings) json["settings"][table].push_back(text);
  json["slices"] = summary.slices;
  replace_file(file, json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace eddyline
