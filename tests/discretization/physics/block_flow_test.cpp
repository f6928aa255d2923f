/// The flow on blocks: the answer of a mesh, on any ranks and device, and its accuracy at levels and solids.
#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

const std::vector<Vec3> block_probes{{0.731, 0.617, 0}};

StepReport take_steps(Trial& trial, int count) {
  StepReport report = trial->start();
  for (int step = 0; step < count; ++step) report = trial.step();
  return report;
}

BlockGrid serial_grid(const Box& box, const std::vector<NamedSolid>& solids = {},
                      const std::vector<Refinement>& refinements = {}) {
  return make_block_grid(box, solids, refinements, Communicator::serial());
}

using BlockFlowOnRanks = OnDevices;
ON_ALL_DEVICES(BlockFlowOnRanks);

/// To the single precision in which each keeps parts of the eddy viscosity.
TEST_P(BlockFlowOnRanks, EqualsTheFlowOnTheSameGridAsAMesh) {
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  for (const int dimension : {2, 3}) {
    for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::rk3, TimeScheme::ab2}) {
      const Box box{.dimension = dimension, .cells = {24, 16, 8}, .periodic = {false, false, dimension == 3}};
      const Mesh mesh = make_box(box);
      const BlockGrid grid = make_block_grid(box, {}, {}, Communicator::world());
      FlowSettings settings = busy_settings(mesh);
      settings.time.scheme = scheme;
      settings.boundaries[3].velocity = uniform({-1, 0, 0});
      if (scheme == TimeScheme::rk4) settings.pressure.damping_time = 0.05;  // Longer than a step.
      Trial expected(*cpu, Communicator::serial(), mesh, settings, block_probes);
      settings.pressure.solver.preconditioner = PreconditionerType::block_multigrid;
      Trial trial(device(), Communicator::world(), grid, settings, block_probes);
      EXPECT_NEAR(take_steps(trial, 6).kinetic_energy, take_steps(expected, 6).kinetic_energy, 1e-8);

      const std::vector<Vec3> velocity = expected.velocity();
      const Forest whole = whole_forest(grid);
      const auto on_mesh = [&](Index cell) {
        const Coordinates at = whole.cell_position(cell);
        return velocity[at[0] + 24 * (at[1] + 16 * at[2])];
      };
      EXPECT_LT(trial.error(on_mesh), 1e-7);
      EXPECT_NEAR(trial->clock().time, expected->clock().time, 1e-8);
      EXPECT_LT(norm(trial->force_on(3) - expected->force_on(3)), 1e-6);
      if (dimension == 2) EXPECT_NEAR(trial.sample_probes()[0].pressure, expected.sample_probes()[0].pressure, 1e-6);
    }
  }
}

TEST_P(BlockFlowOnRanks, AgreesWithOneRankOnTheCpuForEveryPreconditioner) {
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  const std::vector<BlockGrid> whole = awkward_grids(periodic_along_z, 0.19, Communicator::serial());
  for (std::size_t i = 0; const BlockGrid& grid : awkward_grids(periodic_along_z, 0.19)) {
    const bool has_solid = std::ranges::any_of(grid.cuts, &std::optional<LeafCut>::has_value);
    const Real ranks_with_solid = Communicator::world().sum(has_solid ? 1.0 : 0.0);
    EXPECT_GE(ranks_with_solid, std::min(Communicator::world().size(), 2));  // A cut between ranks crosses it.
    FlowSettings settings = busy_settings(grid);
    Trial expected(*cpu, Communicator::serial(), whole[i++], settings, block_probes);
    take_steps(expected, 4);
    const std::vector<Vec3> velocity = expected.velocity();
    for (const auto type :
         {PreconditionerType::jacobi, PreconditionerType::muelu, PreconditionerType::block_multigrid}) {
      if (type == PreconditionerType::jacobi && grid.forest.dimension() == 3) continue;
      settings.pressure.solver.preconditioner = type;
      Trial trial(device(), Communicator::world(), grid, settings, block_probes);
      take_steps(trial, 4);
      EXPECT_LT(trial.error([&](Index cell) { return velocity[cell]; }), 1e-7);
      const Index solid = grid.boundary_of_solid(0);
      EXPECT_LT(norm(trial->force_on(solid) - expected->force_on(solid)), 1e-5);
      EXPECT_NEAR(trial.sample_probes()[0].pressure, expected.sample_probes()[0].pressure, 1e-5);
    }
  }
}

TEST_P(BlockFlowOnRanks, IsTheSameWhenPeriodicSidesTravelThroughMpi) {
  const std::array periodic{true, false, true};
  for (const std::size_t k : {0, 1}) {
    const auto grid_for = [&](const Communicator& alone) { return awkward_grids(periodic, 0.19, alone)[k]; };
    FlowSettings settings = busy_settings(grid_for(Communicator::serial()));
    expect_same_flow_when_looped_back(device(), grid_for, settings);
    settings.pressure.solver.preconditioner = PreconditionerType::muelu;
    if (k == 0) expect_same_flow_when_looped_back(device(), grid_for, settings);
  }
}

