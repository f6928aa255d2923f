#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <eddyline/solver.hpp>
#include <limits>
#include <numbers>

#include "core/stopwatch.hpp"
#include "drivers/bench/benchmarks.hpp"

namespace eddyline {
namespace {

/// The pressure system of a cavity of n^3 cells as icoFoam has it: negative definite, closed on all sides, and with the
/// first cell's diagonal doubled. Its values are in pinned memory.
class CavitySystem {
 public:
  CavitySystem(int n, Solver& solver) : n_(n), cells_(n * n * n) {
    for (Index cell = 0; cell < cells_; ++cell) {
      for (const int stride : {1, n, n * n}) {
        if (cell / stride % n == n - 1) continue;
        lower_.push_back(cell);
        upper_.push_back(cell + stride);
      }
    }
    for (Real** array : {&diagonal_, &b_, &x_}) *array = solver.allocate(cells_);
    coefficient_ = solver.allocate(lower_.size());
  }

  /// The coefficients change enough from step to step that the preconditioner is updated. The source is the lid's: in
  /// along one of its edges, and out along the other.
  void fill(int step) {
    std::fill_n(diagonal_, cells_, 0);
    for (std::size_t face = 0; face < lower_.size(); ++face) {
      coefficient_[face] = 1 + 0.2 * std::sin(2 * std::numbers::pi * lower_[face] / cells_ + 2 * step);
      for (const Index cell : {lower_[face], upper_[face]}) diagonal_[cell] -= coefficient_[face];
    }
    diagonal_[0] *= 2;
    for (Index cell = 0; cell < cells_; ++cell) {
      const bool is_at_lid = cell / n_ % n_ == n_ - 1;
      b_[cell] = is_at_lid ? (cell % n_ == 0 ? 1 : 0) - (cell % n_ == n_ - 1 ? 1 : 0) : 0;
    }
    std::fill_n(x_, cells_, 0);
  }

  void set(Solver& solver) const {
    solver.set(eddyline_ldu{0, cells_, static_cast<Index>(lower_.size()), lower_.data(), upper_.data(), diagonal_,
                            coefficient_});
  }
  void update(Solver& solver) const { solver.update(diagonal_, coefficient_, nullptr); }
  SolverResult solve(Real reduction, Solver& solver) {
    return solver.solve(b_, {.norm = EDDYLINE_NORM_OPENFOAM, .relative = reduction}, x_);
  }

  /// In the 1-norm, recomputed on the host.
  Real relative_residual() const {
    std::vector<Real> r(b_, b_ + cells_);
    for (std::size_t face = 0; face < lower_.size(); ++face) {
      r[lower_[face]] -= coefficient_[face] * x_[upper_[face]];
      r[upper_[face]] -= coefficient_[face] * x_[lower_[face]];
    }
    Real sum = 0;
    for (Index cell = 0; cell < cells_; ++cell) sum += std::abs(r[cell] - diagonal_[cell] * x_[cell]);
    return sum / (2 * n_);
  }

 private:
  int n_;
  Index cells_;
  std::vector<Index> lower_, upper_;
  Real *diagonal_ = nullptr, *coefficient_ = nullptr, *b_ = nullptr, *x_ = nullptr;
};

BenchReport time_cavity(int n, Solver& solver) {
  constexpr Real reduction = 1e-4;
  CavitySystem system(n, solver);
  system.fill(0);
  const Stopwatch setup;
  system.set(solver);
  const double seconds_setup = setup.seconds();

  BenchReport best;
  double least = std::numeric_limits<double>::infinity();
  for (int step = 1; step <= 4; ++step) {
    system.fill(step);
    const NamedRange range("timed");
    const Stopwatch watch;
    system.update(solver);
    const double seconds_values = watch.seconds();
    const SolverResult result = system.solve(reduction, solver);
    const double seconds = watch.seconds();
    const Real residual = system.relative_residual();
    if (!(residual <= 1.01 * reduction))
      throw ComputationError(fmt::format("the solution has a residual of {:.2e}", residual));
    if (seconds >= least) continue;
    least = seconds;
    best.json = {{"rows", n * n * n},
                 {"iterations", result.iterations},
                 {"residual", residual},
                 {"seconds_setup", seconds_setup},
                 {"seconds_values", seconds_values},
                 {"seconds_total", seconds},
                 {"updates", result.updates},
                 {"device_bytes", result.device_bytes}};
    best.text = fmt::format(
        "A cavity of {}^3 cells in LDU form, from and to pinned host memory; set-up {:.2f} s, {:.3f} GB\n"
        "New values {:.2f} ms; {} iterations to {:.1e} and the solution back {:.2f} ms; in all {:.2f} ms\n",
        n, seconds_setup, static_cast<double>(result.device_bytes) / 1e9, 1e3 * seconds_values, result.iterations,
        residual, 1e3 * (seconds - seconds_values), 1e3 * seconds);
  }
  return best;
}

}  // namespace

BenchReport bench_library(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (communicator.size() > 1) throw InputError({}, "the benchmark 'library' runs on one rank");
  if (!options.case_file.empty()) throw InputError({"--case"}, "the benchmark 'library' takes no case");
  const int n = options.size.value_or(device.kind() == DeviceKind::gpu ? 200 : 100);
  if (n < 2) throw InputError({"--size"}, "the smallest size is 2");
  require_room_for_cube(n, 600, communicator);
  const std::string kind(to_string(device.kind()));
  Solver solver(
      {.device = kind.c_str(), .settings_file = options.solver_file.empty() ? nullptr : options.solver_file.c_str()});
  return time_cavity(n, solver);
}

}  // namespace eddyline
