/// Two phases: the order in time, drops and waves over long times, extreme densities, and levels at outflows.
#include <gtest/gtest.h>

#include "tests/support/devices.hpp"
#include "tests/support/phases.hpp"

namespace eddyline {
namespace {

using TwoPhaseAccuracy = OnOneCpu;

/// On one grid only the step's error changes.
TEST_F(TwoPhaseAccuracy, AWaveConvergesAtSecondOrderInTime) {
  const auto order_of = [&](const BlockGrid& grid, FlowSettings settings, Real end, int steps, const auto& result) {
    settings.pressure.tolerance = 1e-10;
    std::vector<Real> results;
    for (const int count : {steps, 2 * steps, 4 * steps}) {
      Trial trial = started(grid, settings);
      for (int step = 0; step < count; ++step) trial.step(end / count);
      results.push_back(result(trial));
    }
    return std::log2(std::abs((results[0] - results[1]) / (results[1] - results[2])));
  };
  const BlockGrid tank = plain_grid({.dimension = 2, .lower = {0, -0.5}, .upper = {0.5, 0.5}, .cells = {16, 32}});
  FlowSettings wave =
      water_and_air(tank, 0, {0, -9.81}, [](const Vec3& x) { return x[1] - 0.015 - 0.005 * std::cos(2 * pi * x[0]); });
  for (BoundaryCondition& boundary : wave.boundaries) boundary = Slip::condition();
  EXPECT_GT(order_of(tank, wave, 1.15, 44, [](Trial& trial) { return trial.reading("liquid_u"); }), 1.8);
}

/// It is convected, pressed and diffused, and the step falls with the cells.
TEST_F(TwoPhaseAccuracy, AVortexInAStreamConvergesAtSecondOrder) {
  const auto eddy = [](const Vec3& x) {
    return Vec3{std::sin(x[0]) * std::cos(x[1]), -std::cos(x[0]) * std::sin(x[1])};
  };
  const auto error_on = [&](Index cells) {
    const BlockGrid grid = plain_grid(periodic_box(2, cells));
    FlowSettings settings = water_and_air(grid, 0, {}, [](const Vec3& /*x*/) { return -1.0; });
    settings.phases->liquid.viscosity = 0.01;
    settings.initial.velocity = in_space([&](const Vec3& x) { return eddy(x) + Vec3{1, 0}; });
    Trial trial = started(grid, settings);
    trial.run_to(2);
    return trial.error([&](Index cell) {
      return Vec3{1, 0} + std::exp(-0.04) * eddy(grid.forest.cell_centre(cell) - Vec3{2, 0});
    });
  };
  EXPECT_GT(error_on(32) / error_on(64), 3.5);
}

TEST_F(TwoPhaseAccuracy, ThePressureHoldsAtTheStartAndInAVeryShortStep) {
  const BlockGrid grid = plain_grid(periodic_box(2, 32));
  FlowSettings settings = water_and_air(grid, 0, {}, [](const Vec3& /*x*/) { return -1.0; });
  settings.initial.velocity = in_space([](const Vec3& x) {
    return Vec3{std::sin(x[0]) * std::cos(x[1]), -std::cos(x[0]) * std::sin(x[1])};
  });
  Trial trial = started(grid, settings, {{pi, pi, 0}, {pi / 2, pi / 2, 0}});
  const auto rise = [&] { return (trial.sample_probes()[0].pressure - trial.sample_probes()[1].pressure) / 1000; };
  constexpr Real tolerance = 0.05;  // For a cosine of 16 cells, and the order of the sweeps.
  EXPECT_NEAR(rise(), 1, tolerance);
  for (int step = 0; step < 6; ++step) {
    const Real nominal = trial->automatic_step();
    const Real dt = step % 3 == 2 ? 1e-9 : nominal;
    trial->advance({dt, trial->clock().time + dt, nominal});
    EXPECT_NEAR(rise(), 1, tolerance) << step;
  }
}

TEST_F(TwoPhaseAccuracy, AStandingWaveKeepsItsEnergy) {
  const BlockGrid grid =
      plain_grid({.dimension = 2, .lower = {0, -0.5}, .upper = {1, 0.5}, .cells = {32, 32}, .periodic = {true}});
  for (const auto& [level, amplitude, most] :
       {std::tuple(0.0, 0.016, 0.075), std::tuple(0.011, 0.016, 0.045), std::tuple(0.011, 0.005, 0.02)}) {
    const auto wave = [level = level, amplitude = amplitude](const Vec3& x) {
      return x[1] - level - amplitude * std::cos(2 * pi * x[0]);
    };
    FlowSettings settings = water_and_air(grid, 0, {0, -9.81}, wave);
    for (BoundaryCondition& boundary : settings.boundaries) boundary = Slip::condition();
    Trial trial = started(grid, settings);
    const Real first = peak_energy_until(trial, 0.8);
    peak_energy_until(trial, 7.2);
    EXPECT_NEAR(peak_energy_until(trial, 8) / first, 1 - most / 2, most / 2) << level << " " << amplitude;
  }
}

/// The two drops lie differently on the grid, so their errors differ.
TEST_F(TwoPhaseAccuracy, DropsAtRestStayWhereTheyAre) {
  const BlockGrid grid = plain_grid({.dimension = 2, .upper = {8e-3, 4e-3}, .cells = {48, 24}});
  const std::array<Vec3, 2> centres{{{1.533e-3, 2.017e-3}, {6.56e-3, 1.95e-3}}};
  const auto drops = [&](const Vec3& x) { return std::min(norm(x - centres[0]), norm(x - centres[1])) - 1e-3; };
  Trial trial = started(grid, water_and_air(grid, 0.072, {}, drops));
  trial.run_to(0.12);
  std::array<Vec3, 2> moments{};
  for (Index cell = 0; const Real fraction : trial.values_of("liquid")) {
    const Vec3 x = grid.forest.cell_centre(cell++);
    const int drop = x[0] < 4e-3 ? 0 : 1;
    moments[drop] += fraction * Vec3{x[0] - centres[drop][0], x[1] - centres[drop][1]};
  }
  for (const Vec3& moment : moments) EXPECT_LT(norm(moment) / (pi * 36), 0.01 * 1e-3);  // 6 cells to the radius.
}

TEST_F(TwoPhaseAccuracy, ABubbleRisesAtADensityRatioOfAMillion) {
  const BlockGrid grid = plain_grid({.dimension = 2, .upper = {1, 2}, .cells = {64, 128}});
  const auto rise_with = [&](Real gas_density) {
    FlowSettings settings = water_and_air(grid, 24.5, {0, -0.98}, [](const Vec3& x) {
      return 0.25 - norm(x - Vec3{0.5, 0.5});
    });
    settings.phases->liquid = {1000, 0.01};
    settings.phases->gas = {gas_density, 0.01};
    Trial trial = started(grid, settings);
    trial.run_to(0.1);
    return trial.reading("gas_v");
  };
  EXPECT_NEAR(rise_with(1e-3) / rise_with(1), 1, 0.02);
}

TEST_F(TwoPhaseAccuracy, AnOutflowWithoutAnInflowDrainsUnlessItHasALevel) {
  const BlockGrid grid = plain_grid({.dimension = 2, .cells = {16, 16}});
  FlowSettings settings = water_and_air(grid, 0, {0, -9.81}, [](const Vec3& x) { return x[1] - 0.47; });
  settings.boundaries[1] = Outflow::condition();
  const auto volume_after = [&](Real time) {
    Trial trial = started(grid, settings);
    trial.run_to(time);
    return trial.reading("liquid_volume");
  };
  EXPECT_LT(volume_after(0.5), 0.4);
  settings.boundaries[1].level = 0.47;
  EXPECT_NEAR(volume_after(0.5), 0.47, 1e-7);
  settings.boundaries[1].level = 0.55;
  EXPECT_GT(volume_after(0.5), 0.5);
}

using TwoPhaseAccuracyOnRanks = OnDevices;
ON_ALL_DEVICES(TwoPhaseAccuracyOnRanks);

TEST_P(TwoPhaseAccuracyOnRanks, ACarriedDropKeepsItsMomentum) {
  for (const int dimension : {2, 3}) {
    const Box box{.dimension = dimension, .cells = {16, 16, 16}, .periodic = {true, true, true}};
    const BlockGrid grid = make_block_grid(box, {}, {}, Communicator::world());
    const Vec3 centre{0.52, 0.47, dimension == 3 ? 0.51 : 0};
    const Vec3 stream{0.01, 0.004, dimension == 3 ? -0.003 : 0};
    FlowSettings settings = water_and_air(grid, 1, {}, [&](const Vec3& x) { return norm(x - centre) - 0.3; });
    settings.initial.velocity = uniform(stream);
    Trial trial(device(), Communicator::world(), grid, settings);
    trial->start();
    for (int step = 0; step < (dimension == 2 ? 100 : 6); ++step) trial.step();
    const PhaseReadings phases = phases_of(trial);
    const Vec3 mean =
        (1000.0 * phases.liquid.velocity + phases.gas.velocity) / (1000 * phases.liquid.volume + phases.gas.volume);
    EXPECT_LT(norm(mean - stream), 1e-6 * norm(stream)) << dimension;  // The pressure's tolerance.
  }
}

/// The second level lies on the faces.
TEST_P(TwoPhaseAccuracyOnRanks, AFlumeKeepsItsLevel) {
  for (const auto& [dimension, level] : {std::pair(2, 0.43), std::pair(3, 0.5)}) {
    const BlockGrid grid = make_block_grid({.dimension = dimension, .upper = {2, 1, 1}, .cells = {16, 8, 8}}, {}, {},
                                           Communicator::world());
    Vec3 up{};
    up[dimension - 1] = 1;
    const int outflow = 3 - dimension;
    const Vec3 current{0.3 * (2 * outflow - 1), 0, 0};
    FlowSettings settings =
        water_and_air(grid, 0, -9.81 * up, [up, level = level](const Vec3& x) { return dot(up, x) - level; });
    for (BoundaryCondition& boundary : settings.boundaries) boundary = Slip::condition();
    settings.boundaries[outflow] = Outflow::condition();
    settings.boundaries[1 - outflow] = Inflow::condition(uniform(current));
    settings.boundaries[1 - outflow].liquid = settings.phases->initial_liquid;
    settings.initial.velocity = uniform(current);
    Trial trial(device(), Communicator::world(), grid, settings);
    trial->start();
    trial.run_to(1);
    EXPECT_NEAR(trial.reading("liquid_volume"), 2 * level, 1e-6);
    EXPECT_LT(trial.error([&](Index /*cell*/) { return current; }), 1e-4);
  }
}

}  // namespace
}  // namespace eddyline
