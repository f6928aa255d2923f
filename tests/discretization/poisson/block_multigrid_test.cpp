/// BlockMG as a preconditioner: its symmetry, its iterations, and its sameness on all devices.
#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "discretization/grids/blocks/cut_cells.hpp"
#include "discretization/poisson/blocks/block_multigrid.hpp"
#include "discretization/poisson/blocks/block_solver.hpp"
#include "kernels/solvers/single_solver.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/support/devices.hpp"

namespace eddyline::blocks {
namespace {

using Smoother = BlockMultigridSettings::Smoother;
constexpr std::array smoothers{Smoother::cache_reuse, Smoother::red_black};

SolverSettings multigrid(Smoother smoother, Precision precision = Precision::fp32) {
  return {.preconditioner = PreconditionerType::block_multigrid, .precision = precision, .block_multigrid = {smoother}};
}

/// The pressure equation of a grid, with zero on the side xmax unless that is periodic.
class Poisson {
 public:
  explicit Poisson(const BlockGrid& grid)
      : topology_(world_, grid.forest, grid.part, leaf_width),
        cuts_(topology_, grid),
        system_{cuts_.apertures, [](Index /*row*/, int side) { return side == 1; }} {}

  /// In the fluid.
  std::vector<Real> random_values(int seed) const {
    std::vector<Real> values(topology_.rows().owned());
    for (Index row = 0; row < std::ssize(values); ++row) {
      const GlobalIndex cell = topology_.part().number_of_cell(topology_.forest(), topology_.cell_of_row(row));
      values[row] = cuts_.fluid_share(row) * random_number(seed, cell);
    }
    return values;
  }

  std::vector<Real> cycled(Device& device, const SolverSettings& settings, const std::vector<Real>& r) const {
    const auto cycle = make_block_multigrid(device, topology_, two_point_coefficients(topology_, system_), settings);
    Array<Real> z(device, std::ssize(r));
    cycle->apply(Array(device, random_values(9)).view(), z.view());  // It must leave nothing behind.
    cycle->apply(Array(device, r).view(), z.view());
    return z.download();
  }

  Real inner(const std::vector<Real>& a, const std::vector<Real>& b) const {
    return world_.sum(std::inner_product(a.begin(), a.end(), b.begin(), 0.0));
  }

  /// To a relative residual of 1e-8.
  int iterations(Device& device, const SolverSettings& settings, int singular_regions = 0) const {
    LeafStencil stencil(device, topology_, system_.coefficients, 1);
    const DeviceCoefficients<Real> coefficients(device, system_.coefficients);
    const auto solver = make_block_solver(stencil, system_, coefficients.view(), settings);
    EXPECT_EQ(solver->singular_regions(), singular_regions);
    const std::vector<Real> b = random_values(1);
    Array<Real> x(device, solver->vector_size());
    const SolveReport report = solver->solve(Array(device, b).view(), 1e-8 * std::sqrt(inner(b, b)), x.view());
    EXPECT_TRUE(report.converged()) << report.failure;
    return report.iterations;
  }

  /// Of a solve in single precision to 1e-5: its true residual over the target, and its iterations.
  std::pair<Real, int> solved_in_single(Device& device, const SolverSettings& settings) const {
    LeafStencil stencil(device, topology_, system_.coefficients, 1);
    const DeviceCoefficients<Real> coefficients(device, system_.coefficients);
    const auto solver = make_block_solver(stencil, system_, coefficients.view(), settings);
    const std::vector<Real> values = random_values(1);
    const Real target = 1e-5 * std::sqrt(inner(values, values));
    Array<float> b(device, converted<float>(values));
    Array<float> x(device, solver->vector_size());
    const SolveReport report = SingleSolver(*solver, ValueUse::fixed).solve(b.view(), target, x.view());
    Array<Real> wide_b(device, converted<Real>(b.download()));
    Array<Real> wide_x(device, converted<Real>(x.download()));
    return {solver->solve(wide_b.view(), INFINITY, wide_x.view()).residual / target, report.iterations};
  }

