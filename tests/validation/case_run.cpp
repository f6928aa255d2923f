#include "tests/validation/case_run.hpp"

#include <fmt/core.h>

#include <cctype>

namespace eddyline {
namespace {

std::string folder_name(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

}  // namespace

CaseRun::CaseRun(const std::string& name, Size size, const std::string& file, const Words& changes)
    : output_(std::filesystem::absolute(folder_from("EDDYLINE_KEEP", scratch_.path().c_str())) / folder_name(name)),
      summary_(run(size, file, changes)),
      entry_(name, size, summary_.value("cells", GlobalIndex{0})) {
  const std::string status = summary_.at("status");
  if (status == "finished") return;
  entry_.fail("The run", fmt::format("{} at t = {:.4g}", status, summary_.value("time", 0.0)));
  if (status == "failed") throw std::runtime_error(summary_.value("error", ""));
}

nlohmann::json CaseRun::run(Size size, const std::string& file, const Words& changes) const {
  constexpr int a_day = 86400;
  Words arguments = Words{"run", source_folder() / file, "--device", to_string(size), "--output", output_} +
                    setting(Words{"output={fields=false, checkpoint=false, walls=false}"} + changes);
  if (const std::optional<Precision> precision = chosen_precision())
    arguments =
        arguments + setting({precision == Precision::fp32 ? "numerics.precision=single" : "numerics.precision=double"});
  if (const char* limit = std::getenv("EDDYLINE_WALL_LIMIT"))
    arguments.insert(arguments.end(), {"--wall-limit", limit});
  std::filesystem::remove(output_ / "summary.json");
  const Outcome outcome = run_program(std::filesystem::current_path(), arguments, 1, a_day);
  if (!std::filesystem::exists(output_ / "summary.json")) throw std::runtime_error(outcome.err);
  nlohmann::json summary = read_summary(output_);
  fmt::print("{} steps: {:.1f} s to set up, {:.1f} s to step, {:.2f} ns a cell\n", summary.value("steps", 0),
             summary.value("seconds_setup", 0.0), summary.value("seconds_stepping", 0.0),
             summary.value("ns_per_cell_step", 0.0));
  return summary;
}

report::Curve CaseRun::history(const std::string& column) const {
  const report::Table table = report::read_table(output_ / "history.csv");
  return {column, table.numbers("time"), table.numbers(column)};
}

report::Curve CaseRun::profile(const std::string& name, const std::string& column) const {
  const report::Table table = report::read_table(output_ / "profiles" / (name + ".csv"));
  return {column, table.columns.front().numbers(), table.numbers(column)};
}

}  // namespace eddyline
