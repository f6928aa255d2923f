#include <gmock/gmock.h>

#include <limits>

#include "core/error.hpp"
#include "kernels/krylov/collective_allocate.hpp"
#include "kernels/solvers/sequence_solver.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace eddyline {
namespace {

using testing::HasSubstr;

constexpr Real tolerance = 1e-10;
/// The grids' condition numbers are below 1000.
constexpr Real solution_tolerance = 1000 * tolerance;

constexpr std::array all_preconditioners{PreconditionerType::none, PreconditionerType::jacobi,
                                         PreconditionerType::aggregation, PreconditionerType::muelu};

constexpr std::array all_methods{KrylovMethod::fused_cg, KrylovMethod::cg, KrylovMethod::gmres};

constexpr std::array multigrids{PreconditionerType::aggregation, PreconditionerType::muelu};

struct Solution {
  SolveReport report;
  Numbers x;
};

/// A solver that takes and returns whole vectors.
class WholeSolver {
 public:
  WholeSolver(Device& device, const CsrMatrix& A, const SolverSettings& settings, Split split = Split::even,
              const Numbers& volumes = {})
      : device_(device),
        own_(own_share(A.rows(), split)),
        solver_(device, Communicator::world(),
                {.matrix = part_of(A, own_), .volumes = volumes.empty() ? volumes : part_of(volumes, own_)}, settings) {
  }

  const LinearSolver& solver() const { return solver_; }

  /// From zero, or from the guess of `history`.
  Solution solve(const Numbers& b, SolutionHistory<Real>* history = nullptr, Real relative_target = tolerance) {
    Array<Real> own_b(device_, part_of(b, own_));
    Array<Real> x(device_, solver_.vector_size());
    const Real target = relative_target * length(b);
    const SolveReport report = history == nullptr ? solver_.solve(own_b.view(), target, x.view())
                                                  : solver_.solve(own_b.view(), target, *history, x.view());
    return {report, joined(x.download(0, own_.size()))};
  }

 private:
  Device& device_;
  Range own_;
  LinearSolver solver_;
};

class SolverOnRanks : public OnDevices {
 protected:
  const CsrMatrix A = Grid{}.laplacian();
  const Numbers exact = random_numbers(A.rows(), 1);
  const Numbers b = times(A, exact);

