/// The benchmarks behind `eddyline bench`. Each is collective, and throws `ComputationError` if its result is wrong.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "drivers/bench/bench.hpp"

namespace eddyline {

/// The same figures, for a person and for a script.
struct BenchReport {
  std::string text;
  nlohmann::ordered_json json;
};

/// SpMV, AXPY and DOT, beside cuSPARSE on a GPU and Tpetra on the CPU.
BenchReport bench_kernels(const BenchOptions& options, Device& device, const Communicator& communicator);

/// One solve from zero, and for J(n) another after new values. On the CPU, plain Tpetra, Belos and MueLu solve the same
/// system.
BenchReport bench_amg(const BenchOptions& options, Device& device, const Communicator& communicator);

/// A cavity's pressure system through the C interface: new values in, a solve, and the solution out.
BenchReport bench_library(const BenchOptions& options, Device& device, const Communicator& communicator);

/// One solve from zero on a block grid, with each preconditioner.
BenchReport bench_blocks(const BenchOptions& options, Device& device, const Communicator& communicator);

/// A case's time loop, without its result files.
BenchReport bench_step(const BenchOptions& options, Device& device, const Communicator& communicator);

/// A product, or a case's steps, on one rank that sends its periodic sides through MPI.
BenchReport bench_overlap(const BenchOptions& options, Device& device, const Communicator& communicator);

/// The steps that `eddyline estimate` counts, on 1, 2, 4 and so on of the ranks, beside its predictions and a copy.
BenchReport bench_scaling(const BenchOptions& options, Device& device, const Communicator& communicator);

/// Measures what `eddyline estimate` needs to know of this machine, and writes it to a file.
BenchReport bench_machine(const BenchOptions& options, Device& device, const Communicator& communicator);

}  // namespace eddyline