 private:
  Communicator world_ = Communicator::world();
  LeafTopology topology_;
  CutCells cuts_;
  BlockSystem system_;
};

using BlockMultigridOnRanks = OnDevices;
ON_ALL_DEVICES(BlockMultigridOnRanks);

TEST_P(BlockMultigridOnRanks, CycleIsSymmetricAndPositive) {
  for (const bool is_periodic : {false, true}) {
    for (const BlockGrid& grid : awkward_grids({is_periodic, is_periodic, true}, 0.19)) {
      const Poisson poisson(grid);
      const std::vector<Real> a = poisson.random_values(1);
      const std::vector<Real> b = poisson.random_values(2);
      for (const Smoother smoother : smoothers) {
        const std::vector<Real> Ma = poisson.cycled(device(), multigrid(smoother, Precision::fp64), a);
        const std::vector<Real> Mb = poisson.cycled(device(), multigrid(smoother, Precision::fp64), b);
        EXPECT_GT(poisson.inner(a, Ma), 0);
        EXPECT_NEAR(poisson.inner(b, Ma), poisson.inner(a, Mb), 1e-12 * poisson.inner(a, Ma));
      }
    }
  }
}

/// A GPU has a smoother of its own, and the CPU runs on packs.
TEST_P(BlockMultigridOnRanks, CycleIsThatOfTheCpuInDoublePrecision) {
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  for (const BlockGrid& grid : awkward_grids({false, true, true}, 0.19)) {
    const Poisson poisson(grid);
    const std::vector<Real> r = poisson.random_values(1);
    for (const Smoother smoother : smoothers) {
      const std::vector<Real> expected = poisson.cycled(*cpu, multigrid(smoother, Precision::fp64), r);
      std::vector<Real> error = poisson.cycled(device(), multigrid(smoother), r);
      std::ranges::transform(error, expected, error.begin(), std::minus<>());
      EXPECT_LT(poisson.inner(error, error), square(1e-4) * poisson.inner(expected, expected));
    }
  }
}

TEST_P(BlockMultigridOnRanks, SolvesInSinglePrecisionWithCutCellsAndLevels) {
  for (const bool is_periodic : {false, true}) {
    for (const BlockGrid& grid : awkward_grids({is_periodic, true, false}, 0.19)) {
      const Poisson poisson(grid);
      for (const SolverSettings& settings :
           {multigrid(Smoother::cache_reuse), multigrid(Smoother::red_black), SolverSettings{}}) {
        const auto [residual, iterations] = poisson.solved_in_single(device(), settings);
        EXPECT_LE(residual, 1.1) << describe(settings);  // The rounding of x adds a little.
        EXPECT_LT(iterations, poisson.iterations(device(), settings, is_periodic ? 1 : 0));
      }
    }
  }
}

TEST_P(BlockMultigridOnRanks, SolvesOnOneLeafAndWithRanksThatHaveNone) {
  for (const bool is_periodic : {false, true}) {
    const BlockGrid grid =
        make_block_grid({.cells = {8, 8, 8}, .periodic = {is_periodic, true, false}}, {}, {}, Communicator::world());
    for (const Smoother smoother : smoothers) {
      EXPECT_LE(Poisson(grid).iterations(device(), multigrid(smoother), is_periodic ? 1 : 0), 15);
    }
  }
}

class BlockIterationsOnRanks : public testing::Test {
 protected:
  int most(const Box& box, const std::vector<NamedSolid>& solids = {}, const std::vector<Refinement>& refinements = {},
           int singular_regions = 0) {
    const BlockGrid grid = make_block_grid(box, solids, refinements, Communicator::world());
    const Poisson poisson(grid);
    return std::max(poisson.iterations(*cpu_, multigrid(Smoother::cache_reuse), singular_regions),
                    poisson.iterations(*cpu_, multigrid(Smoother::red_black), singular_regions));
  }

 private:
  std::unique_ptr<Device> cpu_ = open_device(DeviceKind::cpu);
};

TEST_F(BlockIterationsOnRanks, DoNotGrowWithTheGrid) {
  for (const Index n : {24, 56}) EXPECT_LE(most({.cells = {n, n, n}}), 15);
  for (const Index n : {40, 520}) EXPECT_LE(most({.dimension = 2, .cells = {n, n}}), 15);
  EXPECT_LE(most(periodic_box(3, 40), {}, {}, 1), 15);
}

TEST_F(BlockIterationsOnRanks, StayFewWithThreeLevelsAroundASolid) {
  EXPECT_LE(most({.cells = {16, 16, 16}}, {ball({0.4, 0.5, 0.5}, 0.1)}, {{3, Refinement::NearSolid{}}}), 20);
}

TEST_F(BlockIterationsOnRanks, StayFewOnLongAndOnFlatCells) {
  EXPECT_LE(most({.upper = {4, 1, 1}, .cells = {40, 40, 40}}), 20);
  EXPECT_LE(most({.upper = {4, 1, 4}, .cells = {40, 40, 40}}), 20);
}

/// The shell is thinner than a leaf, so many leaves hold both regions.
TEST_F(BlockIterationsOnRanks, StayFewWithASealedRegion) {
  const auto shell = [](const Vec3& x) { return std::abs(norm(x - Vec3{0.5, 0.5, 0}) - 0.3) - 0.02; };
  EXPECT_LE(most({.dimension = 2, .cells = {136, 136}}, {{"shell", {}, solid_where_negative(shell)}}, {}, 1), 20);
}

}  // namespace
}  // namespace eddyline::blocks
