/// The flow rate, random eddies, and statistics.
#include <gmock/gmock.h>

#include "discretization/incompressible/boundaries.hpp"
#include "discretization/les/random_modes.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/discretization/les/both_grids.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::Pointwise;

using Driving = OnOneCpu;

TEST_F(Driving, AFlowRateFindsTheForceOfPoiseuilleFlow) {
  on_both_grids(plane_channel(16), [&](const auto& grid) {
    for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::rk3, TimeScheme::ab2}) {
      FlowSettings settings = walled(grid, 0.1);
      settings.bulk_velocity = Vec3{-2, 0, 0};
      settings.scheme = scheme;
      Trial trial = started(grid, settings);
      EXPECT_NEAR(trial->observe({}).bulk_velocity, 2, 1e-12);
      trial.run_to(2.5);
      EXPECT_NEAR(trial->observe({}).bulk_velocity, 2, 1e-7);
      // 12 nu U / H^2, and the exact error of 16 cells.
      EXPECT_NEAR(trial->observe({}).driving_force, 2.4 / (1 + 2.0 / 256), 1e-5);
      EXPECT_NEAR(norm(trial->force_on(2)), 1.2 / (1 + 2.0 / 256), 1e-5);
    }
  });
}

TEST_F(Driving, AFlowRateHoldsAroundASolidAndIsRefusedInAClosedBox) {
  Box box{.dimension = 2, .cells = {24, 24, 1}, .periodic = {true, true, false}};
  const BlockGrid grid = make_block_grid(box, {ball({0.5, 0.5, 0}, 0.3)}, {}, Communicator::serial());
  FlowSettings settings = walled(grid, 0.01);
  settings.bulk_velocity = Vec3{0.6, 0.8, 0};
  Trial trial = started(grid, settings);
  EXPECT_NEAR(trial->observe({}).bulk_velocity, 1, 1e-5);  // The solves' tolerance.
  trial.run_to(0.5);
  EXPECT_NEAR(trial->observe({}).bulk_velocity, 1, 1e-3);

  box.periodic = {};
  on_both_grids(box, [&](const auto& closed) {
    FlowSettings stuck = walled(closed, 0.01);
    stuck.bulk_velocity = Vec3{1, 0, 0};
    EXPECT_THROW(started(closed, stuck), InputError);
  });
}

TEST(RandomModes, HaveNoDivergenceAndAVarianceOfOne) {
  for (const int dimension : {2, 3}) {
    const std::vector<Mode> modes = random_modes({0.5, 7}, dimension);
    for (const Mode& mode : modes) {
      EXPECT_NEAR(dot(mode.wave, mode.amplitude), 0, 1e-13);
      EXPECT_THAT(2 * pi / norm(mode.wave), DoubleNear(0.3125, 0.1876));
    }
    constexpr int points = 20000;
    Vec3 variance{};
    for (int i = 0; i < points; ++i) {
      const Vec3 u = sum_of_modes(modes.data(), i * Vec3{0.7548, 0.5698, 0.4142});
      for (int axis = 0; axis < 3; ++axis) variance[axis] += square(u[axis]) / points;
    }
    EXPECT_LT(norm(variance - Vec3{1, 1, dimension - 2.0}), 0.05);  // Three standard errors.
    EXPECT_GT(norm(sum_of_modes(modes.data(), {}) - sum_of_modes(random_modes({0.5, 8}, dimension).data(), {})), 0.01);
  }
}

TEST_F(Driving, SyntheticTurbulenceHasItsSizeAndNoNetFlow) {
  on_both_grids({.dimension = 2, .upper = {0.125, 1, 1}, .cells = {8, 48, 1}}, [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1e-4);
    settings.boundaries[0] = {BoundaryType::inflow, uniform({1, 0, 0})};
    settings.boundaries[0].options.fluctuation = {uniform({0.05, 0.05, 0}), {0.4, 1}};
    settings.boundaries[1].type = BoundaryType::outflow;
    settings.boundaries[2].type = settings.boundaries[3].type = BoundaryType::slip;
    settings.statistics = {.start = 0.2, .homogeneous = {false, true, false}};
    Trial trial = started(grid, settings);
    trial.run_to(3);
    Real flow = 0;
    const std::vector<Real> fluxes = trial->save().cells.at("velocity_x");
    for (const Real u : fluxes) flow += u / std::ssize(fluxes);
    EXPECT_NEAR(flow, 1, 1e-4);  // A net flow of the eddies would be about 1e-2.
    const std::vector<NamedField> profile = trial->profiles().at(0).columns;
    for (const char* name : {"uu", "vv"}) EXPECT_NEAR(std::sqrt(named(profile, name)[1]), 0.05, 0.008) << name;
  });
}

