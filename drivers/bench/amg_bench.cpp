#include <fmt/core.h>

#include <cmath>

#include "core/stopwatch.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/timed_work.hpp"

namespace eddyline {
namespace {

/// Ones for P(n). For a mesh, whose matrix may be singular, A times the cells' x coordinates.
std::vector<Real> right_hand_side(const LinearSystem& system, const Distribution& rows) {
  std::vector<Real> values(rows.owned(), 1);
  if (!rows.communicator().any(!system.volumes.empty())) return values;
  for (Index row = 0; row < rows.owned(); ++row) values[row] = system.coordinates[row * system.dimension];
  return host_product(system.matrix, rows, values);
}

/// The values of J(n) on the pattern of P(n), with the spheres moved by `shift` cells along x.
std::vector<Real> bubble_values(const LinearSystem& cube, const Distribution& rows, int shift) {
  const Real n = std::round(std::cbrt(static_cast<Real>(rows.total())));
  std::vector<Real> density(rows.owned());
  for (Index row = 0; row < rows.owned(); ++row) {
    const auto from_centre = [&](int axis) {
      return std::remainder((cube.coordinates[3 * row + axis] + 0.5 - (axis == 0 ? shift : 0)) / n - 0.125, 0.25);
    };
    density[row] = std::hypot(from_centre(0), from_centre(1), from_centre(2)) < 0.08 ? 1e-3 : 1;
  }
  const CsrMatrix& A = cube.matrix;
  const std::vector<Real> of_column = values_at(rows, density, A.column_ids);
  std::vector<Real> values(A.entries());
  for (Index row = 0; row < A.rows(); ++row) {
    const Offset sides = 7 - (A.row_start[row + 1] - A.row_start[row]);
    Real sum = static_cast<Real>(sides) / density[row];
    Offset diagonal = 0;
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      if (A.column[k] == row) diagonal = k;
      values[k] = A.column[k] == row ? 0 : -2 / (density[row] + of_column[A.column[k]]);
      sum -= values[k];
    }
    values[diagonal] = sum;
  }
  return values;
}

class AmgBench {
 public:
  AmgBench(BenchMatrix& matrix, Device& device, const Communicator& communicator)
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

  BenchReport run(bool moves_bubbles) {
    const ProfiledSolve ours = solve_on_device();
    report_.json.update(enter("eddyline", ours));
    const bool has_peer = settings_.preconditioner == PreconditionerType::muelu && settings_.method == KrylovMethod::cg;
    if (device_.kind() == DeviceKind::cpu && has_peer && !moves_bubbles) {
      report_.json["trilinos"] =
          enter("trilinos", solve_with_trilinos(communicator_.fortran_handle(), system_, settings_, b_, tolerance_));
    }
    if (moves_bubbles) solve_after_new_values();
    add_solve_kernels(device_, communicator_, ours.table, report_);
    return report_;
  }

 private:
  ProfiledSolve solve_on_device() {
    const Stopwatch setup;
    LinearSolver solver(device_, communicator_, system_, settings_);
    return time_solve(device_, solver, setup.seconds(), b_, tolerance_);
  }

  /// The set-up time of the line "moved" is that of the update, from values that are on the device.
  void solve_after_new_values() {
    SolverSettings settings = settings_;
    settings.takes_new_values = true;
    const Stopwatch setup;
    LinearSolver solver(device_, communicator_, system_, settings);
    report_.json["renewable"] = enter("renewable", time_solve(device_, solver, setup.seconds(), b_, tolerance_));

    system_.matrix.value = bubble_values(system_, rows_, 1);
    const Array<Real> values(device_, system_.matrix.value);
    const auto update = [&] {
      solver.update_operator(values.view());
      solver.update_preconditioner(values.view());
    };
    const KernelTable kernels = profile_of(device_, communicator_, rows_.total(), update);
    const double seconds_update = std::min(kernels.seconds, best_seconds_of(device_, communicator_, 3, update));
    report_.json["moved"] = enter("moved", time_solve(device_, solver, seconds_update, b_, tolerance_));
    const double bytes = communicator_.max(static_cast<double>(device_.bytes_in_use()));
    report_.json["moved"]["device_bytes"] = bytes;
    report_.text += fmt::format("\nNew values take {:.2f} ms, and being ready for them {:.3f} GB\n\n{}",
                                1e3 * seconds_update, bytes / 1e9, rows_as_text(kernels));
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

  LinearSystem& system_;
  const SolverSettings& settings_;
  Real tolerance_;
  Device& device_;
  Communicator communicator_;
  Distribution rows_;
  std::vector<Real> b_;
  BenchReport report_;
};

}  // namespace

BenchReport bench_amg(const BenchOptions& options, Device& device, const Communicator& communicator) {
  const std::string problem = options.problem.value_or("P");
  if (problem != "P" && problem != "J") throw InputError({"--problem"}, "the benchmark 'amg' has the problems P and J");
  if (options.problem && !options.case_file.empty()) throw InputError({"--problem"}, "a case brings its own matrix");
  BenchMatrix matrix = bench_matrix(options, device.kind() == DeviceKind::gpu ? 200 : 100, communicator);
  if (problem == "J") {
    matrix.name.front() = 'J';
    matrix.system.matrix.value = bubble_values(matrix.system, {communicator, matrix.system.matrix.rows()}, 0);
  }
  return AmgBench(matrix, device, communicator).run(problem == "J");
}

}  // namespace eddyline
