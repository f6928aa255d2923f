/// The implicit scheme, and the choice between it and Runge-Kutta 4.

#include <gmock/gmock.h>

#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/both_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

using Implicit = OnOneCpu;

VectorFunction carried_vortices() {
  return in_space([](const Vec3& x) {
    return Vec3{0.4 + std::sin(x[0]) * std::cos(x[1]), 0.3 - std::cos(x[0]) * std::sin(x[1]), 0};
  });
}

/// Layers at both walls, of which the thinnest is a two-hundredth of the middle cell.
Mesh layered_channel(Index columns) {
  return make_box(
      {.dimension = 2, .cells = {columns, 48, 1}, .periodic = {true, false, false}, .grading = {1, 200, 1}});
}

/// Every tenth plane of points moves almost onto the next, which leaves cells a hundredth as thick across the flow.
Mesh with_slivers(Mesh mesh, Index cells) {
  const Real h = 2 * pi / cells;
  for (Vec3& point : mesh.points) {
    if (std::lround(point[0] / h) % 10 == 4) point[0] += 0.99 * h;
  }
  update_geometry(mesh);
  return mesh;
}

/// Against a run with far shorter steps, and without the two terms that are of first order by design.
TEST_F(Implicit, IsOfSecondOrderInTimeOnBothGrids) {
  on_both_grids(periodic_box(2, 24), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0.01);
    settings.time.scheme = TimeScheme::implicit;
    settings.pressure.damping_time = 0;
    settings.pressure.tolerance = 1e-11;
    settings.convection.filter = 0;
    settings.initial.velocity = carried_vortices();
    const auto run = [&](int steps) {
      Trial trial = started(grid, settings);
      for (int step = 0; step < steps; ++step) trial.step(1.0 / steps);
      return trial;
    };
    const std::vector<Vec3> reference = run(320).velocity();
    const auto error = [&](int steps) { return run(steps).error([&](Index cell) { return reference[cell]; }); };
    EXPECT_GT(std::log2(error(10) / error(20)), 1.9);
  });
}

TEST_F(Implicit, GainsNoEnergyOnSliversWithoutViscosity) {
  for (const Mesh& mesh :
       {with_slivers(make_box(periodic_box(2, 40)), 40), with_slivers(simplex_box(periodic_box(3, 10)), 10)}) {
    FlowSettings settings = walled(mesh, 0);
    settings.time = {.scheme = TimeScheme::implicit, .percentile = 70};
    settings.initial.velocity = carried_vortices();
    Trial trial = started(mesh, settings);
    for (int step = 0; step < 300; ++step) ASSERT_LT(trial.step().kinetic_energy, 1.001 * first_report.kinetic_energy);
    EXPECT_GT(trial->clock().dt, 10 * trial->stable_step());
  }
}

/// Poiseuille flow from rest: u = 4 y (1 - y) - sum 32 sin(k y) exp(-k^2 t) / k^3, over k = pi, 3 pi and so on.
TEST_F(Implicit, IsChosenInThinLayersAndResolvesAStartFromRest) {
  const Mesh mesh = layered_channel(4);
  FlowSettings settings = walled(mesh, 1);
  settings.sources = {BodyForce{uniform({8, 0, 0})}};
  Trial trial = started(mesh, settings);
  for (const Real t : {0.02, 0.1, 0.5}) {
    trial.run_to(t);
    const auto exact = [&](Index cell) {
      const Real y = mesh.cell_centre[cell][1];
      Real u = 4 * y * (1 - y);
      for (int n = 1; n < 40; n += 2)
        u -= 32 * std::sin(n * pi * y) * std::exp(-square(n * pi) * t) / std::pow(n * pi, 3);
      return Vec3{u};
    };
    // The cells in the middle are a tenth of the height, which leaves about 1% of the peak.
    EXPECT_LT(trial.error(exact), 0.015 * std::min(8 * t, 1.0)) << t;
  }
  EXPECT_LT(static_cast<Real>(trial->clock().step), 1e-3 * 0.5 / trial->stable_step());
}

