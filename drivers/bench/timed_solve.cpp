#include "drivers/bench/timed_solve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/quantities.hpp"

namespace eddyline {

ProfiledSolve time_solve(Device& device, LinearSolver& solver, const std::vector<Real>& b, Real tolerance) {
  const Distribution& rows = solver.rows();
  const Communicator& communicator = rows.communicator();
  ProfiledSolve result{.solve = {.seconds_solve = std::numeric_limits<double>::infinity()}};
  const Real norm_of_b = std::sqrt(host_dot(b, b, communicator));
  Array<Real> on_device(device, b);
  Array<Real> x(device, solver.vector_size());
  const std::vector<Real> zeros(x.size(), 0);

  const auto seconds_of_solve = [&](bool is_profiled) {
    x.upload(zeros);
    device.profile().reset();
    device.set_timing(is_profiled);
    communicator.barrier();
    const Stopwatch watch;
    const SolveReport report = solver.solve(on_device.view(), tolerance * norm_of_b, x.view());
    device.wait(Stream::main);
    if (!report.converged()) throw ComputationError("the solve failed: " + report.failure);
    result.solve.iterations = report.iterations;
    result.residual = report.residual / norm_of_b;
    return watch.seconds();
  };
  for (int repeat = 0; repeat < (device.kind() == DeviceKind::gpu ? 6 : 2); ++repeat) {
    result.solve.seconds_solve = std::min(result.solve.seconds_solve, communicator.max(seconds_of_solve(false)));
  }
  const double seconds = seconds_of_solve(true);
  device.set_timing(false);
  result.table = tabulate_kernels(device, {1, seconds, seconds}, static_cast<Index>(rows.total()), communicator);
  result.solve.x = x.download(0, rows.owned());
  return result;
}

void add_solve_kernels(Device& device, const Communicator& communicator, KernelTable table, BenchReport& report) {
  table.bandwidth = measure_bandwidth(device, communicator);
  double bytes = 0;
  long launches = 0;
  for (const KernelRow& row : table.rows) {
    bytes += row.cost.bytes;
    launches += row.calls;
  }
  const std::string text = to_text(table);
  report.text += "\n" + text.substr(0, text.find("\n\n"));  // The lines below the rows speak of time steps.
  report.text += fmt::format("\n\nA solve has {} launches and moves {}, {:.0f} bytes per row\n", launches,
                             describe_bytes(bytes), bytes / table.cells);
  report.text += fmt::format("Device memory: {:.3f} GB at most; a copy runs at {:.1f} GB/s\n", table.peak_bytes / 1e9,
                             table.bandwidth / 1e9);
  report.json.update({{"launches", launches},
                      {"bytes_moved", bytes},
                      {"peak_device_bytes", table.peak_bytes},
                      {"copy_bandwidth", table.bandwidth},
                      {"kernels", to_json(table)["kernels"]}});
}

}  // namespace eddyline
