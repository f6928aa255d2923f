#include "drivers/bench/timed_work.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/device/launch.hpp"
#include "core/quantities.hpp"
#include "drivers/bench/host_reference.hpp"
#include "kernels/vectors/bandwidth.hpp"
#include "kernels/vectors/vector_kernels.hpp"

namespace eddyline {

ProfiledSolve time_solve(Device& device, LinearSolver& solver, double seconds_setup, const std::vector<Real>& b,
                         Real tolerance) {
  constexpr double long_solve = 10;
  const Distribution& rows = solver.rows();
  const Communicator& communicator = rows.communicator();
  const Real norm_of_b = std::sqrt(host_dot(b, b, communicator));
  Array<Real> on_device(device, b);
  Array<Real> x(device, solver.vector_size());

  ProfiledSolve result{{.seconds_setup = seconds_setup}};
  const auto solve = [&] {
    const SolveReport report = solver.solve(on_device.view(), tolerance * norm_of_b, x.view());
    if (!report.converged()) throw ComputationError("the solve failed: " + report.failure);
    result.iterations = report.iterations;
    result.residual = report.residual / norm_of_b;
  };
  result.table = profile_of(device, communicator, rows.total(), solve);
  double least = result.table.seconds;
  for (int repeat = 0; repeat < (device.kind() == DeviceKind::gpu ? 6 : 2) && least < long_solve; ++repeat) {
    launch(device, {0, rows.owned()}, Axpy<Real>{{}, {}, x.view()});
    least = std::min(least, seconds_of(device, communicator, solve));
  }
  result.seconds_solve = least;
  result.x = x.download(0, rows.owned());
  return result;
}

std::string rows_as_text(const KernelTable& table) {
  const std::string text = to_text(table);
  return text.substr(0, text.find("\n\n") + 1);
}

void add_solve_kernels(Device& device, const Communicator& communicator, KernelTable table, BenchReport& report) {
  table.bandwidth = measure_bandwidth(device, communicator);
  double bytes = 0;
  long launches = 0;
  for (const KernelRow& row : table.rows) {
    bytes += row.cost.bytes;
    launches += row.calls;
  }
  report.text += "\n" + rows_as_text(table);
  report.text += fmt::format("\nA solve has {} launches and moves {}, {:.0f} bytes per row\n", launches,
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
