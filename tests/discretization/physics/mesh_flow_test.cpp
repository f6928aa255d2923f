/// One answer on any ranks, device and preconditioner; restarts; and failures.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

const std::vector<Vec3> probes{{0.4, 0.6, 0}};

using FlowOnRanks = OnDevices;
ON_ALL_DEVICES(FlowOnRanks);

/// To a thousand times the solver's tolerance, for the condition of the pressure equation and the ten steps.
TEST_P(FlowOnRanks, AgreesWithOneRankOnTheCpuForEveryPreconditioner) {
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  for (const Mesh& mesh : distorted_meshes(duct, 24, 6)) {
    FlowSettings settings = busy_settings(mesh);
    Trial reference(*cpu, Communicator::serial(), mesh, settings, probes);
    reference->start();
    StepReport expected;
    for (int step = 0; step < 10; ++step) expected = reference.step();
    const std::vector<Vec3> velocity = reference.velocity();

    for (const auto type : {PreconditionerType::none, PreconditionerType::jacobi, PreconditionerType::muelu}) {
      if (type != PreconditionerType::muelu && mesh.cell_shape[0] != CellShape::tetrahedron) continue;
      settings.pressure.solver.preconditioner = type;
      Trial trial(device(), Communicator::world(), mesh, settings, probes);
      trial->start();
      StepReport report;
      for (int step = 0; step < 10; ++step) report = trial.step();
      EXPECT_LT(trial.error([&](Index cell) { return velocity[cell]; }), 1e-8);
      EXPECT_NEAR(report.kinetic_energy, expected.kinetic_energy, 1e-8);
      EXPECT_LT(norm(trial->force_on(3) - reference->force_on(3)), 1e-6);  // The pressure is a correction over dt.
      EXPECT_NEAR(trial.sample_probes()[0].pressure, reference.sample_probes()[0].pressure, 1e-6);
      EXPECT_NEAR(trial->limiting_cell().dt, reference->stable_step(), 1e-8);
    }
  }
}

TEST_P(FlowOnRanks, ARestoredFlowGoesOnBitForBit) {
  const Mesh mesh = jittered(simplex_box({.cells = {5, 5, 4}, .periodic = duct.periodic}));
  for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::rk3, TimeScheme::ab2}) {
    FlowSettings settings = busy_settings(mesh);
    settings.time.scheme = scheme;
    settings.pressure.tolerance = 1e-5;
    Trial unbroken(device(), Communicator::world(), mesh, settings);
    unbroken->start();
    for (int step = 0; step < 10; ++step) unbroken.step();
    Trial resumed(device(), Communicator::world(), mesh, settings);
    resumed->restore(unbroken->save());
    EXPECT_EQ(resumed->force_on(3)[0], unbroken->force_on(3)[0]);
    for (int step = 0; step < 5; ++step) EXPECT_EQ(resumed.step().kinetic_energy, unbroken.step().kinetic_energy);
    EXPECT_TRUE(resumed->save().cells == unbroken->save().cells);
    EXPECT_TRUE(resumed->save().cell_faces == unbroken->save().cell_faces);
  }
}

TEST_P(FlowOnRanks, RunsWithFewerCellsThanRanksAndCellsThatAreTheirOwnNeighbours) {
  const Mesh mesh = make_box({.cells = {1, 2, 1}, .periodic = {true, true, true}});
  FlowSettings settings = walled(mesh, 0.1);
  settings.sources = {BodyForce{uniform({1, 2, 3})}};
  Trial trial(device(), Communicator::world(), mesh, settings, probes);
  trial->start();
  EXPECT_NEAR(trial.run_to(2).kinetic_energy, 28, 1e-12);
  EXPECT_NEAR(trial.sample_probes()[0].velocity[2], 6, 1e-6);
}

TEST_P(FlowOnRanks, IsTheSameWhenPeriodicSidesTravelThroughMpi) {
  for (const Mesh& mesh : {jittered(simplex_box({.cells = {5, 5, 4}, .periodic = duct.periodic})),
                           make_box({.cells = {12, 12, 12}, .periodic = duct.periodic})}) {
    expect_same_flow_when_looped_back(
        device(), [&](const Communicator& /*alone*/) { return mesh; }, busy_settings(mesh));
  }
}

TEST_P(FlowOnRanks, ABlowUpNamesItsStepAndPlace) {
  const Mesh mesh = jittered(simplex_box({.dimension = 2, .cells = {12, 12, 1}}));
  FlowSettings settings = busy_settings(mesh);
  settings.time.scheme = TimeScheme::rk4;
  Trial trial(device(), Communicator::world(), mesh, settings);
  trial->start();
  const Real dt = 5 * trial->stable_step();
  const auto run = [&] {
    for (int step = 0; step < 100; ++step) trial.step(dt);
  };
  EXPECT_THAT(run, ThrowsMessage<ComputationError>(
                       AllOf(HasSubstr("blew up in step"), HasSubstr("velocity"), HasSubstr("(triangle) at ("))));
}

TEST_P(FlowOnRanks, AFailedSolveNamesItsCauseAndPlace) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {16, 16, 1}});
  FlowSettings settings = busy_settings(mesh);
  settings.pressure.solver = {.max_iterations = 3, .preconditioner = PreconditionerType::jacobi};
  Trial trial(device(), Communicator::world(), mesh, settings);
  EXPECT_THAT([&] { trial->start(); },
              ThrowsMessage<ComputationError>(
                  AllOf(HasSubstr("step 0"), HasSubstr("limit of 3"), HasSubstr("largest in cell"))));
}

TEST_P(FlowOnRanks, AnInflowIntoASealedRegionIsRefused) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {8, 8, 1}});
  FlowSettings settings = walled(mesh, 0.1);
  settings.boundaries[0] = Inflow::condition(uniform({2, 0, 0}));
  Trial sealed(device(), Communicator::world(), mesh, settings);
  EXPECT_THAT([&] { sealed->start(); }, ThrowsMessage<InputError>(HasSubstr("net flow is 2 m^2/s")));

  settings.boundaries[1] = settings.boundaries[0];
  Trial balanced(device(), Communicator::world(), mesh, settings);
  EXPECT_GT(balanced->start().kinetic_energy, 1);
}

TEST(Flow, TheSteadyStateDependsOnTheRhieChowTimeScaleAndNotOnTheStep) {
  const Mesh mesh = jittered(simplex_box({.dimension = 2, .cells = {6, 6, 1}}), 0.2);
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  FlowSettings settings = walled(mesh, 0.1);
  settings.boundaries[3].velocity = uniform({1, 0, 0});
  settings.pressure.damping_time = 0.004;
  settings.pressure.tolerance = 1e-10;
  const auto steady_energy = [&](TimeScheme scheme, Real dt) {
    settings.time.scheme = scheme;
    Trial trial(*cpu, Communicator::serial(), mesh, settings);
    StepReport report = trial->start();
    while (trial->clock().time < 6) report = trial.step(dt);
    return report.kinetic_energy;
  };
  const Real energy = steady_energy(TimeScheme::rk4, 0.008);
  EXPECT_NEAR(steady_energy(TimeScheme::rk4, 0.002), energy, 1e-7 * energy);
  EXPECT_NEAR(steady_energy(TimeScheme::rk3, 0.008), energy, 1e-7 * energy);
  EXPECT_NEAR(steady_energy(TimeScheme::ab2, 0.002), energy, 1e-7 * energy);
  settings.pressure.damping_time = 0.04;
  EXPECT_GT(std::abs(steady_energy(TimeScheme::rk4, 0.008) - energy), 1e-4 * energy);
}

}  // namespace
}  // namespace eddyline
