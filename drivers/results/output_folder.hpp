/// The names of a run's results.
#pragma once

#include <filesystem>
#include <string>

namespace eddyline {

struct OutputFolder {
  std::filesystem::path path;

  std::filesystem::path history() const { return path / "history.csv"; }
  /// Where a history goes when a restart at `step` changes its columns.
  std::filesystem::path history_until(long step) const {
    return path / ("history-until-" + std::to_string(step) + ".csv");
  }
  std::filesystem::path summary() const { return path / "summary.json"; }
  std::filesystem::path field_index() const { return path / "fields.pvd"; }
  std::filesystem::path interface_index() const { return path / "interface.pvd"; }
  std::filesystem::path fields() const { return path / "fields"; }
  std::filesystem::path profiles() const { return path / "profiles"; }
  std::filesystem::path planes() const { return path / "planes"; }
  std::filesystem::path walls() const { return path / "walls"; }
  std::filesystem::path checkpoint() const { return path / "checkpoint.h5"; }
  std::filesystem::path previous_checkpoint() const { return path / "checkpoint-previous.h5"; }
  std::filesystem::path damaged_checkpoint() const { return path / "checkpoint-damaged.h5"; }
};

/// For one rank. Makes the folder, and moves the results that it holds into a new subfolder "previous-N".
/// Other files stay. Throws `InputError` if the folder cannot be used.
void clear_for_new_run(const OutputFolder& folder);

}  // namespace eddyline
