/// Poor meshes, and forcing that changes: the automatic step must cope with both.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/error.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/discretization/subgrid/model_names.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Robustness : public OnOneCpu {};

/// Each point moved to (x + shear y, y / squeeze, z).
Mesh deformed(Mesh mesh, Real shear, Real squeeze) {
  for (Vec3& point : mesh.points) point = {point[0] + shear * point[1], point[1] / squeeze, point[2]};
  update_geometry(mesh);
  return mesh;
}

template <class Function>
VectorFunction along_x_in_time(const Function& function) {
  return {.at = [=](const Vec3& /*x*/, Real t) { return Vec3{function(t)}; }, .varies_in_time = true};
}

const Box channel{.dimension = 2, .upper = {4, 1, 1}, .cells = {32, 8, 1}};

FlowSettings plug_flow(const VectorFunction& inflow) {
  return {.viscosity = 1e-5,
          .boundaries = {Inflow::condition(inflow), Outflow::condition(), Slip::condition(), Slip::condition()}};
}

TEST_F(Robustness, EnergyDoesNotGrowOnShearedAndStretchedCells) {
  const Box box{.dimension = 2, .cells = {16, 16, 1}};
  const std::array cases{std::pair{deformed(make_box(box), 3.7, 1), 1.0},
                         std::pair{deformed(jittered(simplex_box(box)), 0, 5), 5.0},
                         std::pair{deformed(simplex_box(box), 0, 20), 20.0}};
  for (const auto& [mesh, squeeze] : cases) {
    FlowSettings settings = walled(mesh, 0);
    settings.initial.velocity = in_space([s = squeeze](const Vec3& x) {
      return Vec3{std::sin(7 * s * x[1]) + std::sin(131 * x[0]), std::cos(9 * x[0]) / s};
    });
    Trial trial = started(mesh, settings);
    for (int step = 0; step < 2000; ++step) ASSERT_LT(trial.step().kinetic_energy, 1.001 * first_report.kinetic_energy);
  }
}

TEST_F(Robustness, EddyViscosityTakesEnergyAmongSlivers) {
  const Mesh mesh = deformed(jittered(simplex_box({.cells = {6, 6, 6}})), 0, 30);
  for (const std::string& model : static_model_names(mesh.dimension)) {
    if (model == NoModel::name) continue;
    FlowSettings settings = walled(mesh, 1e-6);
    settings.subgrid.model = model;
    settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{0.5 - x[2], 0, x[0] - 0.5}; });
    Trial trial = started(mesh, settings);
    for (int step = 0; step < 300; ++step) ASSERT_LT(trial.step().kinetic_energy, 1.001 * first_report.kinetic_energy);
  }
}

TEST_F(Robustness, ThePressureOfAGradedCavityTakesFewIterations) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {64, 64, 1}, .grading = {3, 3, 1}});
  FlowSettings settings = walled(mesh, 1e-3);
  settings.boundaries[3].velocity = uniform({1, 0, 0});
  Trial trial = started(mesh, settings);
  for (int step = 0; step < 5; ++step) EXPECT_LE(trial.step().pressure_iterations, 8);
}

TEST_F(Robustness, ShortStepsDoNotMakeThePressureNoisy) {
  const Mesh mesh = make_box(channel);
  FlowSettings settings = plug_flow(uniform({1, 0, 0}));
  settings.viscosity = 0.01;
  settings.boundaries[2] = Wall::condition();
  const auto pressures = [&] {
    Trial trial = started(mesh, settings, {{2, 0.5, 0}});
    trial.run_to(1);
    std::vector<Real> values;
    for (int step = 0; step < 200; ++step) {
      trial.step(1e-4);
      if (step >= 50) values.push_back(trial.sample_probes()[0].pressure);
    }
    return values;
  };
  const std::vector<Real> by_default = pressures();
  settings.pressure.tolerance = 1e-12;
  const std::vector<Real> converged = pressures();
  EXPECT_THAT(by_default, testing::Pointwise(testing::DoubleNear(1e-3 * converged.back()), converged));
}

