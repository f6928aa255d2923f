/// Body forces against the pressure, and the pressure of a very short step.
#include <gmock/gmock.h>

#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/both_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"

namespace eddyline {
namespace {

using BalancedBodyForce = OnOneCpu;
using ShortStep = OnOneCpu;

constexpr std::array every_scheme{TimeScheme::implicit, TimeScheme::rk4, TimeScheme::rk3, TimeScheme::ab2};

/// The tank is shaken too.
TEST_F(BalancedBodyForce, GravityMovesNothingInATank) {
  const auto check = [&](const auto& grid, int dimension, TimeScheme scheme) {
    for (const bool shakes : {false, true}) {
      FlowSettings settings = walled(grid, 1e-6);
      settings.time.scheme = scheme;
      const auto force = [=](const Vec3& /*x*/, Real t) {
        return Vec3{shakes * std::sin(9 * t), -10, dimension - 2.0};
      };
      settings.sources = {BodyForce{VectorFunction{force, false, shakes}}};
      Trial trial = started(grid, settings);
      for (int step = 0; step < 4; ++step) trial.step(0.05);
      EXPECT_LT(trial.error([](Index /*cell*/) { return Vec3{}; }), 1e-7);
    }
  };
  for (const Mesh& mesh : distorted_meshes({}, 6, 3)) check(mesh, mesh.dimension, TimeScheme::automatic);
  const std::vector<BlockGrid> grids = awkward_grids({}, 0.2, Communicator::serial());
  for (const TimeScheme scheme : every_scheme) check(grids[0], 2, scheme);
  check(grids[1], 3, TimeScheme::automatic);
}

TEST_F(BalancedBodyForce, AnInclinedChannelAcceleratesOnlyAlongItself) {
  const Mesh mesh = jittered(simplex_box(plane_channel(8)));
  FlowSettings settings = walled(mesh, 0);
  settings.sources = {BodyForce{uniform({2, -10, 0})}};
  Trial trial = started(mesh, settings);
  trial.run_to(0.1);
  EXPECT_LT(trial.error([](Index /*cell*/) { return Vec3{0.2}; }), 1e-6);
}

TEST_F(BalancedBodyForce, KeepsTheOrderOfEachSchemeInTime) {
  const Mesh mesh = make_box(plane_channel(4));
  for (const TimeScheme scheme : every_scheme) {
    const auto error = [&](int steps) {
      FlowSettings settings = walled(mesh, 0);
      settings.time.scheme = scheme;
      settings.convection.filter = 0;
      const auto force = [](const Vec3& x, Real t) { return Vec3{0.01 * x[1] * std::exp(t)}; };
      settings.sources = {BodyForce{VectorFunction{force, true, true}}};
      Trial trial = started(mesh, settings);
      for (int step = 0; step < steps; ++step) trial.step(1.0 / steps);
      return trial.error([&](Index cell) { return Vec3{0.01 * mesh.cell_centre[cell][1] * std::expm1(1)}; });
    };
    const int order = scheme == TimeScheme::rk4 ? 4 : scheme == TimeScheme::rk3 ? 3 : 2;
    EXPECT_GT(std::log2(error(8) / error(16)), order - 0.2);
  }
}

TEST_F(ShortStep, LeavesNoMarkOnThePressure) {
  on_both_grids({.dimension = 2, .cells = {16, 16, 1}}, [&](const auto& grid) {
    for (const TimeScheme scheme : every_scheme) {
      FlowSettings settings = walled(grid, 0.02);
      settings.time.scheme = scheme;
      settings.boundaries[0] = Inflow::condition(uniform({1, 0, 0}));
      settings.boundaries[1] = Outflow::condition();
      Trial trial = started(grid, settings, {{0.2, 0.5, 0}});
      for (int step = 0; step < 200; ++step) trial.step(0.01);
      const Real before = trial.sample_probes()[0].pressure;
      for (const Real dt : {1e-9, 0.01, 0.01}) {
        trial->advance({dt, trial->clock().time + dt, 0.01});
        EXPECT_NEAR(trial.sample_probes()[0].pressure / before, 1, 2e-3);
      }
    }
  });
}

}  // namespace
}  // namespace eddyline
