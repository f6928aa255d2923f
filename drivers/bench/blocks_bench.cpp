#include <fmt/core.h>

#include <cmath>

#include "core/stopwatch.hpp"
#include "discretization/poisson/blocks/block_solver.hpp"
#include "drivers/bench/bench_input.hpp"
#include "drivers/bench/block_problems.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/timed_solve.hpp"

namespace eddyline {
namespace {

using Smoother = BlockMultigridSettings::Smoother;

/// Beyond it, MueLu takes minutes to set up, and Jacobi to solve on the CPU.
constexpr GlobalIndex most_algebraic_rows = 1 << 24;

/// The default comes last, so that its kernels are shown.
std::vector<SolverSettings> solvers_for(const BenchOptions& options, GlobalIndex rows, DeviceKind device) {
  if (!options.solver_file.empty())
    return {read_solver_settings(options.solver_file, PreconditionerType::block_multigrid)};
  std::vector<SolverSettings> solvers;
  if (rows <= most_algebraic_rows || device == DeviceKind::gpu) {
    solvers.push_back({.max_iterations = 100000, .preconditioner = PreconditionerType::jacobi});
  }
  if (rows <= most_algebraic_rows) solvers.push_back({.preconditioner = PreconditionerType::muelu});
  for (const Smoother smoother : {Smoother::red_black, Smoother::cache_reuse}) {
    solvers.push_back({.preconditioner = PreconditionerType::block_multigrid, .block_multigrid = {smoother}});
  }
  return solvers;
}

}  // namespace

BenchReport bench_blocks(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (!options.case_file.empty()) throw InputError({"--case"}, "this benchmark takes no case", "choose with --problem");
  const int n = options.size.value_or(device.kind() == DeviceKind::gpu ? 256 : 64);
  const std::string kind = options.problem.value_or("P");
  require_room_for_cube(n, kind == "bundle" ? 400 : 60, communicator);
  const BlockProblem problem(kind, n, communicator);
  const blocks::BlockSystem& system = problem.system();
  blocks::LeafStencil stencil(device, problem.topology(), system.coefficients, 1);
  const blocks::DeviceCoefficients<Real> coefficients(device, system.coefficients);

  const std::string name = fmt::format("{}({})", kind, n);
  const GlobalIndex rows = problem.topology().rows().total();
  BenchReport report{.text = fmt::format("{} on blocks: {} rows, from zero\n\n{:42} {:>10} {:>9} {:>9} {:>10}\n", name,
                                         rows, "", "iterations", "residual", "set-up/s", "solve/ms"),
                     .json = {{"matrix", name}, {"rows", rows}}};
  if (problem.share_left_out() > 0) {
    report.text.insert(report.text.find('\n'),
                       fmt::format(". Solids save {:.1f}% of the leaves", 100 * problem.share_left_out()));
    report.json["share_of_leaves_saved"] = problem.share_left_out();
  }
  KernelTable table;
  for (const SolverSettings& settings : solvers_for(options, rows, device.kind())) {
    const Stopwatch setup;
    const auto solver = blocks::make_block_solver(stencil, system, coefficients.view(), settings);
    const double seconds_setup = communicator.max(setup.seconds());
    const ProfiledSolve timed =
        time_solve(device, *solver, problem.right_hand_side(), settings.tolerance.value_or(bench_tolerance));
    table = timed.table;

    const Real product = host_dot(problem.right_hand_side(), timed.solve.x, communicator);
    report.text += fmt::format("{:42} {:10} {:9.2e} {:9.2f} {:10.2f}\n", describe(settings), timed.solve.iterations,
                               timed.residual, seconds_setup, 1e3 * timed.solve.seconds_solve);
    report.json["solvers"].push_back({{"solver", describe(settings)},
                                      {"iterations", timed.solve.iterations},
                                      {"residual", timed.residual},
                                      {"solution_dot_rhs", product},
                                      {"seconds_setup", seconds_setup},
                                      {"seconds_solve", timed.solve.seconds_solve}});
  }
  add_solve_kernels(device, communicator, table, report);
  return report;
}

}  // namespace eddyline