TEST_F(Robustness, TheStepFollowsAnOscillatingForce) {
  const Mesh mesh = make_box(periodic_box(2, 64));
  FlowSettings settings = walled(mesh, 1e-4);
  settings.sources = {BodyForce{along_x_in_time([](Real t) { return std::cos(2 * pi * t); })}};
  Trial trial = started(mesh, settings);
  trial.run_to(10.25);
  EXPECT_LT(trial.error([](Index /*cell*/) { return Vec3{1 / (2 * pi)}; }), 1e-3);
}

TEST_F(Robustness, TheStepFollowsAnInflowThatStartsLate) {
  const Mesh mesh = make_box(channel);
  const std::array inflows{along_x_in_time([](Real t) { return std::clamp(t - 20, 0.0, 1.0); }),
                           along_x_in_time([](Real t) { return std::exp(-square(std::min(t - 9, 0.0))); })};
  for (const VectorFunction& inflow : inflows) {
    Trial trial = started(mesh, plug_flow(inflow));
    StepReport report;
    while (trial->clock().time < 30) {
      report = trial.step();
      ASSERT_LT(report.kinetic_energy, 0.51);
    }
    EXPECT_NEAR(report.kinetic_energy, 0.5, 0.01);
  }
}

TEST_F(Robustness, ForcingThatStopsBeingFiniteIsNamed) {
  const Mesh mesh = make_box(channel);
  const VectorFunction root = along_x_in_time([](Real t) { return std::sqrt(2 - t); });
  EXPECT_THAT([&] { started(mesh, plug_flow(root)).run_to(3); },
              ThrowsMessage<ComputationError>(HasSubstr("boundary 'xmin' is not finite at t = 2")));
  FlowSettings settings = plug_flow(uniform({1, 0, 0}));
  settings.sources = {BodyForce{root}};
  EXPECT_THAT([&] { started(mesh, settings).run_to(3); },
              ThrowsMessage<ComputationError>(HasSubstr("body force is not finite at t = 2")));
}

/// With the given value carried out, each such face would add energy.
TEST_F(Robustness, FluidMayLeaveThroughAnInflow) {
  const auto exact = [](const Vec3& x) {
    return Vec3{1 + 0.3 * std::sin(3 * x[1]) * std::exp(x[0] - 1) / 3,
                0.3 * std::cos(3 * x[1]) * std::exp(x[0] - 1) / 9};
  };
  const Mesh mesh = jittered(simplex_box({.dimension = 2, .cells = {16, 16, 1}}));
  FlowSettings settings = walled(mesh, 1e-6);
  settings.initial.velocity = in_space(exact);
  settings.convection.filter = 0;
  for (BoundaryCondition& boundary : settings.boundaries) boundary = Inflow::condition(in_space(exact));
  Trial trial = started(mesh, settings);
  EXPECT_NEAR(trial.run_to(20).kinetic_energy / first_report.kinetic_energy, 1, 0.05);
}

/// A thin wall cell under a thick, leaning one, as snappyHexMesh leaves where layers end.
TEST_F(Robustness, EddyViscosityTakesEnergyInLeaningWallCells) {
  const Mesh mesh = deformed(jittered(make_box({.cells = {6, 6, 6}, .grading = {1, 30, 1}}), 0.1), 2, 1);
  FlowSettings settings = walled(mesh, 1e-6);
  settings.subgrid = {"smagorinsky", 0.5};
  settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{0.5 - x[2], 0, x[0] - 2 * x[1] - 0.5}; });
  Trial trial = started(mesh, settings);
  for (int step = 0; step < 300; ++step) ASSERT_LT(trial.step().kinetic_energy, 1.001 * first_report.kinetic_energy);
}

/// A negative viscosity feeds the flow so slowly that the automatic step keeps up with it.
TEST_F(Robustness, AGradualBlowUpIsCaught) {
  const Mesh mesh = make_box(periodic_box(2, 2));
  FlowSettings settings = walled(mesh, -0.1);
  settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{std::sin(x[1])}; });
  Trial trial = started(mesh, settings);
  const auto run = [&] {
    while (trial.step().kinetic_energy < 1e7) {
    }
  };
  EXPECT_THAT(run, ThrowsMessage<ComputationError>(AllOf(HasSubstr("blew up in step"), HasSubstr("in cell"))));
}

}  // namespace
}  // namespace eddyline
