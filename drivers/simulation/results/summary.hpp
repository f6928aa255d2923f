/// summary.json
#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "core/wall_phases.hpp"
#include "drivers/io/run_record.hpp"
#include "drivers/report/analysis.hpp"
#include "drivers/simulation/kernel_table.hpp"
#include "drivers/simulation/time_loop.hpp"

namespace eddyline {

enum class RunStatus { finished, stopped, failed };

struct Summary {
  RunStatus status = RunStatus::failed;
  std::string error;
  std::string stopped_by;
  std::filesystem::path case_file;
  std::vector<Transcript::Setting> settings;
  std::vector<std::string> warnings;
  std::vector<Change> changes;
  DeviceKind device = DeviceKind::cpu;
  std::string device_name;
  int ranks = 1;
  PrecisionChoice precision;
  double seconds_setup = 0;
  PhaseSeconds phases{};  ///< Of the root.
  Clock clock;
  PressureWork pressure_work;
  Readings last;
  std::vector<report::ColumnStatistics> statistics;
  std::optional<TimeSpan> averaged;
  nlohmann::ordered_json slices = nlohmann::ordered_json::array();  ///< From `write_slices`.
  nlohmann::ordered_json walls = nlohmann::ordered_json::object();  ///< From `report_walls`.
  KernelTable kernels;
};

nlohmann::ordered_json to_json(const Readings& readings);
/// A line with the whole wall time, and the phases that take a hundredth of it or more.
std::string describe_phases(const PhaseSeconds& phases);
void write_summary(const std::filesystem::path& file, const Summary& summary);

}  // namespace eddyline
