/// `eddyline bench`
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/parallel/communicator.hpp"

namespace eddyline {

struct BenchOptions {
  std::string name;
  std::optional<int> size;
  std::string device = "auto";
  bool json = false;
  int skipped_steps = 0;
  std::string case_file;
  std::vector<std::string> overrides;
  std::string solver_file;
  std::optional<std::string> problem;
  std::optional<std::string> output;
  std::optional<std::string> machine;
  // Files that some whole jobs need.
  std::string ahmed_mesh;
  std::string drivaer_case;
  std::string dissipation_file;
};

void run_bench(const BenchOptions& options, const Communicator& communicator);

}  // namespace eddyline
