#include <fmt/core.h>

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/stopwatch.hpp"
#include "drivers/bench/bench_input.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/timed_solve.hpp"

namespace eddyline {
namespace {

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
        tolerance_(settings_.tolerance.value_or(bench_tolerance)),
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
    add_solve_kernels(device_, communicator_, table_, report_);
    return report_;
  }

 private:
  TimedSolve solve_on_device() {
    const Stopwatch setup;
    LinearSolver solver(device_, communicator_, system_, settings_);
    const double seconds_setup = setup.seconds();
    ProfiledSolve timed = time_solve(device_, solver, b_, tolerance_);
    table_ = std::move(timed.table);
    timed.solve.seconds_setup = seconds_setup;
    return timed.solve;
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
