/// How the solver benchmarks time a solve.
#pragma once

#include <vector>

#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/trilinos/trilinos_peer.hpp"
#include "drivers/simulation/kernel_table.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

/// Unless a solver file gives one. It is relative, and in the 2-norm.
constexpr Real bench_tolerance = 1e-8;

struct ProfiledSolve {
  TimedSolve solve;   ///< Without the time of the set-up.
  Real residual = 0;  ///< Relative, as the solver recomputed it.
  KernelTable table;
};

/// Solves from zero. The first solve allocates, and has each of its kernels timed. Unless it takes many seconds, the
/// time is the best of a few more. Collective.
ProfiledSolve time_solve(Device& device, LinearSolver& solver, const std::vector<Real>& b, Real tolerance);

/// The table without the lines that speak of time steps.
std::string rows_as_text(const KernelTable& table);

/// Adds the kernels of a solve, its traffic and its memory. Collective.
void add_solve_kernels(Device& device, const Communicator& communicator, KernelTable table, BenchReport& report);

}  // namespace eddyline
