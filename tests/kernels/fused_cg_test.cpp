/// The fused CG: beside Belos's, without waits, and in single precision.
#include <gmock/gmock.h>

#include <limits>

#include "kernels/solvers/single_solver.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

/// A solver for whole vectors, which it holds as T.
template <class T>
class SolverIn {
 public:
  SolverIn(Device& device, const CsrMatrix& A, const SolverSettings& settings = {}, Split split = Split::even)
      : device_(device),
        own_(own_share(A.rows(), split)),
        wide_(device, Communicator::world(), {part_of(A, own_)}, settings) {
    if constexpr (std::is_same_v<T, float>) single_.emplace(wide_, ValueUse::fixed);
  }

  SolutionHistory<T> make_history() const { return {device_, wide_.rows()}; }

  std::pair<SolveReport, Numbers> solve(const Numbers& b, Real tolerance, SolutionHistory<T>* history = nullptr) {
    Array<T> own_b(device_, converted<T>(part_of(b, own_)));
    Array<T> x(device_, wide_.vector_size());
    const auto with = [&](auto& solver) {
      const Real target = tolerance * length(b);
      return history == nullptr ? solver.solve(own_b.view(), target, x.view())
                                : solver.solve(own_b.view(), target, *history, x.view());
    };
    SolveReport report;
    if constexpr (std::is_same_v<T, float>) {
      report = with(*single_);
    } else {
      report = with(wide_);
    }
    return {report, joined(x.download(0, own_.size()))};
  }

 private:
  Device& device_;
  Range own_;
  LinearSolver wide_;
  std::optional<SingleSolver> single_;
};

Numbers rounded(const Numbers& x) { return converted<Real>(converted<float>(x)); }

class FusedCgOnRanks : public OnDevices {
 protected:
  long calls_of(const char* name) { return device().profile().counter(name, Family::spmv).calls; }
  bool has_used_double() { return Communicator::world().any(calls_of("solver.residual") > 0); }
};
ON_ALL_DEVICES(FusedCgOnRanks);

TEST_P(FusedCgOnRanks, TakesTheIterationsOfBelos) {
  const CsrMatrix A = Grid{}.laplacian();
  const Numbers b = random_numbers(A.rows(), 1);
  for (SolverSettings settings :
       {SolverSettings{}, {.precision = Precision::fp64}, {.preconditioner = PreconditionerType::jacobi}}) {
    const auto [ours, x] = SolverIn<Real>(device(), A, settings).solve(b, 1e-4);
    settings.method = KrylovMethod::cg;
    const auto [theirs, expected] = SolverIn<Real>(device(), A, settings).solve(b, 1e-4);
    EXPECT_EQ(ours.iterations, theirs.iterations);
    EXPECT_LE(distance(x, expected), 1e-6 * length(x));  // The round-off of a cycle in single precision.
  }
}

TEST_P(FusedCgOnRanks, QueuesIterationsAheadWithoutChangingTheResult) {
  const CsrMatrix A = Grid{}.laplacian();
  const Numbers b = random_numbers(A.rows(), 1);
  SolverIn<Real> solver(device(), A);
  const auto [first, expected] = solver.solve(b, 1e-2);
  for (int i = 0; i < 8; ++i) EXPECT_GT(solver.solve(b, 1e-9).first.iterations, first.iterations + 3);
  device().profile().reset();
  const auto [again, x] = solver.solve(b, 1e-2);
  EXPECT_EQ(again.iterations, first.iterations);
  EXPECT_TRUE(x == expected);
  if (device().kind() == DeviceKind::cpu || Communicator::world().size() > 1) return;
  EXPECT_GT(calls_of("solver.cg_update"), first.iterations + 3);
  EXPECT_EQ(device().profile().counter("solver.cg_scalars", Family::axpy).awaited, 1);
}

