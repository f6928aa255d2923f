/// The scalar and its buoyancy.
#include <gmock/gmock.h>

#include "discretization/monitors/kinds/scalar_balance.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/both_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"

namespace eddyline {
namespace {

using Scalar = OnOneCpu;

TEST_F(Scalar, AWaveTravelsAndDecaysAtSecondOrder) {
  std::vector<Real> errors;
  for (const Index cells : {16, 32}) {
    on_both_grids(periodic_box(2, cells), [&](const auto& grid) {
      FlowSettings settings = walled(grid, 0);
      settings.initial.velocity = {[](const Vec3& /*x*/, Real /*t*/) { return Vec3{1, 0.5}; }};
      settings.sources = {BodyForce{uniform({1, 0, 0})}};
      settings.scalar = {.diffusivity = 0.1, .initial = [](const Vec3& x) { return std::sin(x[0] + x[1]); }};
      Trial trial = started(grid, settings, {{0, 2, 0}});
      trial.run_to(1);
      errors.push_back(std::abs(trial.sample_probes()[0].scalar));  // The node has travelled 1.5 + 0.5.
    });
  }
  for (const int grid : {0, 1}) EXPECT_NEAR(std::log2(errors[grid] / errors[grid + 2]), 2, 0.2);
}

TEST_F(Scalar, ConductionIsExactOnDistortedMeshes) {
  for (const Mesh& mesh : distorted_meshes({}, 5, 3)) {
    FlowSettings settings = walled(mesh, 0);
    settings.scalar = {.diffusivity = 2, .initial = [](const Vec3& x) { return 3 * x[0]; }};
    settings.boundaries[0].scalar = {Robin::dirichlet(), constant(0)};
    settings.boundaries[1].scalar = {Robin::dirichlet(), constant(3)};
    settings.monitors = {ScalarBalance{}};
    Trial trial = started(mesh, settings);
    trial.run_to(0.02);
    // The fits' weights are in single precision.
    EXPECT_NEAR(trial.reading("xmin.scalar_flux"), -6, 1e-4);
    EXPECT_NEAR(trial.reading("xmax.scalar_flux"), 6, 1e-4);
  }
}

TEST_F(Scalar, GainsWhatWallsAndSourcesGive) {
  const auto check = [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1e-3);
    settings.initial.perturbation = {constant(1), {1, 0}};
    settings.subgrid.model = "wale";
    settings.convection.upwind = 0.2;
    settings.pressure.tolerance = 1e-11;
    settings.scalar = {.diffusivity = 0.01, .buoyancy = {0, 1, 0}, .source = constant(0.5)};
    settings.boundaries[2].scalar.flux = [](const Vec3& x) { return 4 * x[0]; };
    settings.monitors = {ScalarBalance{}};
    Trial trial = started(grid, settings);
    trial.run_to(0.2);
    EXPECT_NEAR(trial.reading("scalar"), 0.2 * (0.5 + 2), 1e-9);
    EXPECT_NEAR(trial.reading("ymin.scalar_flux"), 2, 1e-12);
  };
  const Box box{.dimension = 2, .cells = {16, 16, 1}};
  on_both_grids(box, check);
  check(jittered(simplex_box(box)));
}

/// As a plain body force, this buoyancy would leave velocities of 0.01 and more at the walls.
TEST_F(Scalar, UniformBuoyancyLeavesAFluidAtRestOnEveryGrid) {
  const auto check = [&](const auto& grid, int dimension) {
    FlowSettings settings = walled(grid, 0);
    settings.pressure.tolerance = 1e-10;
    settings.scalar = {
        .diffusivity = 1e-6, .buoyancy = {3, -10, dimension - 2.0}, .reference = 1, .initial = constant(2)};
    Trial trial = started(grid, settings);
    for (int step = 0; step < 5; ++step) trial.step(0.01);
    EXPECT_LT(trial.error([](Index /*cell*/) { return Vec3{}; }), 1e-8);
  };
  for (const Mesh& mesh : distorted_meshes({}, 6, 3)) check(mesh, mesh.dimension);
  const Box box{.dimension = 2, .cells = {24, 24, 1}};
  check(make_block_grid(box, {ball({0.43, 0.52, 0}, 0.2)}, {}, Communicator::serial()), 2);
  check(make_block_grid(box, {}, {{2, Bounds{{0, 0.4, -1}, {0.3, 0.5, 1}}}}, Communicator::serial()), 2);
}

/// In a unit square with a buoyancy frequency of N, the longest wave has the frequency N / sqrt(2).
TEST_F(Scalar, AGravityWaveHasItsFrequencyAndKeepsItsEnergy) {
  on_both_grids({.dimension = 2, .cells = {16, 16, 1}}, [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.initial.velocity = in_space([](const Vec3& x) {
      return 1e-3 * Vec3{std::sin(pi * x[0]) * std::cos(pi * x[1]), -std::cos(pi * x[0]) * std::sin(pi * x[1])};
    });
    settings.scalar = {.diffusivity = 1e-12, .buoyancy = {0, 2, 0}, .initial = [](const Vec3& x) { return x[1]; }};
    Trial trial = started(grid, settings);
    EXPECT_LT(trial->stable_step(), 1 / std::sqrt(2.0));
    const auto energy_after_a_quarter = [&] {
      for (int step = 0; step < 15; ++step) trial.step(pi / 32);
      return trial.step(pi / 32).kinetic_energy / first_report.kinetic_energy;
    };
    EXPECT_LT(energy_after_a_quarter(), 1e-3);
    EXPECT_NEAR(energy_after_a_quarter(), 1, 0.01);
  });
}

}  // namespace
}  // namespace eddyline