  void expect_exact(const Solution& solution) const {
    EXPECT_EQ(solution.report.failure, "");
    EXPECT_LE(solution.report.residual, tolerance * length(b));
    EXPECT_NEAR(solution.report.residual, distance(times(A, solution.x), b), 1e-14 * length(b));
    EXPECT_LE(distance(solution.x, exact), solution_tolerance * length(exact));
  }
};
ON_ALL_DEVICES(SolverOnRanks);

TEST_P(SolverOnRanks, EveryMethodAndPreconditionerFindsTheSolution) {
  for (const KrylovMethod method : all_methods) {
    std::vector<int> iterations;
    for (const PreconditionerType preconditioner : all_preconditioners) {
      const SolverSettings settings{.method = method, .restart_length = 8, .preconditioner = preconditioner};
      SCOPED_TRACE(describe(settings));
      const Solution solution = WholeSolver(device(), A, settings).solve(b);
      expect_exact(solution);
      iterations.push_back(solution.report.iterations);
    }
    EXPECT_LT(iterations[1], iterations[0]);
    EXPECT_LT(5 * std::max(iterations[2], iterations[3]), iterations[1]);
  }
}

TEST_P(SolverOnRanks, GathersItsCoarsestLevelOnOneRankAndReplaysItThere) {
  WholeSolver solver(device(), A, {});
  device().profile().reset();
  expect_exact(solver.solve(b));
  const KernelCount& coarsest = device().profile().counter("amg1.spmv", Family::spmv);
  EXPECT_EQ(coarsest.calls > 0, Communicator::world().is_root());
  EXPECT_EQ(coarsest.replayed, coarsest.calls);
  EXPECT_EQ(coarsest.exchanges.messages, 0);
}

TEST_P(SolverOnRanks, BearsRanksWithoutRows) {
  for (const Split split : {Split::first_rank_empty, Split::last_rank_empty}) {
    for (const PreconditionerType type : multigrids)
      expect_exact(WholeSolver(device(), A, {.preconditioner = type}, split).solve(b));
    expect_exact(WholeSolver(device(), A, {.method = KrylovMethod::gmres}, split).solve(b));
  }
}

TEST_P(SolverOnRanks, SolvesSystemsOfAFewRows) {
  for (const int rows : {1, 2, 5}) {
    const CsrMatrix small = Grid{.nx = rows, .ny = 1, .nz = 1}.laplacian();
    const Numbers x = random_numbers(rows, 1);
    for (const KrylovMethod method : all_methods) {
      for (const PreconditionerType preconditioner : all_preconditioners) {
        const SolverSettings settings{.method = method, .preconditioner = preconditioner};
        const Solution solution = WholeSolver(device(), small, settings).solve(times(small, x));
        EXPECT_LE(distance(solution.x, x), solution_tolerance) << rows << " rows, " << describe(settings);
      }
    }
  }
}

TEST_P(SolverOnRanks, CyclesWithEverySmoother) {
  using Type = SmootherSettings::Type;
  for (const Type type : {Type::chebyshev, Type::jacobi}) {
    int before = 30;
    for (const int degree : {1, 3, SmootherSettings::max_degree}) {
      const SmootherSettings smoother{.type = type, .degree = degree, .eigenvalue_ratio = 4.0 * degree, .damping = 0.8};
      const Solution solution = WholeSolver(device(), A, {.smoother = smoother}).solve(b);
      expect_exact(solution);
      EXPECT_LT(solution.report.iterations, before) << "degree " << degree;
      before = solution.report.iterations;
    }
  }
}

TEST_P(SolverOnRanks, IsBlindToTheUnitsOfTheMatrix) {
  const int iterations = WholeSolver(device(), A, {}).solve(b).report.iterations;
  for (const Real unit : {1e-12, 1e12}) {
    CsrMatrix scaled = A;
    for (Real& value : scaled.value) value *= unit;
    const Solution solution = WholeSolver(device(), scaled, {}).solve(times(scaled, exact));
    EXPECT_NEAR(solution.report.iterations, iterations, 1);
    EXPECT_LE(distance(solution.x, exact), solution_tolerance * length(exact));
  }
}

TEST_P(SolverOnRanks, RepeatsItselfToTheBitAndAllocatesOnce) {
  WholeSolver solver(device(), A, {});
  const Solution first = solver.solve(b);
  const std::size_t peak = device().peak_bytes();
  EXPECT_TRUE(solver.solve(b).x == first.x);
  EXPECT_EQ(device().peak_bytes(), peak);
}

TEST_P(SolverOnRanks, ByDefaultIsWhatTheExampleFileSpellsOut) {
  const auto solution = [&](const SolverSettings& settings) { return WholeSolver(device(), A, settings).solve(b).x; };
  const auto example = [](const char* name) {
    return read_solver_settings(source_folder() / "examples/solvers" / name);
  };
  EXPECT_TRUE(solution(example("fused-cg.xml")) == solution({}));
  EXPECT_TRUE(solution(example("aggregation.xml")) == solution({.method = KrylovMethod::cg}));
  EXPECT_TRUE(solution(example("muelu.xml")) ==
              solution({.method = KrylovMethod::cg, .preconditioner = PreconditionerType::muelu}));
}

TEST_P(SolverOnRanks, RunsMueLusOwnCycleForASmootherThatOursLacks) {
  const Scratch scratch;
  const SolverSettings settings = read_solver_settings(scratch.write("sweeps.xml", R"(<ParameterList name="MueLu">
    <Parameter name="smoother: type" type="string" value="RELAXATION"/></ParameterList>)"));
  EXPECT_THAT(settings.host_cycle_reason, HasSubstr("Gauss-Seidel"));
  const Solution solution = WholeSolver(device(), A, settings).solve(b);
  expect_exact(solution);
  EXPECT_LE(solution.report.iterations, 15);
}

TEST_P(SolverOnRanks, BearsAListThatDropsEveryCoupling) {
  const Scratch scratch;
  const SolverSettings settings = read_solver_settings(scratch.write("drop.xml", R"(<ParameterList name="MueLu">
    <Parameter name="aggregation: drop tol" type="double" value="0.9"/></ParameterList>)"));
  expect_exact(WholeSolver(device(), A, settings).solve(b));
}

/// The coefficients are powers of two, so the droplet's row of the filtered matrix is zero without any round-off.
TEST_P(SolverOnRanks, BearsARowThatLosesAllItsCouplings) {
  constexpr Index droplet = 1000;
  CsrMatrix exactly = A;
  for (Index row = 0; row < A.rows(); ++row) {
    Offset diagonal = 0;
    Real sum = row == 0 ? 1 : 0;
    for (Offset k = A.row_start[row]; k < A.row_start[row + 1]; ++k) {
      const Real weight = row == droplet || A.column[k] == droplet ? 0x1p-14 : 1;
      exactly.value[k] = -weight;
      if (A.column[k] == row) diagonal = k;
      sum += A.column[k] == row ? 0 : weight;
    }
    exactly.value[diagonal] = sum;
  }
  for (const PreconditionerType type : multigrids) {
    const SolveReport report =
        WholeSolver(device(), exactly, {.preconditioner = type}).solve(times(exactly, exact)).report;
    EXPECT_EQ(report.failure, "");
    EXPECT_LE(report.iterations, 20);
  }
}

/// The 512 droplets are more than a coarsest level may have, and none has a strong coupling.
TEST_P(SolverOnRanks, CoarsensThroughASpray) {
  const CsrMatrix spray = Grid{.nx = 24, .ny = 24, .nz = 24, .droplets = 1e-4}.laplacian();
  for (const PreconditionerType type : multigrids) {
    const SolveReport report =
        WholeSolver(device(), spray, {.preconditioner = type}).solve(random_numbers(spray.rows(), 1)).report;
    EXPECT_EQ(report.failure, "");
    EXPECT_LE(report.iterations, 20);
  }
  const auto has_level = [&](const char* name) {
    return std::ranges::any_of(device().profile().kernels(),
                               [&](const KernelCount& count) { return count.name.starts_with(name); });
  };
  EXPECT_TRUE(has_level("amg1."));
  EXPECT_FALSE(has_level("amg3."));
}

/// The walls make three closed regions, one of them a single plane, and an open one. Each spans all ranks.
TEST_P(SolverOnRanks, SolvesEachClosedRegionWithAZeroMean) {
  const Grid grid{.nx = 20, .walls = {6, 7, 14}};
  const auto region_of = [&](Index cell) {
    return std::ranges::upper_bound(grid.walls, cell % grid.nx) - grid.walls.begin();
  };
  const CsrMatrix singular = grid.laplacian();
  Numbers volumes = random_numbers(grid.cells(), 2);
  for (Real& volume : volumes) volume = volume > 0 ? 4 : 1;

  Numbers expected = random_numbers(grid.cells(), 1);
  std::array<Real, 4> moments{};
  std::array<Real, 4> region_volumes{};
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    moments[region_of(cell)] += volumes[cell] * expected[cell];
    region_volumes[region_of(cell)] += volumes[cell];
  }
  Numbers source = times(singular, expected);
  for (Index cell = 0; cell < grid.cells(); ++cell) {
    const auto region = region_of(cell);
    if (region < 3) expected[cell] -= moments[region] / region_volumes[region];
    if (region == 2) source[cell] += 0.25 * volumes[cell] / region_volumes[region];  // No solution has this part.
  }

  for (const Split split : all_splits) {
    for (const PreconditionerType preconditioner : all_preconditioners) {
      WholeSolver solver(device(), singular, {.preconditioner = preconditioner}, split, volumes);
      EXPECT_EQ(solver.solver().singular_regions(), 3);
      const Solution solution = solver.solve(source);
      EXPECT_EQ(solution.report.failure, "");
      EXPECT_NEAR(solution.report.incompatibility, 0.25, 1e-11);
      EXPECT_LE(distance(solution.x, expected), solution_tolerance * length(expected));
      if (std::ranges::count(multigrids, preconditioner) > 0) EXPECT_LE(solution.report.iterations, 18);
    }
  }
}

/// Regions of one cell have no diagonal, and those of two become coarse rows without one.
TEST_P(SolverOnRanks, SolvesBesideSealedCells) {
  const CsrMatrix chain = Grid{.nx = 600, .ny = 1, .nz = 1, .walls = {1, 3, 299, 301}, .is_open = false}.laplacian();
  const Numbers source = times(chain, random_numbers(600, 1));
  for (const PreconditionerType preconditioner : all_preconditioners) {
    WholeSolver solver(device(), chain, {.preconditioner = preconditioner});
    EXPECT_EQ(solver.solver().singular_regions(), 5);
    EXPECT_LE(distance(times(chain, solver.solve(source).x), source), 1.01 * tolerance * length(source));
  }
}

/// Of each ten rows, four are in the largest region, three in the next, one in none, and two make a region.
TEST_P(SolverOnRanks, RemovesTheMeansOfThousandsOfRegionsInAFewPasses) {
  constexpr Index rows = 20'000;
  const Range own = own_share(rows, Split::first_rank_empty);
  SingularRegions regions{.count = 2 + rows / 10};
  Numbers x = random_numbers(rows, 1);
  Numbers volumes, moments(regions.count, 0), region_volumes(regions.count, 0);
  for (Index row = 0; row < rows; ++row) {
    const Index region = row % 10 < 4 ? 1 : row % 10 < 7 ? 0 : row % 10 < 9 ? 2 + row / 10 : -1;
    regions.of_row.push_back(region);
    volumes.push_back(row % 3 == 0 ? 4 : 1);
    if (region < 0) continue;
    moments[region] += volumes[row] * x[row];
    region_volumes[region] += volumes[row];
  }
  NullSpace null_space(device(), {Communicator::world(), own.size()}, {regions.count, part_of(regions.of_row, own)},
                       part_of(volumes, own));
  Array<Real> shifted(device(), part_of(x, own));
  null_space.remove_mean(shifted.view());
  for (Index row = 0; row < rows; ++row) {
    if (const Index region = regions.of_row[row]; region >= 0) x[row] -= moments[region] / region_volumes[region];
  }
  EXPECT_LE(distance(joined(shifted.download()), x), 1e-15 * length(x));
  EXPECT_LE(device().profile().counter("region_sum", Family::dot).calls, 1);
  EXPECT_LE(device().profile().counter("run_sums", Family::dot).calls, 3);  // 32^3 is above the next one's 6000 rows.
}

/// Sets up a `SequenceSolver`, and solves for a right-hand side that A can meet.
SolveReport solve_once(Device& device, const CsrMatrix& A, const SolverSettings& settings) {
  const Range own = own_share(A.rows(), Split::even);
  const CsrMatrix part = part_of(A, own);
  const Communicator world = Communicator::world();
  SequenceSolver solver = collective_allocate(world, [&] {
    SellMatrix<Real> pattern(device, part, {world, own.size()}, Slicing::sliced, ValueUse::changing);
    return SequenceSolver(device, std::move(pattern), part.entries(), settings);
  });
  device.copy(part.value.data(), part.entries() * sizeof(Real), solver.values().data, Stream::main);
  solver.take_values();
  const Numbers source = part_of(times(A, random_numbers(A.rows(), 1)), own);
  auto [b, x] = collective_allocate(
      world, [&] { return std::pair(Array(device, source), Array<Real>(device, solver.vector_size())); });
  return solver.solve(b.view(), {.relative = 0.1, .max_iterations = 100}, x.view());
}

/// The last rank's limit rises just past each allocation that fails, until the solve has all that it needs.
TEST_P(SolverOnRanks, RunsOutOfMemoryOnAllRanksWhereverOneDoes) {
  const CsrMatrix small = Grid{.nx = 60, .ny = 4, .nz = 1, .walls = {3, 6}}.laplacian();
  const bool is_last = Communicator::world().rank() == Communicator::world().size() - 1;
  const std::string three_levels = R"(<ParameterList name="MueLu">
    <Parameter name="coarse: max size" type="int" value="20"/></ParameterList>)";
  const std::size_t of_the_device = device().bytes_in_use();
  for (const SolverSettings& settings :
       {SolverSettings{
            .preconditioner = PreconditionerType::muelu, .muelu_list = three_levels, .smoother = {.degree = 3}},
        {.aggregation = {.coarsest_rows = 20}, .takes_new_values = true},
        {.method = KrylovMethod::gmres, .preconditioner = PreconditionerType::jacobi, .takes_new_values = true}}) {
    int failures = 0;
    for (std::size_t limit = 1; limit > 0; ++failures) {
      if (is_last) device().limit_memory(limit);
      try {
        EXPECT_EQ(solve_once(device(), small, settings).failure, "");
        limit = 0;
      } catch (const OutOfMemory& error) {
        const std::string text = error.what();
        limit = std::stoul(text.substr(text.find(": ") + 2)) + std::stoul(text.substr(text.rfind(' ')));
      }
      ASSERT_EQ(device().bytes_in_use(), of_the_device);
    }
    EXPECT_GT(failures, 20);
  }
}

TEST_P(SolverOnRanks, GuessesACombinationOfEarlierSolutionsExactly) {
  WholeSolver solver(device(), A, {});
  SolutionHistory<Real> history(device(), solver.solver().rows());
  const auto source = [&](int number) { return times(A, random_numbers(A.rows(), number)); };
  constexpr int solves = 10;  // More than are kept.
  for (int number = 0; number < solves; ++number)
    EXPECT_GT(solver.solve(source(number), &history).report.iterations, 5);

  Numbers combination = source(solves - 1);
  std::ranges::transform(combination, source(2), combination.begin(), [](Real u, Real v) { return 2 * u - 3 * v; });
  constexpr Real loose = 10 * tolerance;  // The residuals of the two add up.
  EXPECT_EQ(solver.solve(combination, &history, loose).report.iterations, 0);

  SolutionHistory<Real> restored(device(), solver.solver().rows());
  restored.restore(history.save());
  const Solution forgotten = solver.solve(source(1), &history, loose);
  EXPECT_GT(forgotten.report.iterations, 5);
  EXPECT_TRUE(solver.solve(source(1), &restored, loose).x == forgotten.x);

  EXPECT_GT(solver.solve(combination, nullptr, loose).report.iterations, 5);
}

TEST_P(SolverOnRanks, NeedsFewerIterationsAlongASmoothPath) {
  WholeSolver solver(device(), A, {});
  SolutionHistory<Real> history(device(), solver.solver().rows());
  std::vector<int> iterations;
  for (int step = 0; step < 20; ++step) {
    Numbers wave(A.rows());
    for (Index row = 0; row < A.rows(); ++row) wave[row] = std::sin(row + 0.05 * step * exact[row]);
    const SolveReport report = solver.solve(wave, &history, 1e-6).report;
    EXPECT_EQ(report.failure, "");
    iterations.push_back(report.iterations);
  }
  EXPECT_LE(2 * *std::max_element(iterations.begin() + 8, iterations.end()), iterations.front());
}

TEST_P(SolverOnRanks, TakesNoIterationForAZeroSource) {
  const Solution solution = WholeSolver(device(), A, {}).solve(Numbers(A.rows(), 0));
  EXPECT_EQ(solution.report.failure, "");
  EXPECT_EQ(solution.report.iterations, 0);
  EXPECT_EQ(length(solution.x), 0);
}

TEST_P(SolverOnRanks, SaysWhyASolveFailed) {
  for (const KrylovMethod method : all_methods) {
    const SolveReport cut_short = WholeSolver(device(), A, {.method = method, .max_iterations = 2}).solve(b).report;
    EXPECT_THAT(cut_short.failure, HasSubstr("limit of 2 iterations"));
    EXPECT_EQ(cut_short.iterations, 2);
  }

  WholeSolver solver(device(), A, {});
  for (const Real unreachable : {1e-20, 0.0}) {
    EXPECT_THAT(solver.solve(b, nullptr, unreachable).report.failure, HasSubstr("no longer falls"));
  }
  Numbers spoilt = b;
  spoilt.back() = std::numeric_limits<Real>::quiet_NaN();
  EXPECT_THAT(solver.solve(spoilt).report.failure, HasSubstr("not finite"));
  expect_exact(solver.solve(b));

  CsrMatrix negative = A;
  for (Real& value : negative.value) value = -value;
  for (const KrylovMethod method : {KrylovMethod::fused_cg, KrylovMethod::cg}) {
    EXPECT_THAT(WholeSolver(device(), negative, {.method = method, .preconditioner = PreconditionerType::none})
                    .solve(b)
                    .report.failure,
                HasSubstr("not positive definite"));
  }
}

TEST(RebuildRule, TakesNoCycleOfTargetsForDrift) {
  RebuildRule rule(100);
  const auto step = [&](int factor) {
    for (int corrector = 0; corrector < 5; ++corrector) {
      rule.count_by_gain(factor, 1.4);
      if (rule.pays()) return true;
    }
    rule.count_by_gain(12 * factor, 8.2);
    return rule.pays();
  };
  int steps = 0;
  while (steps < 2000 && !step(1)) ++steps;
  EXPECT_EQ(steps, 2000);
  // Twice the iterations must not go on until they have cost a twentieth of all before.
  while (steps < 2100 && !step(2)) ++steps;
  EXPECT_LT(steps, 2100);
}

using Cycle = OnDevices;
ON_ALL_DEVICES(Cycle);

/// With the largest eigenvalue given, both run the same polynomials. MueLu's 30 sweeps solve a coarsest level this
/// small to round-off.
TEST_P(Cycle, EqualsMueLusOwn) {
  const Scratch scratch;
  const CsrMatrix A = Grid{}.laplacian();
  const Distribution rows(Communicator::serial(), A.rows());
  const Array<Real> r(device(), random_numbers(A.rows(), 1));
  const auto cycle = [&](const SolverSettings& settings) {
    Array<Real> z(device(), A.rows());
    make_preconditioner(device(), rows, {.matrix = A}, settings)->apply(r.view(), z.view());
    return z.download();
  };
  const auto chebyshev = [](const std::string& degree) {
    return R"(value="CHEBYSHEV"/><ParameterList name="smoother: params">
      <Parameter name="chebyshev: max eigenvalue" type="double" value="2"/>
      <Parameter name="chebyshev: ratio eigenvalue" type="double" value="30"/>
      <Parameter name="chebyshev: degree" type="int" value=")" +
           degree + "\"/>";
  };
  const std::string jacobi = R"(value="RELAXATION"/><ParameterList name="smoother: params">
      <Parameter name="relaxation: type" type="string" value="Jacobi"/>
      <Parameter name="relaxation: damping factor" type="double" value="0.7"/>
      <Parameter name="relaxation: sweeps" type="int" value="2"/>)";

  for (const std::string& smoother : {chebyshev("1"), chebyshev("2"), chebyshev("5"), jacobi}) {
    SCOPED_TRACE(smoother);
    SolverSettings settings = read_solver_settings(scratch.write("cycle.xml", R"(<ParameterList name="MueLu">
      <Parameter name="coarse: max size" type="int" value="4"/>
      <Parameter name="smoother: type" type="string" )" + smoother + "</ParameterList></ParameterList>"));
    ASSERT_EQ(settings.host_cycle_reason, "");
    const Numbers single = cycle(settings);
    settings.precision = Precision::fp64;
    const Numbers twice = cycle(settings);
    settings.host_cycle_reason = "it is the reference";
    const Numbers reference = cycle(settings);
    EXPECT_LE(distance(twice, reference), 1e-9 * length(reference));
    EXPECT_LE(distance(single, reference), 1e-4 * length(reference));  // A float's 1e-7 times the condition number.
  }
}

}  // namespace
}  // namespace eddyline