TEST_P(BlockFlowOnRanks, RestartsBitForBit) {
  for (const BlockGrid& grid : awkward_grids(periodic_along_z, 0.19)) {
    Trial unbroken(device(), Communicator::world(), grid, busy_settings(grid));
    Trial resumed(device(), Communicator::world(), grid, busy_settings(grid));
    take_steps(unbroken, 3);
    resumed->restore(unbroken->save());
    for (int step = 0; step < 2; ++step) EXPECT_EQ(resumed.step().kinetic_energy, unbroken.step().kinetic_energy);
    EXPECT_EQ(resumed->save().cells, unbroken->save().cells);
  }
}

using BlockFlow = OnOneCpu;

TEST_F(BlockFlow, KeepsAUniformStreamAcrossLevels) {
  for (const BlockGrid& grid : awkward_grids({true, true, true}, 0, Communicator::serial())) {
    const Vec3 stream{1, -0.7, grid.forest.dimension() == 3 ? 0.4 : 0};
    FlowSettings settings = walled(grid, 0.01);
    settings.initial.velocity = uniform(stream);
    Trial trial = started(grid, settings);
    for (int step = 0; step < 5; ++step) trial.step();
    EXPECT_LT(trial.error([&](Index /*cell*/) { return stream; }), 1e-13);
  }
}

/// The scheme keeps the energy of its mass matrix, which differs a little from the fluid's in a rough flow.
TEST_F(BlockFlow, GainsNoEnergyWithoutViscosity) {
  for (const BlockGrid& grid : awkward_grids({true, false, true}, 0.19, Communicator::serial())) {
    for (const bool is_noise : {false, true}) {
      FlowSettings settings = walled(grid, 0);
      settings.initial.velocity = in_space([=, count = std::make_shared<int>()](const Vec3& x) {
        return is_noise ? Vec3{random_number(1, ++*count), random_number(2, *count)} : Vec3{1, std::sin(2 * pi * x[0])};
      });
      Trial trial = started(grid, settings);
      Real last = 0;
      for (int step = 0; step < (grid.forest.dimension() == 2 ? 600 : 100); ++step) {
        last = trial.step().kinetic_energy;
        ASSERT_LT(last, 1.01 * first_report.kinetic_energy);
      }
      EXPECT_LT(last, first_report.kinetic_energy);
    }
  }
}

TEST_F(BlockFlow, ConvergesAcrossLevels) {
  constexpr Real viscosity = 0.05;
  const auto vortex = [](const Vec3& x) {
    return Vec3{std::sin(x[0]) * std::cos(x[1]), -std::cos(x[0]) * std::sin(x[1])};
  };
  const auto error_on = [&](Index cells) {
    const Refinement patch{1, Bounds{{0.1, 0.1, -1}, {pi / 2 - 0.1, 3 * pi / 2 - 0.1, 1}}};
    const BlockGrid grid = serial_grid(periodic_box(2, cells), {}, {patch});
    FlowSettings settings = walled(grid, viscosity);
    settings.initial.velocity = in_space(vortex);
    Trial trial = started(grid, settings);
    trial.run_to(1);
    return trial.error([&](Index cell) { return std::exp(-2 * viscosity) * vortex(grid.forest.cell_centre(cell)); });
  };
  const Real fine = error_on(128);
  EXPECT_GT(std::log2(error_on(64) / fine), 1.65);
  EXPECT_LT(fine, 1.1e-4);  // With the plain mean of the two levels convected, it is 1.5e-4.
}

TEST_F(BlockFlow, CutCellsDoNotShortenTheViscousStep) {
  const Box box = periodic_box(3, 24);
  const Real uniform_step = started(serial_grid(box), walled(serial_grid(box), 1))->stable_step();
  for (int seed = 0; seed < 5; ++seed) {
    const BlockGrid grid =
        serial_grid(box, {ball({3 + random_number(seed, 0), 3, 3}, 1.5 + random_number(seed, 1) / 2)});
    EXPECT_NEAR(started(grid, walled(grid, 1))->stable_step(), uniform_step, 1e-6 * uniform_step);
  }
}

