/// The names of a run's results.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace eddyline {

using FileSet = std::set<std::filesystem::path>;

struct OutputFolder {
  std::filesystem::path path;

  std::filesystem::path history() const { return path / "history.csv"; }
  /// Where a history goes when a restart at `step` changes its columns.
  std::filesystem::path history_until(long step) const {
    return path / ("history-until-" + std::to_string(step) + ".csv");
  }
  /// The steps for which that file exists, from the latest back.
  std::vector<long> history_breaks() const;
  std::filesystem::path summary() const { return path / "summary.json"; }
  std::filesystem::path field_index() const { return path / "fields.pvd"; }
  std::filesystem::path interface_index() const { return path / "interface.pvd"; }
  std::filesystem::path fields() const { return path / "fields"; }
  std::filesystem::path profiles() const { return path / "profiles"; }
  std::filesystem::path planes() const { return path / "planes"; }
  std::filesystem::path walls() const { return path / "walls"; }
  std::filesystem::path report() const { return path / "report.html"; }
  std::filesystem::path slices() const { return path / "slices"; }
  std::filesystem::path lock() const { return path / "run.lock"; }
  std::filesystem::path checkpoint() const { return path / "checkpoint.h5"; }
  std::filesystem::path previous_checkpoint() const { return path / "checkpoint-previous.h5"; }
  std::filesystem::path damaged_checkpoint() const { return path / "checkpoint-damaged.h5"; }
};

/// For one rank. Keeps other runs out of a folder, which it makes. A run that is killed leaves the file, but no lock.
class FolderLock {
 public:
  /// Throws `InputError` if the folder cannot be used, or another run is using it.
  explicit FolderLock(const OutputFolder& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::filesystem::path file_;
  int descriptor_ = -1;
};

/// For one rank. Moves the results that the folder holds into a new subfolder "previous-N". Other files stay.
void clear_for_new_run(const OutputFolder& folder);
/// The same for the profiles, planes and walls that are not among the `current` ones.
void clear_stale_extracts(const OutputFolder& folder, const FileSet& current);

}  // namespace eddyline