/// A speed of 2 t has carried the eddies as far at t = 1 as a speed of one.
TEST_F(Driving, SyntheticTurbulenceMovesWithAnInflowThatStartsFromRest) {
  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  std::vector<BoundaryFace> faces(32, {.normal = {-1}, .area = 1 / 32.0, .inverse_depth = 32});
  for (int i = 0; i < 32; ++i) faces[i].centre = {0, i / 32.0};
  const auto given_at = [&](const std::vector<Real>& times, const VectorFunction& velocity, Real size = 0.1) {
    BoundaryCondition inflow{BoundaryType::inflow, velocity};
    inflow.options.fluctuation = {uniform({size, size, 0}), {0.5, 1}};
    Boundaries boundaries(*device, Communicator::serial(), 2, {"inlet"}, {inflow}, faces, 0);
    for (const Real time : times) boundaries.set_time(time);
    const Real* const v = boundaries.given_velocities().component(1).data;
    return std::vector(v, v + faces.size());
  };
  const VectorFunction ramp{[](const Vec3& /*x*/, Real t) { return Vec3{2 * t}; }, false, true};
  const std::vector<Real> steady = given_at({1}, uniform({1, 0, 0}));
  EXPECT_THAT(given_at({1}, ramp), Pointwise(DoubleNear(1e-12), steady));
  EXPECT_THAT(given_at({0.9}, ramp), testing::Not(Pointwise(DoubleNear(0.05), steady)));
  EXPECT_EQ(given_at({0, 0.3, 2, 1}, ramp), given_at({1}, ramp));
  const VectorFunction pulse{[](const Vec3& /*x*/, Real t) { return Vec3{1 + 0.5 * std::sin(2 * pi * t)}; }, false,
                             true};
  // Weak eddies too, to a fifth of a cell after 96.
  EXPECT_THAT(given_at({3}, pulse, 1e-3), Pointwise(DoubleNear(3e-4), given_at({3}, uniform({1, 0, 0}), 1e-3)));
  EXPECT_THROW(given_at({0}, uniform({})), InputError);
}

/// u = y + sin(2 pi t) and v = 0, with the scalar y; two periods are sampled.
TEST_F(Driving, StatisticsOfAnOscillatingShearFlow) {
  on_both_grids(plane_channel(8), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.initial_velocity = in_space([](const Vec3& x) { return Vec3{x[1]}; });
    settings.force = {[](const Vec3& /*x*/, Real t) { return Vec3{2 * pi * std::cos(2 * pi * t)}; }, false, true};
    settings.scalar = {.diffusivity = 1e-14, .initial = [](const Vec3& x) { return 300 + x[1]; }};
    settings.lines = {{"across", {0.3, 0.2, 0}, {0.3, 1.4, 0}, 7}, {"slant", {0.1, 0.1, 0}, {0.4, 0.5, 0}, 3}};
    const auto run = [&](const std::array<bool, 3>& homogeneous) {
      settings.statistics = {0.25, 2, homogeneous};
      Trial trial = started(grid, settings);
      for (int step = 0; step < 90; ++step) trial.step(0.025);
      return trial;
    };
    const std::vector<FlowProfile> profiles = run({true, false, false})->profiles();
    ASSERT_EQ(profiles.size(), 3);
    EXPECT_EQ(named(profiles[0].columns, "y").size(), 8);
    EXPECT_THAT(named(profiles[1].columns, "y"), Pointwise(DoubleNear(1e-12), {0.2, 0.4, 0.6, 0.8, 1.0}));
    EXPECT_THAT(named(profiles[2].columns, "s"), Pointwise(DoubleNear(1e-12), {0.0, 0.25, 0.5}));
    for (const int i : {0, 1}) {
      EXPECT_THAT(named(profiles[i].columns, "u"), Pointwise(DoubleNear(1e-6), named(profiles[i].columns, "y")));
      EXPECT_THAT(named(profiles[i].columns, "uu"), Each(DoubleNear(0.5, 1e-6)));
      for (const char* zero : {"v", "uv", "TT", "uT", "ww"})
        EXPECT_THAT(named(profiles[i].columns, zero), Each(DoubleNear(0, 1e-9)));
    }
    const Real spread = (1 - 1.0 / 64) / 12;  // Of the centres along y.
    const std::vector<NamedField> fields = run({true, true, false})->fields().others;
    EXPECT_NEAR(named(fields, "reynolds_stress")[6], 0.5 + spread, 1e-6);
    EXPECT_NEAR(named(fields, "turbulent_scalar_flux")[3], spread, 1e-9);
    EXPECT_THAT(named(fields, "mean_scalar"), Each(DoubleNear(300.5, 1e-9)));
  });
}

