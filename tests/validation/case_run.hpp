/// A run of a case file by the built program, and the curves of its results.
#pragma once

#include "drivers/report/table.hpp"
#include "tests/support/program.hpp"
#include "tests/validation/page.hpp"

namespace eddyline {

class CaseRun {
 public:
  /// `file` is relative to the source tree, and each change is a `--set`. A run that fails gets a row, and throws.
  /// EDDYLINE_KEEP names a folder in which the results stay, and EDDYLINE_WALL_LIMIT stops a run that takes longer.
  CaseRun(const std::string& name, Size size, const std::string& file, const Words& changes);

  Entry& entry() { return entry_; }
  const nlohmann::json& summary() const { return summary_; }
  report::Curve history(const std::string& column) const;
  report::Curve profile(const std::string& name, const std::string& column) const;

 private:
  nlohmann::json run(Size size, const std::string& file, const Words& changes) const;

  Scratch scratch_;
  std::filesystem::path output_;
  nlohmann::json summary_;
  Entry entry_;
};

}  // namespace eddyline
