/// The jobs of `eddyline bench jobs`, and the checks of their results.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "drivers/bench/bench.hpp"
#include "drivers/io/output_folder.hpp"

namespace eddyline {

/// The cells along a side of the Taylor-Green LES at which the jobs have their stated sizes.
constexpr int full_job_size = 256;

struct JobCheck {
  std::string what;
  double value = 0;
  double least = 0;
  double most = 0;

  bool passes() const { return least <= value && value <= most; }
};

struct WholeJob {
  std::string name;
  std::string example;  ///< Empty if the case is `file`.
  std::filesystem::path file;
  std::vector<std::string> overrides;
  double target_seconds = 0;  ///< On an H100 with 16 cores, at full size. Zero if there is none.
  std::function<JobCheck(const OutputFolder&)> check;
  std::string lacks;  ///< The option without which it is skipped, if that is not given.
};

/// With `--size` cells for every 256 along each axis. The limits on errors of the grid grow with its cells' size.
std::vector<WholeJob> whole_jobs(const BenchOptions& options);

}  // namespace eddyline
