/// All parts of a large-eddy simulation (LES) at once.
#include <gmock/gmock.h>

#include "discretization/monitors/kinds/energy_budget.hpp"
#include "discretization/monitors/kinds/scalar_balance.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/both_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

template <class Grid>
FlowSettings with_everything(const Grid& grid) {
  FlowSettings settings = busy_settings(grid);
  settings.subgrid.model = "dynamic";
  settings.convection.upwind = 0.3;
  settings.monitors = {EnergyBudget{}, ScalarBalance{}};
  settings.initial.perturbation = {constant(0.1), {0.7, 2}};
  settings.scalar = {
      .diffusivity = 0.003, .buoyancy = {0.2, 1, 0}, .initial = [](const Vec3& x) { return x[0] * x[1]; }};
  settings.statistics = {.every = 2};
  settings.lines = {{"line", {0.1, 0.1, 0}, {0.9, 0.8, 0}, 4}};
  settings.viscosity = 1e-4;
  settings.boundaries[0].fluctuation = {uniform({0.1, 0.1, 0}), {0.5, 1}};
  settings.boundaries[0].scalar = {Robin::dirichlet(), constant(1)};
  settings.boundaries[3].has_wall_model = settings.boundaries.back().has_wall_model = true;
  settings.boundaries[3].scalar = {.flux = constant(0.01)};
  settings.boundaries.back().scalar = {Robin::dirichlet(), constant(2)};
  return settings;
}

std::vector<Real> all_readings(Trial& trial) {
  std::vector<Real> values{trial->force_on(3)[0]};
  for (const auto& [name, value] : trial.readings()) values.push_back(value);
  const std::vector<FlowProfile> profiles = trial->profiles();
  for (const NamedField& column : profiles.at(0).columns)
    values.insert(values.end(), column.values.begin(), column.values.end());
  const Snapshot snapshot = trial->save();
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
  const std::vector<Real> readings = all_readings(first);
  EXPECT_EQ(all_readings(second), readings);
  // On blocks the model is kept in single precision.
  EXPECT_THAT(readings, Pointwise(DoubleNear(2e-6), all_readings(alone)));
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
