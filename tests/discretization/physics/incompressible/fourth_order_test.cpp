/// Fourth order on blocks.
#include <gtest/gtest.h>

#include "discretization/monitors/kinds/energy_budget.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/operators/rig.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

FlowSettings of_fourth_order(FlowSettings settings) {
  settings.numerics.order = 4;
  settings.time.scheme = TimeScheme::rk4;
  return settings;
}

class FourthOrder : public OnOneCpu {
 protected:
  static constexpr Real nu = 0.05;

  /// Of a Beltrami flow, or in 2D of Taylor's vortices, in a uniform stream. The steps are too short to matter.
  Real error(const BlockGrid& grid, TimeScheme scheme = TimeScheme::rk4) {
    const bool is_plane = grid.forest.dimension() == 2;
    const Vec3 stream{0.4, 0.3, is_plane ? 0 : -0.2};
    const auto exact = [=](const Vec3& place, Real t) {
      const auto [x, y, z] = (place - t * stream).component;
      if (is_plane) return stream + std::exp(-2 * nu * t) * Vec3{std::sin(x) * std::cos(y), -std::cos(x) * std::sin(y)};
      return stream + 0.5 * std::exp(-nu * t) *
                          Vec3{std::sin(z) + std::cos(y), std::sin(x) + std::cos(z), std::sin(y) + std::cos(x)};
    };
    FlowSettings settings = walled(grid, nu);
    settings.numerics.order = 4;
    settings.convection.filter = 0;
    settings.time.scheme = scheme;
    settings.pressure.tolerance = 1e-10;
    settings.initial.velocity = {.at = exact, .varies_in_space = true};
    Trial trial = started(grid, settings);
    for (int step = 0; step < 40; ++step) trial.step(0.005);
    return trial.error([&](Index cell) { return exact(grid.forest.cell_centre(cell), 0.2); });
  }

  static BlockGrid torus(int dimension, Index cells, const std::vector<Refinement>& refinements = {}) {
    return make_block_grid(periodic_box(dimension, cells), {}, refinements, Communicator::serial());
  }
};

TEST_F(FourthOrder, IsObserved) {
  for (const int dimension : {2, 3})
    EXPECT_GT(std::log2(error(torus(dimension, 16)) / error(torus(dimension, 32))), 3.7) << dimension << "D";
  EXPECT_GT(std::log2(error(torus(2, 16), TimeScheme::rk3) / error(torus(2, 32), TimeScheme::rk3)), 3.7);
}

TEST_F(FourthOrder, FallsToSecondBetweenLevels) {
  const std::vector<Refinement> patch{{1, Bounds{{1.7, 1.7, -1}, {4.5, 3, 1}}}};
  EXPECT_GT(std::log2(error(torus(2, 32, patch)) / error(torus(2, 64, patch))), 1.6);
}

/// With eight cells to a wave, second order would miss 5%.
TEST_F(FourthOrder, HasItsOwnDissipationInTheBudget) {
  const BlockGrid grid = torus(2, 8);
  FlowSettings settings = of_fourth_order(walled(grid, nu));
  settings.convection.filter = 0;
  settings.monitors = {EnergyBudget{}};
  settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{std::sin(x[1])}; });
  Trial trial = started(grid, settings);
  constexpr Real dt = 1e-4;
  const Real loss = (first_report.kinetic_energy - trial.step(dt).kinetic_energy) / dt;
  EXPECT_NEAR(trial.reading("viscous_dissipation"), loss, 1e-4 * loss);
  EXPECT_NEAR(loss, nu / 2, 0.005 * loss);
}

using FourthOrderOnRanks = OnDevices;
ON_ALL_DEVICES(FourthOrderOnRanks);

TEST_P(FourthOrderOnRanks, NeitherConvectionNorPressureDoesWork) {
  for (const BlockGrid& grid : awkward_grids({true, true, true}, 0, Communicator::world(), false)) {
    Rig rig(device(), grid, of_fourth_order(walled(grid, 0)));
    expect_conservation_only_with_a_projected_flux(rig);
    const Rig::Vectors u = rig.random_vectors(1);
    const Rig::Scalars p = rig.random_scalars(2);
    const Rig::Vectors gradient = rig.gradient(p);
    EXPECT_NEAR(inner(u, gradient), -inner(p, rig.divergence(u)), round_off * size_of(u) * size_of(gradient));
    EXPECT_GT(size_of(gradient), 1.1 * size_of(Rig(device(), grid, walled(grid, 0)).gradient(p)));
  }
}

TEST_P(FourthOrderOnRanks, AgreesWithOneRankOnTheCpuInEitherPrecision) {
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  const std::vector<BlockGrid> whole = awkward_grids(periodic_along_z, 0.19, Communicator::serial());
  for (std::size_t i = 0; const BlockGrid& grid : awkward_grids(periodic_along_z, 0.19)) {
    FlowSettings settings = of_fourth_order(busy_settings(grid));
    const auto run = [](Trial trial) {
      trial->start();
      for (int step = 0; step < 4; ++step) trial.step(2e-4);
      return trial;
    };
    const std::vector<Vec3> expected = run({*cpu, Communicator::serial(), whole[i++], settings}).velocity();
    const auto error = [&] {
      return run({device(), Communicator::world(), grid, settings}).error([&](Index cell) { return expected[cell]; });
    };
    EXPECT_LT(error(), 1e-7);
    settings.numerics.precision = Precision::fp32;
    settings.pressure.tolerance = 1e-6;
    EXPECT_LT(error(), 1e-4);  // The tolerance, times the condition of the pressure equation.
    settings.numerics.order = 2;
    EXPECT_GT(error(), 2e-4);
  }
}

TEST_F(FourthOrder, LeavesAStratifiedFluidAtRest) {
  for (const BlockGrid& grid : awkward_grids({}, 0.19, Communicator::serial())) {
    FlowSettings settings = of_fourth_order(walled(grid, 1e-3));
    settings.pressure.tolerance = 1e-10;
    settings.sources = {BodyForce{in_space([](const Vec3& x) { return Vec3{0, -10 - 5 * x[1]}; })}};
    const auto speed = [&] {
      Trial trial = started(grid, settings);
      for (int step = 0; step < 5; ++step) trial.step(1e-3);
      return trial.error([](Index /*cell*/) { return Vec3{}; });
    };
    const Real of_fourth = speed();
    settings.numerics.order = 2;
    EXPECT_LT(of_fourth, 2 * speed() + 1e-9);
  }
}

}  // namespace
}  // namespace eddyline
