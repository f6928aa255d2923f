/// How the benchmarks time their work. NVIDIA's profilers show it as the range "timed". Every call is collective.
#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <vector>

#include "core/stopwatch.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/trilinos/trilinos_peer.hpp"
#include "drivers/simulation/kernel_table.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {

/// Of the slowest rank, until its device has finished too.
inline double seconds_of(Device& device, const Communicator& communicator, const std::function<void()>& work) {
  const NamedRange range("timed");
  device.wait(Stream::main);
  communicator.barrier();
  const Stopwatch watch;
  work();
  device.wait(Stream::main);
  return communicator.max(watch.seconds());
}

/// The least of that many rounds.
inline double best_seconds_of(Device& device, const Communicator& communicator, int rounds,
                              const std::function<void()>& work) {
  double least = std::numeric_limits<double>::infinity();
  for (int round = 0; round < rounds; ++round) least = std::min(least, seconds_of(device, communicator, work));
  return least;
}

/// Times each kernel of some work on that many rows.
inline KernelTable profile_of(Device& device, const Communicator& communicator, GlobalIndex rows,
                              const std::function<void()>& work) {
  device.profile().reset();
  device.set_timing(true);
  const double seconds = seconds_of(device, communicator, work);
  device.set_timing(false);
  return tabulate_kernels(device, {1, seconds, seconds}, rows, communicator);
}

/// Unless a solver file gives one. It is relative, and in the 2-norm.
constexpr Real bench_tolerance = 1e-8;

struct ProfiledSolve : TimedSolve {
  Real residual = 0;  ///< Relative, as the solver recomputed it.
  KernelTable table;
};

/// Solves from zero. The first solve allocates, and has each of its kernels timed. Unless it takes many seconds, the
/// time is the best of a few more. Collective.
ProfiledSolve time_solve(Device& device, LinearSolver& solver, double seconds_setup, const std::vector<Real>& b,
                         Real tolerance);

/// The table without the lines that speak of time steps.
std::string rows_as_text(const KernelTable& table);

/// Adds the kernels of a solve, its traffic and its memory. Collective.
void add_solve_kernels(Device& device, const Communicator& communicator, KernelTable table, BenchReport& report);

}  // namespace eddyline
