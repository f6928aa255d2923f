/// What `--size`, `--case` and `--set` make of a benchmark's problem. Every call is collective, and throws
/// `InputError`.
#pragma once

#include <string>

#include "drivers/bench/bench.hpp"
#include "drivers/simulation/problem.hpp"
#include "kernels/krylov/linear_system.hpp"

namespace eddyline {

/// Refuses a cube of n^3 rows that is sure not to fit on the host.
void require_room_for_cube(int n, double bytes_per_row, const Communicator& communicator);

/// The case of `--case`. `--size` gives its box that many cells along each axis.
Case bench_case(const BenchOptions& options);
/// That case with its grid.
Problem bench_problem(const BenchOptions& options, const Communicator& communicator, const Device* device = nullptr);

struct BenchMatrix {
  std::string name;  ///< "P(200)", or the case file.
  LinearSystem system;
  SolverSettings solver;  ///< From `--solver`, or else from the case.
};

/// P(size); or with a case, the Laplacian of its mesh with the conditions of its pressure.
BenchMatrix bench_matrix(const BenchOptions& options, int default_size, const Communicator& communicator);

}  // namespace eddyline
