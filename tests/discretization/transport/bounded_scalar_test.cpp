/// The scalar's bounds and its conservation, for any step.
#include <gmock/gmock.h>

#include "discretization/monitors/kinds/scalar_balance.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/both_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"

namespace eddyline {
namespace {

using BoundedScalar = OnOneCpu;

Real top_hat(const Vec3& x) { return square(x[0] - 0.3) + square(x[1] - 0.5) < square(0.2) ? 1 : 0; }

void expect_within_zero_and_one(const Trial& trial) {
  const auto [lowest, highest] = std::ranges::minmax(trial.values_of("scalar"));
  EXPECT_GE(lowest, -1e-15);
  EXPECT_LE(highest, 1 + 1e-15);
}

/// The longer step makes most cells stiff. The pressure's tolerance is the default one.
TEST_F(BoundedScalar, AStirredFrontKeepsItsRangeAndItsMeanOnEveryGrid) {
  const auto check = [&](const auto& grid) {
    for (const Real dt : {0.004, 5.0}) {
      FlowSettings settings = stirred(grid, 1e-3, 1);
      settings.subgrid.model = "wale";
      settings.convection.upwind = 0.3;
      settings.scalar = {.diffusivity = 1e-4, .initial = top_hat};
      settings.monitors = {ScalarBalance{}};
      Trial trial = started(grid, settings);
      const Real mean = trial.reading("scalar");
      for (int step = 0; step < (dt < 1 ? 5 : 1); ++step) trial.step(dt);
      expect_within_zero_and_one(trial);
      EXPECT_NEAR(trial.reading("scalar"), mean, 1e-11);  // The eddy viscosity between levels is in single precision.
    }
  };
  for (const Mesh& mesh : distorted_meshes({}, 8, 4)) check(mesh);
  for (const BlockGrid& grid : awkward_grids({}, 0, Communicator::serial())) check(grid);
}

TEST_F(BoundedScalar, AFrontStaysSharp) {
  on_both_grids({.dimension = 2, .cells = {32, 32, 1}, .periodic = {true, true, false}}, [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.initial.velocity = uniform({1, -1, 0});
    settings.scalar = {.diffusivity = 1e-9, .initial = top_hat};
    Trial trial = started(grid, settings);
    const std::vector<Real> exact = trial.values_of("scalar");
    trial.run_to(1);
    const std::vector<Real> x = trial.values_of("scalar");
    Real error = 0;
    for (std::size_t i = 0; i < x.size(); ++i) error += std::abs(x[i] - exact[i]) / std::ssize(x);
    EXPECT_LT(error, 0.06);
    EXPECT_GT(std::ranges::max(x), 0.98);
    expect_within_zero_and_one(trial);
  });
}

TEST_F(BoundedScalar, ASmoothFieldIsCarriedAtAboutSecondOrder) {
  std::vector<Real> errors;
  for (const Index cells : {24, 48}) {
    on_both_grids(periodic_box(2, cells), [&](const auto& grid) {
      FlowSettings settings = walled(grid, 0);
      settings.initial.velocity = uniform({1, 0.5, 0});
      settings.scalar = {.diffusivity = 1e-9, .initial = [](const Vec3& x) { return std::sin(x[0]) * std::sin(x[1]); }};
      Trial trial = started(grid, settings);
      const std::vector<Real> first = trial.values_of("scalar");
      trial.run_to(2 * pi);
      const std::vector<Real> x = trial.values_of("scalar");
      Real& error = errors.emplace_back();
      for (std::size_t i = 0; i < x.size(); ++i) error += std::abs(x[i] + first[i]) / std::ssize(x);
    });
  }
  for (const int grid : {0, 1}) EXPECT_GT(std::log2(errors[grid] / errors[grid + 2]), 1.7);
}

/// A step is hundreds of times the explicit limit of the cells at the walls.
TEST_F(BoundedScalar, ThinCellsDoNotSetTheStep) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {4, 64, 1}, .grading = {1, 100, 1}});
  FlowSettings settings = walled(mesh, 0);
  settings.scalar = {.diffusivity = 1, .initial = [](const Vec3& x) { return std::sin(pi * x[1]); }};
  for (const int wall : {2, 3}) settings.boundaries[wall].scalar = {Robin::dirichlet(), constant(0)};
  settings.monitors = {ScalarBalance{}};
  Trial trial = started(mesh, settings);
  const Real mean = trial.reading("scalar");
  trial.run_to(0.1);
  EXPECT_LT(trial->clock().step, 20);
  EXPECT_NEAR(trial.reading("scalar") / mean / std::exp(-0.1 * pi * pi), 1, 0.01);
}

TEST_F(BoundedScalar, TheAutomaticStepResolvesAGravityWave) {
  on_both_grids({.dimension = 2, .cells = {16, 16, 1}}, [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    const auto displaced = [](const Vec3& x) { return x[1] + 1e-3 * std::cos(pi * x[0]) * std::sin(pi * x[1]); };
    settings.scalar = {.diffusivity = 1e-9, .buoyancy = {0, 1, 0}, .initial = displaced};
    Trial trial = started(grid, settings);
    Real peak = 0;
    while (trial->clock().time < 20) peak = std::max(peak, trial.step().kinetic_energy);
    EXPECT_NEAR(peak / (1e-6 / 8), 1, 0.02);  // All the potential energy.
  });
}

}  // namespace
}  // namespace eddyline
