/// The benchmarks behind `eddyline bench`. Each is collective, and throws `ComputationError` if its result is wrong.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "core/device/device.hpp"
#include "drivers/bench/bench.hpp"
#include "drivers/case/case.hpp"
#include "kernels/krylov/linear_system.hpp"

namespace eddyline {

/// The same figures, for a person and for a script.
struct BenchReport {
  std::string text;
  nlohmann::ordered_json json;
};

/// SpMV, AXPY and DOT, beside cuSPARSE on a GPU and Tpetra on the CPU.
BenchReport bench_kernels(const BenchOptions& options, Device& device, const Communicator& communicator);

/// A set-up and one solve from zero, and for J(n) another after new values. Unless a solver file is given, MueLu's
/// hierarchy solves the same system, and on the CPU plain Tpetra, Belos and MueLu.
BenchReport bench_amg(const BenchOptions& options, Device& device, const Communicator& communicator);

/// A cavity's pressure system through the C interface: new values in, a solve, and the solution out.
BenchReport bench_library(const BenchOptions& options, Device& device, const Communicator& communicator);

/// One solve from zero on a block grid, with each preconditioner.
BenchReport bench_blocks(const BenchOptions& options, Device& device, const Communicator& communicator);

/// A case's time loop, without its result files.
BenchReport bench_step(const BenchOptions& options, Device& device, const Communicator& communicator);

/// A product, or a case's steps, on one rank that sends its periodic sides to itself.
BenchReport bench_overlap(const BenchOptions& options, Device& device, const Communicator& communicator);

/// The steps that `eddyline estimate` counts, on 1, 2, 4 and so on of the ranks, beside its predictions and a copy.
BenchReport bench_scaling(const BenchOptions& options, Device& device, const Communicator& communicator);

/// Measures what `eddyline estimate` needs to know of this machine, and writes it to a file.
BenchReport bench_machine(const BenchOptions& options, Device& device, const Communicator& communicator);

/// Whole runs, from launch to exit. It prints each as it ends, and leaves the device to them.
void bench_jobs(const BenchOptions& options, const Communicator& communicator);

// What `--size`, `--case` and `--set` make of a problem. Every call is collective, and throws `InputError`.

/// Refuses a cube of n^3 rows that is sure not to fit on the host.
void require_room_for_cube(int n, double bytes_per_row, const Communicator& communicator);

/// The case of `--case`. `--size` gives its box that many cells along each axis.
Case bench_case(const BenchOptions& options);

struct BenchMatrix {
  std::string name;  ///< "P(200)", or the case file.
  LinearSystem system;
  SolverSettings solver;  ///< From `--solver`, or else from the case.
};

/// P(size); or with a case, the Laplacian of its mesh with the conditions of its pressure.
BenchMatrix bench_matrix(const BenchOptions& options, int default_size, const Communicator& communicator);

}  // namespace eddyline
