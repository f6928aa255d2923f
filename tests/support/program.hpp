/// Runs the built program as a user would, and reads its results.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <ostream>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "core/device/device.hpp"
#include "tests/support/files.hpp"

namespace eddyline {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The options that make those changes to a case.
inline Words setting(const Words& assignments) {
  Words options;
  for (const std::string& assignment : assignments) options.insert(options.end(), {"--set", assignment});
  return options;
}

struct Outcome {
  int status = -1;  ///< 124 after the time limit, and 128 plus its number after a signal.
  std::string out;
  std::string err;

  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << "exit status " << outcome.status << '\n' << outcome.out << outcome.err;
  }
};

/// The test programs lie beside it.
inline std::filesystem::path program_path() {
  const std::filesystem::path beside = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "eddyline";
  return std::filesystem::absolute(folder_from("EDDYLINE_PROGRAM", beside.c_str()));
}

/// This process's, without what its own MPI_Init has left there. OpenMPI is told that it has one small machine.
/// Each mpirun needs its own `temporary` folder, or one that ends may remove it under one that starts.
inline Words environment_for_children(const std::filesystem::path& temporary) {
  Words variables{"OMPI_MCA_orte_tmpdir_base=" + temporary.string(),
                  "OMPI_ALLOW_RUN_AS_ROOT=1",
                  "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
                  "OMPI_MCA_rmaps_base_oversubscribe=1",
                  "OMPI_MCA_mpi_yield_when_idle=1",
                  "OMPI_MCA_plm=isolated",
                  "OMPI_MCA_pml=ob1",
                  "OMPI_MCA_btl_vader_single_copy_mechanism=none",
                  "PMIX_MCA_gds=hash",
                  "OMPI_MCA_btl=self,vader",
                  "OMPI_MCA_odls_base_sigkill_timeout=0"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("OMPI_") && !variable.starts_with("PMIX_")) variables.emplace_back(variable);
  }
  return variables;
}

/// Runs any command in `folder`, and waits for it.
inline Outcome run_command(const std::filesystem::path& folder, const Words& command, int seconds_allowed = 60) {
  const auto pointers = [](Words& words) {
    std::vector<char*> list(words.size() + 1, nullptr);
    std::ranges::transform(words, list.begin(), [](std::string& word) { return word.data(); });
    return list;
  };
  Words words = Words{"timeout", "--kill-after=5", std::to_string(seconds_allowed)} + command;
  const Scratch streams;
  Words variables = environment_for_children(streams.path());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (streams.path() / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (streams.path() / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, "timeout", &actions, nullptr, pointers(words).data(), pointers(variables).data());
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child) throw std::runtime_error("cannot run " + command.front());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_text(streams.path() / "out"),
          read_text(streams.path() / "err")};
}

/// Runs `eddyline ARGUMENTS` in `folder`; on several ranks through mpirun.
inline Outcome run_program(const std::filesystem::path& folder, const Words& arguments, int ranks = 1,
                           int seconds_allowed = 60) {
  const Words launcher = ranks > 1 ? Words{"mpirun", "-n", std::to_string(ranks)} : Words{};
  return run_command(folder, launcher + Words{program_path().string()} + arguments, seconds_allowed);
}

/// The values of `--device` that users have on this machine.
inline Words user_devices() { return gpu_count() > 0 ? Words{"cpu", "gpu"} : Words{"cpu"}; }

inline nlohmann::json read_summary(const std::filesystem::path& output) {
  return nlohmann::json::parse(read_text(output / "summary.json"));
}

/// A history whose names hold no commas.
struct HistoryTable {
  Words names;
  std::vector<std::vector<double>> rows;

  /// Throws if there is no such column.
  std::vector<double> column(const std::string& name) const {
    const auto index = std::ranges::find(names, name) - names.begin();
    std::vector<double> values(rows.size());
    std::ranges::transform(rows, values.begin(), [&](const std::vector<double>& row) { return row.at(index); });
    return values;
  }
};

inline HistoryTable read_history(const std::filesystem::path& output) {
  HistoryTable table;
  std::istringstream lines(read_text(output / "history.csv"));
  for (std::string line; std::getline(lines, line);) {
    const bool is_header = table.names.empty();
    if (!is_header) table.rows.emplace_back();
    std::istringstream cells(line);
    for (std::string cell; std::getline(cells, cell, ',');) {
      if (is_header) {
        table.names.push_back(cell);
      } else {
        table.rows.back().push_back(std::strtod(cell.c_str(), nullptr));
      }
    }
  }
  return table;
}

}  // namespace eddyline