TEST_P(FusedCgOnRanks, MeetsTheTrueResidualInSinglePrecisionAlone) {
  for (const Grid& grid :
       {Grid{}, Grid{.nx = 20, .walls = {6, 7, 14}}, Grid{.is_open = false}, Grid{.droplets = 1e-4}}) {
    const CsrMatrix A = grid.laplacian();
    const Numbers b = rounded(times(A, random_numbers(A.rows(), 1)));
    for (const Split split : all_splits) {
      const auto [report, x] = SolverIn<float>(device(), A, {}, split).solve(b, 1e-5);
      EXPECT_EQ(report.failure, "");
      EXPECT_LE(report.iterations, SolverIn<Real>(device(), A, {}, split).solve(b, 1e-5).first.iterations + 1);
      // The residual in single precision differs from this one by the rounding of each term.
      EXPECT_NEAR(distance(times(A, x), b), report.residual, 1e-7 * length(b));
      EXPECT_LE(report.residual, 1e-5 * length(b));
    }
    device().profile().reset();
    (void)SolverIn<float>(device(), A).solve(b, 1e-5);
    EXPECT_FALSE(has_used_double());
  }
}

/// In a long duct, x is 10^5 times b, so its rounding alone leaves a residual of a hundredth.
TEST_P(FusedCgOnRanks, EndsInDoublePrecisionWhereNoFloatsMeetTheTarget) {
  for (const bool is_open : {true, false}) {
    const CsrMatrix A = Grid{.nx = 600, .ny = 3, .nz = 2, .is_open = is_open}.laplacian();
    Numbers b(A.rows());
    for (Index row = 0; row < A.rows(); ++row) b[row] = row % 600 < 300 ? 1 : -1;
    const auto [in_double, expected] = SolverIn<Real>(device(), A).solve(b, 1e-9);
    for (const Real tolerance : {1e-6, 1e-9}) {
      device().profile().reset();
      const auto [report, x] = SolverIn<float>(device(), A).solve(b, tolerance);
      EXPECT_TRUE(has_used_double());
      EXPECT_EQ(report.failure, "");
      EXPECT_LE(report.residual, tolerance * length(b));
      EXPECT_LE(report.iterations, 2 * in_double.iterations);
      EXPECT_LE(distance(x, expected), (tolerance + std::numeric_limits<float>::epsilon()) * length(x));
    }
  }
}

TEST_P(FusedCgOnRanks, TakesFloatsWithEveryMethodAndSaysWhyItFailed) {
  const CsrMatrix A = Grid{}.laplacian();
  const Numbers b = rounded(times(A, random_numbers(A.rows(), 1)));
  Numbers spoilt = b;
  spoilt.back() = std::numeric_limits<Real>::quiet_NaN();
  for (SolverSettings settings :
       {SolverSettings{}, {.method = KrylovMethod::cg}, {.preconditioner = PreconditionerType::jacobi}}) {
    SolverIn<float> solver(device(), A, settings);
    EXPECT_THAT(solver.solve(spoilt, 1e-5).first.failure, testing::HasSubstr("not finite"));
    EXPECT_LE(distance(times(A, solver.solve(b, 1e-5).second), b), 1.01e-5 * length(b));
    settings.max_iterations = 2;
    const SolveReport cut_short = SolverIn<float>(device(), A, settings).solve(b, 1e-5).first;
    EXPECT_THAT(cut_short.failure, testing::HasSubstr("limit of 2 iterations"));
    EXPECT_EQ(cut_short.iterations, 2);
  }
}

TEST_P(FusedCgOnRanks, GuessesInSinglePrecisionAndGoesOnFromASavedHistoryToTheBit) {
  const CsrMatrix A = Grid{}.laplacian();
  const Numbers speeds = random_numbers(A.rows(), 1);
  const auto wave = [&](int step) {
    Numbers b(A.rows());
    for (Index row = 0; row < A.rows(); ++row) b[row] = std::sin(row + 0.05 * step * speeds[row]);
    return b;
  };
  SolverIn<float> solver(device(), A);
  SolutionHistory<float> history = solver.make_history();
  std::vector<int> iterations(14);
  for (int step = 0; step < 14; ++step) iterations[step] = solver.solve(wave(step), 1e-5, &history).first.iterations;
  EXPECT_LE(2 * *std::max_element(iterations.begin() + 8, iterations.end()), iterations.front());

  SolverIn<float> restarted(device(), A);
  SolutionHistory<float> restored = restarted.make_history();
  restored.restore(history.save());
  for (const int step : {20, 21})
    EXPECT_TRUE(restarted.solve(wave(step), 1e-5, &restored).second == solver.solve(wave(step), 1e-5, &history).second);
}

}  // namespace
}  // namespace eddyline
