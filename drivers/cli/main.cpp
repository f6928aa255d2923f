/// The command line of `eddyline`, and its exit status.

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <eddyline/solver.hpp>
#include <exception>
#include <limits>
#include <new>

#include "core/parallel/mpi_session.hpp"
#include "core/parallel/pages.hpp"
#include "core/parallel/threads.hpp"
#include "core/spelling.hpp"
#include "discretization/input/placing.hpp"
#include "drivers/bench/bench.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/simulation/interruption.hpp"

namespace eddyline {
namespace {

constexpr int bad_input = 2;
constexpr int failed = 3;
constexpr int most_threads = 1024;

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

void add_threads(CLI::App& command) {
  if (command.get_option_no_throw("--threads") != nullptr) return;
  command
      .add_option_function<int>("--threads", set_thread_count,
                                "Host threads of a rank; by default its share of the cores that it may use")
      ->type_name("N")
      ->check(CLI::Range(1, most_threads).description(""));
}

void add_json(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON object"); }

void add_overlap(CLI::App& command, Communicator& world) {
  command.add_flag_callback(
      "--no-overlap", [&] { world = world.with({.overlaps = false}); },
      "Exchange halos before the work, and not beside it");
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

/// Once the whole line is parsed, the command that it names calls `action` with the options that are returned here.
template <class Options>
std::pair<CLI::App*, Options&> add_command(CLI::App& app, const char* name, const char* help,
                                           void (*action)(const Options&, const Communicator&),
                                           const Communicator& world) {
  const auto options = std::make_shared<Options>();
  return {app.add_subcommand(name, help)->callback([options, action, &world] { action(*options, world); }), *options};
}

void add_init(CLI::App& app, Communicator& world) {
  auto [command, options] = add_command(app, "init", "Copy a commented example to start from", init_example, world);
  command->add_option("EXAMPLE", options.example, "Without one, they are listed")->type_name("");
  command->add_option("--output", options.output, "The folder for its files; by default the working folder")
      ->type_name("DIR");
}

void add_run(CLI::App& app, Communicator& world) {
  auto [command, options] = add_command(app, "run", "Run a case", run_from_terminal, world);
  add_case(*command, options.input);
  add_device(*command, options.device);
  command->add_option("--output", options.output, "The folder for the results; by default the case's name plus .out")
      ->type_name("DIR");
  command->add_flag("--restart", options.restart, "Go on from the last checkpoint in the output folder");
  const auto set_wall_limit = [&limit = options.wall_limit](const std::string& text) {
    limit = with_place({"--wall-limit"}, [&] { return parse_duration(text); });
  };
  command
      ->add_option_function<std::string>("--wall-limit", set_wall_limit,
                                         "Stop with a checkpoint after this long, such as 30m or 3:50:00")
      ->type_name("DURATION");
  add_overlap(*command, world);
}

void add_report(CLI::App& app, Communicator& world) {
  auto [command, options] =
      add_command(app, "report", "Write a run's report.html anew, with curves to compare", report_results, world);
  command->add_option("DIR", options.folder, "The run's output folder")->type_name("")->required();
  command
      ->add_option("--reference", options.references, "A CSV file with columns named as the history's or a profile's")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

void add_estimate(CLI::App& app, Communicator& world) {
  auto [command, options] =
      add_command(app, "estimate", "Predict a case's time and memory on many ranks", estimate_case, world);
  add_case(*command, options.input);
  constexpr int most_ranks = 1'000'000;
  command->add_option("--ranks", options.ranks, "The numbers of ranks; by default 1, 2, 4 and so on to 256")
      ->type_name("N,N,...")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Range(1, most_ranks).description(""));
  add_optional(*command, "--machine", "FILE", options.machine,
               "From 'bench machine'; by default this machine is measured");
  add_optional(*command, "--cells", "N", options.cells,
               "Predict for the case's mesh refined to this many cells, such as 2e9");
  add_optional(*command, "--threads", "N", options.threads,
               "Of each of those ranks; by default they share a node's cores")
      ->check(CLI::Range(1, most_threads).description(""));
  command->add_flag("--weak", options.is_weak, "Give each rank all those cells");
  add_device(*command, options.device);
  add_json(*command, options.json);
}

void add_check(CLI::App& app, Communicator& world) {
  auto [command, options] =
      add_command(app, "check", "Check a case; show its memory and the cell that limits its step", check_case, world);
  add_case(*command, options);
}

void add_partition(CLI::App& app, Communicator& world) {
  auto [command, options] = add_command(
      app, "partition", "Cut a case's mesh file once, for any number of ranks to load", partition_mesh, world);
  add_case(*command, options.input);
  command->add_option("--output", options.output, "The file to write; by default the case's name plus .mesh.h5")
      ->type_name("FILE");
}

void add_mesh(CLI::App& app, Communicator& world) {
  auto [command, options] =
      add_command(app, "mesh", "Show a mesh's size, boundaries and quality, or a solid's facts", show_mesh, world);
  command->add_option("FILE", options.file, "A mesh file, an OpenFOAM case or polyMesh folder, or an STL or OBJ file")
      ->type_name("")
      ->required();
  add_json(*command, options.json);
}

void add_solve(CLI::App& app, Communicator& world) {
  auto [command, options] = add_command(app, "solve", "Solve a linear system", solve_system, world);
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
}

void add_bench(CLI::App& app, Communicator& world) {
  auto [command, options] =
      add_command(app, "bench", "Time whole jobs, kernels, solvers, a step, overlap or scaling, or measure the machine",
                  run_bench, world);
  command->add_option("NAME", options.name, "jobs, kernels, amg, library, blocks, step, overlap, scaling or machine")
      ->required();
  add_optional(*command, "--size", "N", options.size, "The size of its problem")
      ->check(CLI::Range(1, std::numeric_limits<int>::max()).description(""));
  add_device(*command, options.device);
  add_json(*command, options.json);
  command->add_option("--case", options.case_file, "The case whose steps are timed")->type_name("FILE");
  add_overrides(*command, options.overrides);
  command->add_option("--skip", options.skipped_steps, "Leaves the first steps of the benchmark 'step' untimed")
      ->type_name("N")
      ->check(CLI::NonNegativeNumber);
  command->add_option("--solver", options.solver_file, "The settings of the pressure solver")->type_name("FILE");
  command
      ->add_option("--problem", options.problem,
                   "P or J; for the benchmark 'blocks' also long, sphere or bundle; for 'jobs' a list of them")
      ->type_name("NAME");
  add_optional(*command, "--output", "FILE", options.output, "Of the benchmark 'machine'; by default machine.json");
  add_optional(*command, "--machine", "FILE", options.machine,
               "For the benchmark 'scaling'; by default it is measured");
  const auto add_input = [bench = command](const char* name, std::string& file, const char* help) {
    bench->add_option(name, file, help)->type_name("FILE")->check(CLI::ExistingFile.description(""));
  };
  add_input("--ahmed-mesh", options.ahmed_mesh, "For the benchmark 'jobs': the mesh of the example 'ahmed'");
  add_input("--drivaer", options.drivaer_case, "Likewise: the case of the DrivAer car, beside its surfaces");
  add_input("--dissipation", options.dissipation_file,
            "Likewise: the Taylor-Green vortex's dissipation over t, as CSV");
  add_overlap(*command, world);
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

void carry_out(int argc, char** argv) {
  Communicator world = Communicator::world();
  CLI::App app("Large-eddy simulation on CPUs and GPUs. For several ranks: mpirun -n N eddyline ...", "eddyline");
  app.set_version_flag("--version", "eddyline " EDDYLINE_VERSION);
  app.require_subcommand(1);
  for (const auto add :
       {add_init, add_run, add_report, add_check, add_partition, add_mesh, add_estimate, add_solve, add_bench})
    add(app, world);
  for (CLI::App* command : app.get_subcommands({})) add_threads(*command);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // --help or --version
    if (world.is_root()) app.exit(request);
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app);
    throw InputError({}, error.what(), "see 'eddyline --help' for the commands, and 'eddyline COMMAND --help' for one");
  }
}

}  // namespace
}  // namespace eddyline

int main(int argc, char** argv) {
  using namespace eddyline;
  std::signal(SIGXFSZ, SIG_IGN);  // A file that meets its limit is then an error like a full disk.
  reuse_freed_pages();
  const MpiSession session;
  try {
    carry_out(argc, argv);
    return 0;
  } catch (const InputError& error) {
    return session.fail(error.describe(), bad_input);
  } catch (const Error& error) {
    return session.fail(error.describe(), failed);
  } catch (const SolverError& error) {
    return session.fail(fmt::format("error: {}", error.what()),
                        error.status() == EDDYLINE_BAD_INPUT ? bad_input : failed);
  } catch (const std::bad_alloc&) {
    return session.fail("error: the host is out of memory", failed);
  } catch (const std::exception& error) {
    return session.fail(fmt::format("error: {}", error.what()), failed);
  }
}