/// Stokes's second problem, in a layer much thinner than the channel. The wall's speed is far too low to limit the
/// step.
TEST_F(Implicit, ResolvesAnOscillatingWall) {
  constexpr Real nu = 0.01;
  constexpr Real speed = 1e-6;
  const Mesh mesh = layered_channel(4);
  FlowSettings settings = walled(mesh, nu);
  settings.boundaries[2].velocity = {.at = [](const Vec3& /*x*/, Real t) { return Vec3{speed * std::sin(2 * pi * t)}; },
                                     .varies_in_time = true};
  Trial trial = started(mesh, settings);
  const Real shear = speed * std::sqrt(pi * nu);  // When the wall stands still, and when it is fastest.
  for (const Real t : {8.0, 8.25}) {
    trial.run_to(t);
    EXPECT_NEAR(trial->force_on(2)[0], -shear, 0.03 * shear) << t;
  }
}

/// An abrupt start leaves a pressure in the thin cells at the inflow that must not outlast the flow's own transient.
TEST_F(Implicit, SettlesAfterAnAbruptStartInThinLayers) {
  const Mesh mesh = make_box({.dimension = 2, .upper = {4, 1, 1}, .cells = {16, 24, 1}, .grading = {1, 20, 1}});
  FlowSettings settings = walled(mesh, 0.1);
  settings.boundaries[0] = Inflow::condition(in_space([](const Vec3& x) { return Vec3{6 * x[1] * (1 - x[1])}; }));
  settings.boundaries[1] = Outflow::condition();
  Trial trial = started(mesh, settings, {{2, 0.5, 0}});
  trial.run_to(2);
  // The grid's own errors are 0.2 and 0.7%.
  EXPECT_NEAR(trial.sample_probes()[0].velocity[0], 1.5, 0.01 * 1.5);
  EXPECT_NEAR(trial.sample_probes()[0].pressure, 2.4, 0.01 * 2.4);
  EXPECT_GT(trial->clock().dt, 100 * trial->stable_step());
}

TEST_F(Implicit, IsNotChosenWhereAllCellsAreAlike) {
  on_both_grids(periodic_box(2, 24), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0.01);
    settings.initial.velocity = carried_vortices();
    Trial automatic = started(grid, settings);
    settings.time.scheme = TimeScheme::rk4;
    Trial named = started(grid, settings);
    for (int step = 0; step < 40; ++step) ASSERT_EQ(automatic.step().kinetic_energy, named.step().kinetic_energy);
  });
}

/// Every kind of boundary, a wall model, a subgrid model and a scalar.
template <class Grid>
FlowSettings busy_implicit_settings(const Grid& grid) {
  FlowSettings settings = busy_settings(grid);
  settings.time.scheme = TimeScheme::implicit;
  settings.boundaries[3].has_wall_model = true;
  settings.scalar = {.diffusivity = 0.01, .buoyancy = {0, 0.5, 0}, .initial = [](const Vec3& x) { return x[0]; }};
  settings.boundaries[0].scalar = {Robin::dirichlet(), [](const Vec3& /*x*/) { return 1.0; }};
  return settings;
}

class ImplicitOnRanks : public OnDevices {
 protected:
  template <class Grid>
  void check(const Grid& whole, const Grid& shared) {
    const FlowSettings settings = busy_implicit_settings(whole);
    const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
    Trial expected(*cpu, Communicator::serial(), whole, settings);
    Trial trial(device(), Communicator::world(), shared, settings);
    expected->start();
    trial->start();
    const Real dt = 4 * expected->stable_step();
    for (int step = 0; step < 3; ++step) {
      expected.step(dt);
      trial.step(dt);
    }
    const std::vector<Vec3> velocity = expected.velocity();
    // The correction of the momentum is found in single precision.
    EXPECT_LT(trial.error([&](Index cell) { return velocity[cell]; }), 1e-6);

    Trial restarted(device(), Communicator::world(), shared, settings);
    restarted->restore(trial->save());
    for (int step = 0; step < 3; ++step) EXPECT_EQ(restarted.step().kinetic_energy, trial.step().kinetic_energy);
    EXPECT_EQ(restarted.values_of("velocity"), trial.values_of("velocity"));
    EXPECT_EQ(restarted.values_of("scalar"), trial.values_of("scalar"));
  }
};

TEST_P(ImplicitOnRanks, AgreesWithOneCpuRankAndRestartsBitForBit) {
  const Mesh mesh = jittered(simplex_box({.cells = {5, 6, 4}, .grading = {1, 4, 1}}), 0.1);
  check(mesh, mesh);
  check(awkward_grids({}, 0.19, Communicator::serial()).front(), awkward_grids({}, 0.19).front());
}

ON_ALL_DEVICES(ImplicitOnRanks);

}  // namespace

}  // namespace eddyline
