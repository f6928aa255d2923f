/// The command line of `eddyline`, and its exit status.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <exception>
#include <limits>
#include <new>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/parallel/mpi_session.hpp"
#include "core/spelling.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/bench/bench.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/simulation/devices.hpp"
#include "drivers/simulation/interruption.hpp"

namespace eddyline {
namespace {

constexpr int bad_input = 2;
constexpr int failed = 3;

void add_overrides(CLI::App& command, std::vector<std::string>& overrides) {
  command.add_option("--set", overrides, "Change a key of the case; VALUE is TOML, or a bare word")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
}

void add_case(CLI::App& command, CaseOptions& options) {
  command.add_option("CASE", options.file, "The case file")->type_name("")->required();
  add_overrides(command, options.overrides);
}

void add_device(CLI::App& command, std::string& device) {
  command.add_option("--device", device, "auto takes a GPU if every rank has one")->type_name("auto|cpu|gpu");
}

void add_json(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON object"); }

void add_overlap(CLI::App& command, HaloMode& mode) {
  command.add_flag_callback(
      "--no-overlap", [&] { mode.overlaps = false; }, "Exchange halos before the work, and not beside it");
}

/// An option that may be left out.
template <class T>
CLI::Option* add_optional(CLI::App& command, const char* name, const char* type, std::optional<T>& value,
                          const char* help) {
  return command
      .add_option_function<T>(
          name, [&](const T& given) { value = given; }, help)
      ->type_name(type);
}

CLI::App* add_init(CLI::App& app, InitOptions& options) {
  CLI::App* command = app.add_subcommand("init", "Copy a commented example to start from");
  command->add_option("EXAMPLE", options.example, "Without one, they are listed")->type_name("");
  command->add_option("--output", options.output, "The folder for its files; by default the working folder")
      ->type_name("DIR");
  return command;
}

CLI::App* add_run(CLI::App& app, RunOptions& options) {
  CLI::App* command = app.add_subcommand("run", "Run a case");
  add_case(*command, options.input);
  add_device(*command, options.device);
  command->add_option("--output", options.output, "The folder for the results; by default the case's name plus .out")
      ->type_name("DIR");
  command->add_flag("--restart", options.restart, "Go on from the last checkpoint in the output folder");
  const auto set_wall_limit = [&](const std::string& text) {
    options.wall_limit = with_place({"--wall-limit"}, [&] { return parse_duration(text); });
  };
  command
      ->add_option_function<std::string>("--wall-limit", set_wall_limit,
                                         "Stop with a checkpoint after this long, such as 30m or 3:50:00")
      ->type_name("DURATION");
  return command;
}

CLI::App* add_report(CLI::App& app, ReportOptions& options) {
  CLI::App* command = app.add_subcommand("report", "Write a run's report.html anew, with curves to compare");
  command->add_option("DIR", options.folder, "The run's output folder")->type_name("")->required();
  command
      ->add_option("--reference", options.references, "A CSV file with columns named as the history's or a profile's")
      ->type_name("FILE")
      ->allow_extra_args(false);
  return command;
}

CLI::App* add_estimate(CLI::App& app, EstimateOptions& options) {
  constexpr int most_ranks = 1'000'000;
  CLI::App* command = app.add_subcommand("estimate", "Predict a case's time and memory on many ranks");
  add_case(*command, options.input);
  command->add_option("--ranks", options.ranks, "The numbers of ranks; by default 1, 2, 4 and so on to 256")
      ->type_name("N,N,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, most_ranks).description(""));
  add_optional(*command, "--machine", "FILE", options.machine,
               "From 'bench machine'; by default this machine is measured");
  add_optional(*command, "--cells", "N", options.cells,
               "Predict for the case's mesh refined to this many cells, such as 2e9");
  command->add_flag("--weak", options.is_weak, "Give each rank all those cells");
  add_device(*command, options.device);
  add_json(*command, options.json);
  return command;
}

CLI::App* add_check(CLI::App& app, CaseOptions& options) {
  CLI::App* command = app.add_subcommand("check", "Check a case; show its memory and the cell that limits its step");
  add_case(*command, options);
  return command;
}

CLI::App* add_partition(CLI::App& app, PartitionOptions& options) {
  CLI::App* command = app.add_subcommand("partition", "Cut a case's mesh file once, for any number of ranks to load");
  add_case(*command, options.input);
  command->add_option("--output", options.output, "The file to write; by default the case's name plus .mesh.h5")
      ->type_name("FILE");
  return command;
}

CLI::App* add_mesh(CLI::App& app, MeshOptions& options) {
  CLI::App* command = app.add_subcommand("mesh", "Show a mesh's size, boundaries and quality, or a solid's facts");
  command->add_option("FILE", options.file, "A Gmsh, VTK or STL file, or an OpenFOAM polyMesh folder")
      ->type_name("")
      ->required();
  add_json(*command, options.json);
  return command;
}

CLI::App* add_solve(CLI::App& app, SolveOptions& options) {
  CLI::App* command = app.add_subcommand("solve", "Solve a linear system");
  command->add_option("MATRIX", options.matrix, "A Matrix Market file, or the folder of a dumped system")
      ->type_name("")
      ->required();
  command->add_option("--rhs", options.right_hand_side, "The right-hand side; by default ones")->type_name("FILE");
  command->add_option("--solver", options.solver_file, "Trilinos XML or AmgX settings")->type_name("FILE");
  add_optional(*command, "--tolerance", "T", options.tolerance, "Relative to the right-hand side, in the 2-norm");
  command->add_option("--output", options.solution_file, "Write the solution, as Matrix Market")->type_name("FILE");
  command->add_option("--ranks-per-solver", options.ranks_per_solver, "Merge the rows of this many ranks")
      ->type_name("N");
  add_device(*command, options.device);
  add_json(*command, options.json);
  return command;
}

CLI::App* add_bench(CLI::App& app, BenchOptions& options, std::string& device) {
  CLI::App* command = app.add_subcommand(
      "bench", "Time kernels, the pressure solver, a step, overlap or scaling, or measure the machine");
  command->add_option("NAME", options.name, "kernels, amg, library, blocks, step, overlap, scaling or machine")
      ->required();
  add_optional(*command, "--size", "N", options.size, "The size of its problem")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  add_device(*command, device);
  add_json(*command, options.json);
  command->add_option("--case", options.case_file, "The case whose steps are timed")->type_name("FILE");
  add_overrides(*command, options.overrides);
  command->add_option("--skip", options.skipped_steps, "Leaves the first steps of the benchmark 'step' untimed")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber);
  command->add_option("--solver", options.solver_file, "The settings of the pressure solver")->type_name("FILE");
  command->add_option("--problem", options.problem, "P or J; for the benchmark 'blocks' also long, sphere or bundle")
      ->type_name("NAME");
  add_optional(*command, "--output", "FILE", options.output, "Of the benchmark 'machine'; by default machine.json");
  add_optional(*command, "--machine", "FILE", options.machine,
               "For the benchmark 'scaling'; by default it is measured");
  return command;
}

/// Names the first word that the program, or its command, has no use for.
void refuse_unknown_words(const CLI::App& app) {
  for (const CLI::App* command : app.get_subcommands()) refuse_unknown_words(*command);
  if (app.remaining_size() == 0) return;
  const std::string word = app.remaining().front();
  std::vector<std::string> known;
  if (word.starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      if (option->nonpositional()) known.push_back(option->get_name());
    }
  } else {
    for (const CLI::App* command : app.get_subcommands({})) known.push_back(command->get_name());
  }
  throw InputError({}, fmt::format("'{}' does not take '{}'", app.get_name(), word), spelling_hint(word, known));
}

/// Returns whether a command is to be carried out: `--help` and `--version` are answered here.
bool parse(CLI::App& app, int argc, char** argv, const Communicator& communicator) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    if (communicator.is_root()) app.exit(request);
    return false;
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app);
    throw InputError({}, error.what(), "see 'eddyline --help' for the commands, and 'eddyline COMMAND --help' for one");
  }
  return true;
}

