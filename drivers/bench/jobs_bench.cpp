/// Each job is a run of this program in a process of its own, so that its time is the one that a user waits for.
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <sstream>

#include "core/parallel/threads.hpp"
#include "core/spelling.hpp"
#include "core/stopwatch.hpp"
#include "core/text_file.hpp"
#include "core/wall_phases.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/whole_jobs.hpp"
#include "drivers/examples/example_files.hpp"
#include "drivers/io/files.hpp"
#include "drivers/io/trial_folder.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

/// Returns the exit status, or 128 plus the number of a signal. What our own MPI has left in the environment would
/// mislead the command's.
int run_this_program(std::vector<std::string> words, const fs::path& log) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("OMPI_") && !variable.starts_with("PMI")) variables.push_back(*entry);
  }
  variables.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0666);
  pid_t child = 0;
  const fs::path program = fs::read_symlink("/proc/self/exe");
  const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child)
    throw ComputationError(
        fmt::format("cannot run '{}': {}", program.string(), std::strerror(error != 0 ? error : errno)));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string error_in(const fs::path& log) {
  std::istringstream lines(read_text_file(log));
  for (std::string line; std::getline(lines, line);) {
    if (line.find("error: ") != std::string::npos) return line;
  }
  return "no message";
}

double bytes_in(const fs::path& folder) {
  double bytes = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
    bytes += entry.is_regular_file() ? static_cast<double>(entry.file_size()) : 0;
  return bytes;
}

nlohmann::ordered_json time_job(const WholeJob& job, const BenchOptions& options) {
  using Json = nlohmann::ordered_json;
  if (!job.lacks.empty()) return {{"name", job.name}, {"status", "skipped"}, {"reason", "it needs " + job.lacks}};
  const TrialFolder folder;
  const OutputFolder results{folder / "out"};
  const fs::path file = job.example.empty() ? job.file : folder / (job.example + ".toml");
  for (const ExampleFile& example : example_files()) {
    if (example.name == job.example + ".toml") replace_file(file, example.text, Sync::no);
  }
  std::vector<std::string> words{"eddyline", "run", file, "--output", results.path};
  words.insert(words.end(), {"--device", options.device, "--threads", std::to_string(thread_count())});
  for (const std::vector<std::string>* overrides : {&job.overrides, &options.overrides}) {
    for (const std::string& assignment : *overrides) words.insert(words.end(), {"--set", assignment});
  }

  const Stopwatch watch;
  const int status = run_this_program(words, folder / "log");
  const double seconds = watch.seconds();
  if (status != 0) {
    return {{"name", job.name},
            {"status", "failed"},
            {"reason", fmt::format("exit status {}, {}", status, error_in(folder / "log"))}};
  }
  const Json summary = Json::parse(read_text_file(results.summary()));
  const JobCheck check = job.check(results);
  Json figures{{"name", job.name}, {"status", check.passes() ? "passed" : "wrong"}};
  for (const char* key : {"device", "device_name", "cells", "steps", "ns_per_cell_step", "phases"})
    figures[key] = summary.at(key);
  figures["phases"]["exit"] = seconds - summary.at("seconds_total").get<double>();
  figures["seconds"] = seconds;
  figures["seconds_outside_steps"] = seconds - summary.at("phases").at("steps").get<double>();
  if (job.target_seconds > 0 && options.size.value_or(full_job_size) == full_job_size)
    figures["target_seconds"] = job.target_seconds;
  figures["written_bytes_per_cell"] = bytes_in(results.path) / summary.at("cells").get<double>();
  figures["check"] = {{"what", check.what}, {"value", check.value}, {"least", check.least}, {"most", check.most}};
  return figures;
}

std::string describe_job(const nlohmann::ordered_json& job) {
  const auto text = [](const nlohmann::ordered_json& value) { return value.get<std::string>(); };
  const auto number = [](const nlohmann::ordered_json& value) { return value.get<double>(); };
  if (job.contains("reason"))
    return fmt::format("{}: {}: {}\n\n", text(job["name"]), text(job["status"]), text(job["reason"]));
  std::string names;
  std::string seconds;
  for (const auto& [name, value] : job["phases"].items()) {
    const std::size_t width = std::max<std::size_t>(name.size(), 6);
    names += fmt::format("  {:>{}}", name, width);
    seconds += fmt::format("  {:{}.2f}", number(value), width);
  }
  const nlohmann::ordered_json& check = job["check"];
  return fmt::format(
      "{}: {:.2f} s{}, {:.2f} s outside its steps, on {}\n"
      "  {:.0f} cells, {:.0f} steps, {:.2f} ns per cell and step, {:.1f} bytes per cell written\n{}\n{}\n"
      "  {}: {} is {:.7g}, and must be from {:.7g} to {:.7g}\n\n",
      text(job["name"]), number(job["seconds"]),
      job.contains("target_seconds") ? fmt::format(" (target {} s)", number(job["target_seconds"])) : "",
      number(job["seconds_outside_steps"]), text(job["device_name"]), number(job["cells"]), number(job["steps"]),
      number(job["ns_per_cell_step"]), number(job["written_bytes_per_cell"]), names, seconds, text(job["status"]),
      text(check["what"]), number(check["value"]), number(check["least"]), number(check["most"]));
}

/// Those that `--problem` names, in its order, or all.
std::vector<WholeJob> chosen_jobs(const BenchOptions& options) {
  std::vector<WholeJob> all = whole_jobs(options);
  if (!options.problem) return all;
  std::vector<std::string> known(all.size());
  std::ranges::transform(all, known.begin(), &WholeJob::name);
  std::vector<WholeJob> chosen;
  std::istringstream names(*options.problem + ',');
  for (std::string name; std::getline(names, name, ',');) {
    const auto job = std::ranges::find(all, lower_case(name), &WholeJob::name);
    if (job == all.end())
      throw InputError({"--problem"}, fmt::format("there is no job '{}'", name), spelling_hint(name, known));
    chosen.push_back(*job);
  }
  return chosen;
}

}  // namespace

void bench_jobs(const BenchOptions& options, const Communicator& communicator) {
  if (communicator.size() > 1)
    throw InputError({}, "the benchmark 'jobs' starts its runs itself, on one rank each", "leave mpirun out");
  if (!options.case_file.empty() || !options.solver_file.empty())
    throw InputError({}, "the benchmark 'jobs' has its own cases and solvers", "change them with --set");
  nlohmann::ordered_json json{{"benchmark", options.name},
                              {"size", options.size.value_or(full_job_size)},
                              {"threads", thread_count()},
                              {"jobs", nlohmann::ordered_json::array()}};
  std::string faulty;
  for (const WholeJob& job : chosen_jobs(options)) {
    const nlohmann::ordered_json& figures = json["jobs"].emplace_back(time_job(job, options));
    if (figures["status"] == "failed" || figures["status"] == "wrong")
      faulty += (faulty.empty() ? "" : ", ") + job.name;
    if (!options.json) fmt::print("{}", describe_job(figures));
    std::fflush(stdout);
  }
  if (options.json) fmt::print("{}\n", json.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace));
  if (!faulty.empty()) throw ComputationError("these jobs failed, or have a wrong result: " + faulty);
}

}  // namespace eddyline