template <class Grid>
FlowSettings with_everything(const Grid& grid) {
  FlowSettings settings = busy_settings(grid);
  settings.eddy_model = EddyModel::dynamic;
  settings.upwind = 0.3;
  settings.has_budget = true;
  settings.perturbation = {constant(0.1), {0.7, 2}};
  settings.scalar = {
      .diffusivity = 0.003, .buoyancy = {0.2, 1, 0}, .initial = [](const Vec3& x) { return x[0] * x[1]; }};
  settings.statistics = {.every = 2};
  settings.lines = {{"line", {0.1, 0.1, 0}, {0.9, 0.8, 0}, 4}};
  settings.viscosity = 1e-4;
  settings.boundaries[0].options = {.fluctuation = Fluctuation{uniform({0.1, 0.1, 0}), {0.5, 1}},
                                    .scalar = constant(1)};
  settings.boundaries[3].options = {.has_wall_model = true, .scalar_flux = constant(0.01)};
  settings.boundaries.back().options = {.has_wall_model = true, .scalar = constant(2)};
  return settings;
}

std::vector<Real> all_readings(Flow& flow) {
  const Observation seen = flow.observe(std::array{3});
  const EnergyRates rates = seen.budget.value();
  std::vector<Real> values{rates.viscous, rates.subgrid,    rates.numerical,
                           rates.input,   seen.mean_scalar, seen.forces[0][0]};
  for (const ScalarExchange& exchange : seen.exchanges) values.insert(values.end(), {exchange.value, exchange.flux});
  const std::vector<FlowProfile> profiles = flow.profiles();
  for (const NamedField& column : profiles.at(0).columns)
    values.insert(values.end(), column.values.begin(), column.values.end());
  const Snapshot snapshot = flow.save();
  std::ranges::copy(snapshot.numbers.at("mean_wall_loads"), std::back_inserter(values));
  return values;
}

template <class Grid>
void expect_same_on_ranks_and_after_a_restart(Device& device, const Grid& whole, const Grid& shared) {
  const FlowSettings settings = with_everything(whole);
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  Trial alone(*cpu, Communicator::serial(), whole, settings);
  Trial first(device, Communicator::world(), shared, settings);
  Trial second(device, Communicator::world(), shared, settings);
  for (Trial* trial : {&alone, &first}) {
    (*trial)->start();
    for (int step = 0; step < 3; ++step) trial->step(1e-3);
  }
  second->restore(first->save());
  for (Trial* trial : {&alone, &first, &second}) trial->step(1e-3);
  const std::vector<Real> readings = all_readings(*first.operator->());
  EXPECT_EQ(all_readings(*second.operator->()), readings);
  // On blocks the model is kept in single precision.
  EXPECT_THAT(readings, Pointwise(DoubleNear(2e-6), all_readings(*alone.operator->())));
  EXPECT_NEAR(first->stable_step(), alone->stable_step(), 1e-6 * alone->stable_step());
}

using LesOnRanks = OnDevices;
ON_ALL_DEVICES(LesOnRanks);

TEST_P(LesOnRanks, EverythingAgreesWithOneCpuAndRestartsExactly) {
  Box box{.dimension = 2, .cells = {9, 9, 1}};
  const Mesh flat = jittered(mixed_box(box), 0.2);
  expect_same_on_ranks_and_after_a_restart(device(), flat, flat);
  box = {.cells = {4, 4, 4}};
  const Mesh solid = jittered(simplex_box(box));
  expect_same_on_ranks_and_after_a_restart(device(), solid, solid);

  const std::vector<BlockGrid> whole = awkward_grids(periodic_along_z, 0.15, Communicator::serial());
  const std::vector<BlockGrid> shared = awkward_grids(periodic_along_z, 0.15);
  for (const int i : {0, 1}) expect_same_on_ranks_and_after_a_restart(device(), whole[i], shared[i]);
}

}  // namespace
}  // namespace eddyline