void carry_out(int argc, char** argv) {
  HaloMode halo_mode;
  InitOptions init;
  RunOptions run;
  ReportOptions report;
  EstimateOptions estimate;
  CaseOptions check;
  PartitionOptions partition;
  MeshOptions mesh;
  SolveOptions solve;
  BenchOptions bench;
  std::string bench_device = "auto";

  CLI::App app("Large-eddy simulation on CPUs and GPUs. For several ranks: mpirun -n N eddyline ...", "eddyline");
  app.set_version_flag("--version", "eddyline " EDDYLINE_VERSION);
  app.require_subcommand(1);
  const CLI::App* init_command = add_init(app, init);
  CLI::App* run_command = add_run(app, run);
  const CLI::App* report_command = add_report(app, report);
  const CLI::App* check_command = add_check(app, check);
  const CLI::App* partition_command = add_partition(app, partition);
  const CLI::App* mesh_command = add_mesh(app, mesh);
  const CLI::App* estimate_command = add_estimate(app, estimate);
  const CLI::App* solve_command = add_solve(app, solve);
  CLI::App* bench_command = add_bench(app, bench, bench_device);
  for (CLI::App* command : {run_command, bench_command}) add_overlap(*command, halo_mode);
  if (!parse(app, argc, argv, Communicator::world())) return;

  const Communicator world = Communicator::world().with(halo_mode);
  if (init_command->parsed()) init_example(init, world);
  if (run_command->parsed()) run_from_terminal(run, world);
  if (report_command->parsed()) report_results(report, world);
  if (check_command->parsed()) check_case(check, world);
  if (partition_command->parsed()) partition_mesh(partition, world);
  if (mesh_command->parsed()) show_mesh(mesh, world);
  if (estimate_command->parsed()) estimate_case(estimate, world);
  if (solve_command->parsed()) solve_system(solve, world);
  if (bench_command->parsed()) run_bench(bench, *choose_device(bench_device, world), world);
}

}  // namespace
}  // namespace eddyline

int main(int argc, char** argv) {
  using namespace eddyline;
  std::signal(SIGXFSZ, SIG_IGN);  // A file that meets its limit is then an error like a full disk.
  const MpiSession session;
  try {
    carry_out(argc, argv);
    return 0;
  } catch (const InputError& error) {
    return session.fail(error.describe(), bad_input);
  } catch (const Error& error) {
    return session.fail(error.describe(), failed);
  } catch (const std::bad_alloc&) {
    return session.fail("error: the host is out of memory", failed);
  } catch (const std::exception& error) {
    return session.fail(fmt::format("error: {}", error.what()), failed);
  }
}
