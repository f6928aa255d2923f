#include <fmt/core.h>

#include <cmath>

#include "core/parallel/threaded_lists.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/timed_work.hpp"
#include "kernels/krylov/stored_operator.hpp"
#include "kernels/matrices/csr_algebra.hpp"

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
    report_.text += fmt::format("{:9} {:>10} {:>9} {:>10} {:>10} {:>10}\n", "", "iterations", "residual", "set-up/ms",
                                "solve/ms", "memory/GB");
  }

  BenchReport run(bool moves_bubbles, bool compares) {
    upload_matrix();
    KernelTable kernels;
    if (settings_.preconditioner == PreconditionerType::aggregation) {
      if (device_.kind() == DeviceKind::gpu) set_up(settings_);  // Loads the kernels.
      kernels = profile_of(device_, communicator_, rows_.total(), [&] { set_up(settings_); });
    }
    const ProfiledSolve ours = set_up_and_solve(settings_);
    report_.json.update(enter("eddyline", ours));
    if (moves_bubbles) solve_after_new_values();

    SolverSettings of_muelu = settings_;
    of_muelu.preconditioner = PreconditionerType::muelu;
    if (compares) report_.json["muelu"] = enter("muelu", set_up_and_solve(of_muelu));
    const bool has_peer =
        (compares || settings_.preconditioner == PreconditionerType::muelu) && settings_.method != KrylovMethod::gmres;
    if (device_.kind() == DeviceKind::cpu && has_peer && !moves_bubbles) {
      report_.json["trilinos"] =
          enter("trilinos", solve_with_trilinos(communicator_.fortran_handle(), system_, of_muelu, b_, tolerance_));
    }
    if (!kernels.rows.empty()) report_.text += "\nThe set-up:\n\n" + rows_as_text(kernels);
    report_.text += of_update_;
    add_solve_kernels(device_, communicator_, ours.table, report_);
    return report_;
  }

 private:
  /// A set-up begins with compressed sparse rows on the device, as a caller of the library may have them.
  void upload_matrix() {
    const CsrMatrix& A = system_.matrix;
    start_ = {device_, converted<Index>(A.row_start)};
    columns_ = {device_, tabulate(checked_index(A.entries()),
                                  [&](Index k) { return checked_index(A.column_ids[A.column[k]]); })};
    values_ = {device_, A.value};
  }

  std::unique_ptr<LinearSolver> set_up(const SolverSettings& settings) {
    DeviceCsr pattern(device_, {.rows = rows_.owned(), .start = start_.view()},
                      {.narrow = columns_.view(), .first = rows_.first()}, static_cast<Index>(values_.size()));
    const auto A = std::make_shared<StoredOperator>(SellMatrix<Real>(device_, std::move(pattern).slice(rows_)));
    A->update(values_.view());
    if (!settings.takes_new_values) A->matrix().fix_values();
    return std::make_unique<LinearSolver>(device_, A, system_, settings);
  }

  ProfiledSolve set_up_and_solve(const SolverSettings& settings) {
    solver_.reset();
    const double seconds = seconds_of(device_, communicator_, [&] { solver_ = set_up(settings); });
    return time_solve(device_, *solver_, seconds, b_, tolerance_);
  }

  /// The set-up time of the line "moved" is that of the update, from values that are on the device.
  void solve_after_new_values() {
    SolverSettings settings = settings_;
    settings.takes_new_values = true;
    report_.json["renewable"] = enter("renewable", set_up_and_solve(settings));

    std::vector<Real> first = std::exchange(system_.matrix.value, bubble_values(system_, rows_, 1));
    values_.upload(system_.matrix.value);
    const auto update = [&] {
      solver_->update_operator(values_.view());
      solver_->update_preconditioner();
    };
    const KernelTable kernels = profile_of(device_, communicator_, rows_.total(), update);
    const double seconds_update = std::min(kernels.seconds, best_seconds_of(device_, communicator_, 3, update));
    report_.json["moved"] = enter("moved", time_solve(device_, *solver_, seconds_update, b_, tolerance_));
    report_.json["moved"]["device_bytes"] = solver_bytes();
    of_update_ = fmt::format("\nNew values:\n\n{}", rows_as_text(kernels));
    system_.matrix.value = std::move(first);
    values_.upload(system_.matrix.value);
  }

  /// Without the matrix that it was given.
  double solver_bytes() const {
    const std::size_t given = start_.bytes() + columns_.bytes() + values_.bytes();
    return communicator_.max(static_cast<double>(device_.bytes_in_use() - given));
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
    report_.text += fmt::format("{:9} {:10} {:9.2e} {:10.1f} {:10.2f} {:>10}\n", library, solve.iterations, residual,
                                1e3 * seconds_setup, 1e3 * seconds_solve,
                                library == "trilinos" ? "" : fmt::format("{:.3f}", solver_bytes() / 1e9));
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
  Array<Index> start_;
  Array<Index> columns_;
  Array<Real> values_;
  std::unique_ptr<LinearSolver> solver_;
  std::string of_update_;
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
  return AmgBench(matrix, device, communicator)
      .run(problem == "J",
           options.solver_file.empty() && matrix.solver.preconditioner == PreconditionerType::aggregation);
}

}  // namespace eddyline
