/// `eddyline solve`, through the library's own interface.

#include <fmt/core.h>

#include <cmath>
#include <eddyline/solver.hpp>

#include "core/memory/large_vector.hpp"
#include "core/parallel/collective.hpp"
#include "core/stopwatch.hpp"
#include "drivers/cli/commands.hpp"
#include "drivers/io/files.hpp"
#include "drivers/solver_api/saved_system.hpp"
#include "kernels/matrices/csr_algebra.hpp"

namespace eddyline {
namespace {

WholeSystem read_system(const SolveOptions& options) {
  const bool is_dump = std::filesystem::is_directory(options.matrix);
  MarketSystem saved = is_dump ? MarketSystem() : read_market_system(options.matrix);
  WholeSystem system = is_dump ? read_dump(options.matrix) : WholeSystem{std::move(saved.matrix), std::move(saved.b)};
  const GlobalIndex rows = system.matrix.rows;
  if (rows != system.matrix.columns) {
    throw InputError({options.matrix}, fmt::format("the matrix is {} by {}, not square", rows, system.matrix.columns));
  }
  if (std::ssize(system.matrix.entries) < rows / 2) throw InputError({options.matrix}, "most rows have no entry");
  system.b.resize(rows, 1);
  if (!options.right_hand_side.empty()) system.b = read_market_vector(options.right_hand_side, rows);
  if (options.tolerance || !options.right_hand_side.empty()) system.x.clear();
  system.x.resize(rows, 0);
  if (is_dump) return system;  // A replay sees what the library saw.
  unify_row_signs(system);
  restore_singular_regions(system);
  return system;
}

void set_own_rows(const Triplets& matrix, Range own, Solver& solver) {
  const auto for_each_own = [&](const auto& visit) {
    for (const Triplets::Entry& entry : matrix.entries) {
      if (own.contains(static_cast<Index>(entry.row))) visit(entry.row - own.begin, entry);
    }
  };
  std::vector<Index> start(own.size() + 1);
  for_each_own([&](Offset row, const Triplets::Entry& /*entry*/) { ++start[row + 1]; });
  const Index entries = checked_index(std::accumulate(start.begin(), start.end(), Offset{0}));
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<GlobalIndex> columns = large_vector<GlobalIndex>(entries);
  std::vector<Real> values = large_vector<Real>(entries);
  std::vector<Index> next = start;
  for_each_own([&](Offset row, const Triplets::Entry& entry) {
    columns[next[row]] = entry.column;
    values[next[row]++] = entry.value;
  });
  solver.set(eddyline_csr{
      .rows = own.size(), .row_start = start.data(), .columns64 = columns.data(), .values = values.data()});
}

Real two_norm(const std::vector<Real>& x) {
  return std::accumulate(x.begin(), x.end(), 0.0, [](Real norm, Real entry) { return std::hypot(norm, entry); });
}

Real relative_residual(const WholeSystem& system) {
  std::vector<Real> r = system.b;
  for (const Triplets::Entry& entry : system.matrix.entries) r[entry.row] -= entry.value * system.x[entry.column];
  return two_norm(system.b) > 0 ? two_norm(r) / two_norm(system.b) : two_norm(r);
}

struct TimedResult {
  eddyline_stop stop;
  SolverResult result;
  double seconds_setup;
  double seconds_solve;
};

/// Every rank has the whole system, and gives the library an even share of it.
TimedResult solve_shares(const SolveOptions& options, const Communicator& communicator, WholeSystem& system) {
  Solver solver({.device = options.device.c_str(),
                 .settings_file = options.solver_file.empty() ? nullptr : options.solver_file.c_str(),
                 .single_matrix = 1,
                 .ranks = EDDYLINE_MPI_WORLD,
                 .ranks_per_solver = options.ranks_per_solver});
  TimedResult timed{.stop = system.stop.value_or(solver.default_stop())};
  if (options.tolerance) timed.stop = {.relative = *options.tolerance};

  const auto first_row = [&](int rank) { return static_cast<Index>(system.matrix.rows * rank / communicator.size()); };
  const Range own{first_row(communicator.rank()), first_row(communicator.rank() + 1)};
  const Stopwatch setup;
  set_own_rows(system.matrix, own, solver);
  timed.seconds_setup = setup.seconds();
  std::vector<Real> x(system.x.begin() + own.begin, system.x.begin() + own.end);
  const Stopwatch solve;
  timed.result = solver.solve(system.b.data() + own.begin, timed.stop, x.data());
  timed.seconds_solve = solve.seconds();
  system.x = communicator.all_gather_lists(x).values;
  return timed;
}

void print_result(const SolveOptions& options, const WholeSystem& system, const TimedResult& timed) {
  const SolverResult& result = timed.result;
  if (options.json) {
    const nlohmann::ordered_json json{{"rows", system.matrix.rows},
                                      {"converged", result.converged()},
                                      {"iterations", result.iterations},
                                      {"residual", relative_residual(system)},
                                      {"solution_norm", two_norm(system.x)},
                                      {"seconds_setup", timed.seconds_setup},
                                      {"seconds_solve", timed.seconds_solve},
                                      {"norm", norm_names.at(timed.stop.norm)},
                                      {"initial_norm", result.initial_residual},
                                      {"final_norm", result.residual},
                                      {"singular_regions", result.singular_regions}};
    return fmt::print("{}\n", json.dump(2));
  }
  fmt::print("{}: {} rows, {} after {} iterations\n", options.matrix, system.matrix.rows,
             result.converged() ? "converged" : "not converged", result.iterations);
  fmt::print("Residual in the {}: from {:.6g} to {:.6g}; the bounds are {:g}, or {:g} of the first\n",
             norm_names.at(timed.stop.norm), result.initial_residual, result.residual, timed.stop.absolute,
             timed.stop.relative);
  fmt::print("|b - A x| / |b| = {:.3g}, |x| = {:.9g}\n", relative_residual(system), two_norm(system.x));
  fmt::print("Set-up {:.3g} s, solve {:.3g} s\n", timed.seconds_setup, timed.seconds_solve);
}

void require_solution_file(const SolveOptions& options) {
  std::vector<std::filesystem::path> inputs{options.matrix, options.right_hand_side, options.solver_file};
  for (const char* name : {"rhs.mtx", "guess.mtx"}) inputs.push_back(std::filesystem::path(options.matrix) / name);
  require_output_file(options.solution_file, {"a solution", "%%MatrixMarket matrix array real general\n"}, inputs);
}

}  // namespace

void solve_system(const SolveOptions& options, const Communicator& communicator) {
  if (options.tolerance && !(*options.tolerance > 0 && std::isfinite(*options.tolerance))) {
    throw InputError({"--tolerance"}, "it must be a number above zero");
  }
  if (!options.solution_file.empty()) on_root(communicator, [&] { require_solution_file(options); });
  WholeSystem system;
  collective_try(communicator, [&] { system = read_system(options); });
  const TimedResult timed = solve_shares(options, communicator, system);
  on_root(communicator, [&] {
    print_result(options, system, timed);
    if (!options.solution_file.empty()) write_market_vector(system.x, options.solution_file);
  });
  if (!timed.result.converged()) throw ComputationError("the solve failed: " + timed.result.failure);
}

}  // namespace eddyline
