/// Runs a case from its file to its results, for the command line or any other program.
#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/simulation/results/summary.hpp"

namespace eddyline {

struct CaseOptions {
  std::string file;
  std::vector<std::string> overrides;  ///< Each is "KEY=VALUE".
};

struct RunOptions {
  CaseOptions input;
  std::string device = "auto";
  std::string output;  ///< Empty for the case's name plus ".out", in the working folder.
  bool restart = false;
  std::optional<double> wall_limit;  ///< In s.
  /// Once any rank finds a signal's number here, the run stops with a checkpoint.
  const std::atomic<int>* stop_signal = nullptr;
  /// Once any rank finds this raised, it is lowered, and the run writes a checkpoint and goes on.
  std::atomic<bool>* checkpoint_request = nullptr;
  bool shows_progress = false;
  double seconds_before = 0;  ///< What the program has spent so far, which counts as the run's launch.
};

struct RunOutcome {
  std::filesystem::path folder;
  Summary summary;  ///< Only the root has its warnings, changes, statistics and slices.
};

/// Collective, on these ranks alone. It installs no signal handler, and prints only the log and the progress. Throws
/// `InputError` for a bad case, and `ComputationError` for a failed run, which its summary.json records too.
RunOutcome run_case(const RunOptions& options, const Communicator& communicator);

/// Collective. Opens the device of `--device`, and logs which rank has which GPU. "auto" is a GPU if every rank has
/// one, and otherwise the CPU. Throws `InputError`.
std::unique_ptr<Device> choose_device(std::string_view choice, const Communicator& communicator);

}  // namespace eddyline
