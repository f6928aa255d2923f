/// The commands of the program. All are collective; results go to standard output, and failures are thrown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/simulation/run.hpp"

namespace eddyline {

struct InitOptions {
  std::string example;  ///< Empty to list them.
  std::string output;   ///< Empty for the working folder.
};

struct ReportOptions {
  std::string folder;
  std::vector<std::string> references;
};

struct EstimateOptions {
  CaseOptions input;
  std::string device = "auto";
  std::vector<int> ranks{1, 2, 4, 8, 16, 32, 64, 128, 256};
  std::optional<std::string> machine;  ///< Without a file, the present machine is measured.
  std::optional<double> cells;
  std::optional<int> threads;  ///< Of a rank. By default those of a node share its cores.
  bool is_weak = false;
  bool json = false;
};

struct PartitionOptions {
  CaseOptions input;
  std::string output;  ///< Empty for the case's name plus ".mesh.h5", in the working folder.
};

struct MeshOptions {
  std::string file;
  bool json = false;
};

struct SolveOptions {
  std::string matrix;  ///< A Matrix Market file, or the folder of a dump.
  std::string right_hand_side;
  std::string solver_file;
  std::string solution_file;
  std::optional<double> tolerance;
  std::string device = "auto";
  int ranks_per_solver = 0;
  bool json = false;
};

void init_example(const InitOptions& options, const Communicator& communicator);
/// `run_case`, with its progress shown. Ctrl-C, a closed terminal or pipe, SIGTERM and SIGUSR1 stop it with a
/// checkpoint.
void run_from_terminal(const RunOptions& given, const Communicator& communicator);
void report_results(const ReportOptions& options, const Communicator& communicator);
void estimate_case(const EstimateOptions& options, const Communicator& communicator);
void check_case(const CaseOptions& options, const Communicator& communicator);
void partition_mesh(const PartitionOptions& options, const Communicator& communicator);
void show_mesh(const MeshOptions& options, const Communicator& communicator);
void solve_system(const SolveOptions& options, const Communicator& communicator);

}  // namespace eddyline