/// Between two cylinders, with a force g r along the circles: u / r = A + B / r^2 - g r^2 / 8. A wall's velocity that
/// varies along it leaves errors of first order in the cut cells, and so half an order less in the mean.
TEST_F(BlockFlow, FlowBetweenCylindersIsOfSecondOrder) {
  constexpr Real inner = square(0.2);
  constexpr Real outer = square(0.45);
  const Vec3 centre{0.503, 0.491, 0};
  const auto circling = [&](const auto& rate) {
    return in_space([=](const Vec3& x) { return rate(dot(x - centre, x - centre)) * cross({0, 0, 1}, x - centre); });
  };
  const auto error_on = [&](Index cells, Real spin, Real g) {
    const VectorFunction exact =
        circling([=](Real rr) { return (outer / rr - 1) * (spin / (outer / inner - 1) + g * (rr - inner) / 8); });
    const auto casing = solid_where_negative([&](const Vec3& x) { return std::sqrt(outer) - norm(x - centre); });
    const BlockGrid grid = serial_grid({.dimension = 2, .cells = {cells, cells}},
                                       {ball(centre, std::sqrt(inner)), {"casing", {}, casing}});
    FlowSettings settings = walled(grid, 1);
    settings.boundaries[grid.boundary_of_solid(0)].velocity = circling([=](Real /*rr*/) { return spin; });
    settings.sources = {BodyForce{circling([=](Real /*rr*/) { return g; })}};
    settings.initial.velocity = exact;
    Trial trial = started(grid, settings);
    trial.run_to(0.06);
    const std::vector<Vec3> u = trial.velocity();
    const std::vector<Real> share = trial->fields()["fluid_share"].values;
    return trial.error(
        [&](Index cell) { return share[cell] == 1 ? exact.at(grid.forest.cell_centre(cell), 0) : u[cell]; });
  };
  const auto order = [&](Real spin, Real g) {
    return std::log(error_on(32, spin, g) / error_on(96, spin, g)) / std::log(3);
  };
  EXPECT_GT(order(0, 1), 1.8);
  EXPECT_GT(order(1, 0), 1.4);
}

/// In a steady state the walls take all that the body force gives, wherever they lie between the grid's lines.
TEST_F(BlockFlow, ImmersedChannelHasPoiseuillesProfileAndForce) {
  for (const Real half_height : {0.375, 0.375 + 1e-4, 0.39, 0.405}) {
    const auto walls = [=](const Vec3& x) { return half_height - std::abs(x[1] - 0.5); };
    const Box box{.dimension = 2, .cells = {8, 32}, .periodic = {true}};
    const BlockGrid grid = serial_grid(box, {{"walls", {}, solid_where_negative(walls)}});
    FlowSettings settings = walled(grid, 1);
    settings.sources = {BodyForce{uniform({2, 0, 0})}};
    Trial trial = started(grid, settings, {{0.5, 0.5, 0}});
    trial.run_to(0.8);
    EXPECT_NEAR(trial.sample_probes()[0].velocity[0], square(half_height), 0.003 * square(half_height));
    EXPECT_NEAR(trial->force_on(grid.boundary_of_solid(0))[0], 4 * half_height, 1e-4);
  }
}

TEST_F(BlockFlow, ModelSeesASolidOnAGridPlaneAsItSeesASideOfTheBox) {
  const auto probe_in = [&](const BlockGrid& grid) {
    FlowSettings settings = walled(grid, 0.01);
    settings.subgrid.model = "smagorinsky";
    settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{4 * x[1] * (1 - x[1])}; });
    Trial trial = started(grid, settings, {{0.5, 0.2, 0}});
    for (int step = 1; step <= 20; ++step) trial->advance({0.02, 0.02 * step, 0.02});
    return trial.sample_probes()[0].velocity[0];
  };
  const auto walls = [](const Vec3& x) { return 0.5 - std::abs(x[1] - 0.5); };
  const Box wide{.dimension = 2, .lower = {0, -0.25}, .upper = {1, 1.25}, .cells = {8, 24}, .periodic = {true}};
  EXPECT_NEAR(probe_in(serial_grid(wide, {{"walls", {}, solid_where_negative(walls)}})),
              probe_in(serial_grid({.dimension = 2, .cells = {8, 16}, .periodic = {true}}, {})), 1e-6);
}

TEST_F(BlockFlow, StreamAlongATiltedSlipSolidStaysUniform) {
  const auto walls = [](const Vec3& x) { return std::abs(std::remainder(x[1] - x[0] / 2 + 0.013, 1.0)) - 0.17; };
  const Box box{.dimension = 2, .upper = {2, 1}, .cells = {32, 16}, .periodic = {true, true}};
  const BlockGrid grid = serial_grid(box, {{"walls", {}, solid_where_negative(walls)}});
  FlowSettings settings = walled(grid, 0.01);
  settings.boundaries[grid.boundary_of_solid(0)] = Slip::condition();
  settings.initial.velocity = uniform({1, 0.5, 0});
  Trial trial = started(grid, settings, {{1, 1 - 0.013, 0}});
  trial.run_to(1);
  EXPECT_LT(norm(trial.sample_probes()[0].velocity - Vec3{1, 0.5, 0}), 1e-5);
}

}  // namespace
}  // namespace eddyline
