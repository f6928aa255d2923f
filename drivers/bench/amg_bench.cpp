#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "drivers/bench/bench_input.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/trilinos/trilinos_peer.hpp"
#include "drivers/quantities.hpp"
#include "drivers/simulation/kernel_table.hpp"
#include "kernels/solvers/linear_solver.hpp"

namespace eddyline {
namespace {

constexpr Real default_tolerance = 1e-8;

/// Ones for P(n). For a mesh, whose matrix may be singular, A times the cells' x coordinates.
std::vector<Real> right_hand_side(const LinearSystem& system, const Distribution& rows) {
  std::vector<Real> values(rows.owned(), 1);
  if (!rows.communicator().any(!system.volumes.empty())) return values;
  for (Index row = 0; row < rows.owned(); ++row) values[row] = system.coordinates[row * system.dimension];
  return host_product(system.matrix, rows, values);
}

class AmgBench {
 public:
  AmgBench(const BenchMatrix& matrix, Device& device, const Communicator& communicator)
      : system_(matrix.system),
        settings_(matrix.solver),
        tolerance_(settings_.tolerance.value_or(default_tolerance)),
        device_(device),
        communicator_(communicator),
        rows_(communicator, system_.matrix.rows()),
        b_(right_hand_side(system_, rows_)) {
    report_.json = {
        {"matrix", matrix.name}, {"rows", rows_.total()}, {"solver", describe(settings_)}, {"tolerance", tolerance_}};
    report_.text = fmt::format("{}: {} rows, {}, from zero to {:g}\n\n", matrix.name, rows_.total(),
                               describe(settings_), tolerance_);
    report_.text +=
        fmt::format("{:9} {:>10} {:>9} {:>9} {:>10}\n", "", "iterations", "residual", "set-up/s", "solve/ms");
  }

  BenchReport run() {
    report_.json.update(enter("eddyline", solve_on_device()));
    const bool has_peer = settings_.preconditioner == PreconditionerType::muelu && settings_.method == KrylovMethod::cg;
    if (device_.kind() == DeviceKind::cpu && has_peer) {
      report_.json["trilinos"] =
          enter("trilinos", solve_with_trilinos(communicator_.fortran_handle(), system_, settings_, b_, tolerance_));
    }
    table_.bandwidth = measure_bandwidth(device_, communicator_);
    add_kernels();
    return report_;
  }

 private:
  /// The first solve allocates, so the time is the best of a few. A last one has each of its kernels timed.
  TimedSolve solve_on_device() {
    const Stopwatch setup;
    LinearSolver solver(device_, communicator_, system_, settings_);
    TimedSolve result{.seconds_setup = setup.seconds(), .seconds_solve = std::numeric_limits<double>::infinity()};

    const Real target = tolerance_ * std::sqrt(host_dot(b_, b_, communicator_));
    Array<Real> b(device_, b_);
    Array<Real> x(device_, solver.vector_size());
    const std::vector<Real> zeros(x.size(), 0);
    const auto seconds_of_solve = [&] {
      x.upload(zeros);
      communicator_.barrier();
      const Stopwatch watch;
      const SolveReport report = solver.solve(b.view(), target, x.view());
      device_.wait(Stream::main);
      if (!report.converged()) throw ComputationError("the solve failed: " + report.failure);
      result.iterations = report.iterations;
      return watch.seconds();
    };
    for (int repeat = 0; repeat < (device_.kind() == DeviceKind::gpu ? 6 : 2); ++repeat) {
      result.seconds_solve = std::min(result.seconds_solve, communicator_.max(seconds_of_solve()));
    }

    device_.profile().reset();
    device_.set_timing(true);
    const double seconds = seconds_of_solve();
    device_.set_timing(false);
    table_ = tabulate_kernels(device_, {1, seconds, seconds}, static_cast<Index>(rows_.total()), communicator_);
    result.x = x.download(0, rows_.owned());
    return result;
  }

  /// Checks a solution on the host, and adds its line to the text.
  nlohmann::ordered_json enter(const std::string& library, const TimedSolve& solve) {
    constexpr Real drift = 1.1;  // Belos tests the residual that it carries along, not the true one.
    const Real residual = relative_difference(host_product(system_.matrix, rows_, solve.x), b_, communicator_);
    if (!(residual <= drift * tolerance_)) {
      throw ComputationError(fmt::format("the solution of {} has a residual of {:.2e}", library, residual));
    }
    const double seconds_setup = communicator_.max(solve.seconds_setup);
    const double seconds_solve = communicator_.max(solve.seconds_solve);
    report_.text += fmt::format("{:9} {:10} {:9.2e} {:9.2f} {:10.2f}\n", library, solve.iterations, residual,
                                seconds_setup, 1e3 * seconds_solve);
    return {{"iterations", solve.iterations},
            {"residual", residual},
            {"solution_norm", std::sqrt(host_dot(solve.x, solve.x, communicator_))},
            {"seconds_setup", seconds_setup},
            {"seconds_solve", seconds_solve}};
  }

  void add_kernels() {
    double bytes = 0;
    long launches = 0;
    for (const KernelRow& row : table_.rows) {
      bytes += row.cost.bytes;
      launches += row.calls;
    }
    const std::string table = to_text(table_);
    report_.text += "\n" + table.substr(0, table.find("\n\n"));  // The lines below the rows speak of time steps.
    report_.text += fmt::format("\n\nA solve has {} launches and moves {}, {:.0f} bytes per row\n", launches,
                                describe_bytes(bytes), bytes / rows_.total());
    report_.text += fmt::format("Device memory: {:.3f} GB at most; a copy runs at {:.1f} GB/s\n",
                                table_.peak_bytes / 1e9, table_.bandwidth / 1e9);
    report_.json.update({{"launches", launches},
                         {"bytes_moved", bytes},
                         {"peak_device_bytes", table_.peak_bytes},
                         {"copy_bandwidth", table_.bandwidth},
                         {"kernels", to_json(table_)["kernels"]}});
  }

  const LinearSystem& system_;
  const SolverSettings& settings_;
  Real tolerance_;
  Device& device_;
  Communicator communicator_;
  Distribution rows_;
  std::vector<Real> b_;
  KernelTable table_;
  BenchReport report_;
};

}  // namespace

BenchReport bench_amg(const BenchOptions& options, Device& device, const Communicator& communicator) {
  const BenchMatrix matrix = bench_matrix(options, device.kind() == DeviceKind::gpu ? 200 : 100, communicator);
  return AmgBench(matrix, device, communicator).run();
}

}  // namespace eddyline
