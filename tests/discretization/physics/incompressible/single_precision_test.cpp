/// The step of one phase with its fields stored as `float`.
#include <gmock/gmock.h>

#include <limits>

#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"

namespace eddyline {
namespace {

template <class Grid>
void expect_float_close_to_double(const Grid& grid, FlowSettings settings) {
  const std::unique_ptr<Device> cpu = open_device(DeviceKind::cpu);
  const Communicator alone = Communicator::serial();
  settings.pressure.tolerance = 1e-8;
  const std::unique_ptr<Flow> in_double = make_flow(*cpu, alone, grid, settings);
  settings.numerics.precision = Precision::fp32;
  const std::unique_ptr<Flow> in_float = make_flow(*cpu, alone, grid, settings);
  in_float->start();
  in_double->start();
  constexpr int steps = 10;
  const Real dt = in_double->stable_step() / 2;
  for (int step = 1; step <= steps; ++step) {
    for (Flow* flow : {in_float.get(), in_double.get()}) flow->advance({dt, step * dt, dt});
  }

  const FlowFields fields = in_float->fields();
  const FlowFields expected = in_double->fields();
  const auto relative_error = [&](std::string_view name) {
    Real error = 0;
    Real size = 0;
    for (std::size_t i = 0; const Real value : expected[name].values) {
      error += square(fields[name].values.at(i++) - value);
      size += square(value);
    }
    return std::sqrt(error / size);
  };
  // Each step rounds the velocity a few times, by half an epsilon each. The eddy viscosity comes from differences
  // between neighbours, which lose a digit, and the pressure from such differences over dt, which lose two.
  constexpr Real bound = steps * std::numeric_limits<float>::epsilon();
  EXPECT_LT(relative_error("velocity"), bound);
  EXPECT_LT(relative_error("eddy_viscosity"), 10 * bound);
  EXPECT_LT(relative_error("pressure"), 100 * bound);
  EXPECT_LT(norm(in_float->force_on(3) - in_double->force_on(3)), 100 * bound * norm(in_double->force_on(3)));

  EXPECT_GT(relative_error("velocity"), 0.01 * bound);
  EXPECT_TRUE(std::ranges::all_of(fields["velocity"].values, [](Real u) { return u == static_cast<float>(u); }));
}

TEST(SinglePrecision, IsCloseToDoubleOnAMesh) {
  const Mesh mesh = jittered(simplex_box({.cells = {5, 5, 4}, .periodic = duct.periodic}));
  const CellTable table(mesh, Communicator::serial());
  expect_float_close_to_double(*table.subdomain, busy_settings(mesh));
}

/// In float, most of its slices read the geometry of another.
TEST(SinglePrecision, IsCloseToDoubleOnAGradedBox) {
  const Mesh mesh =
      make_box({.upper = {1.1, 1, 1}, .cells = {8, 5, 14}, .periodic = duct.periodic, .grading = {1, 2, 1}});
  const CellTable table(mesh, Communicator::serial());
  expect_float_close_to_double(*table.subdomain, busy_settings(mesh));
}

TEST(SinglePrecision, IsCloseToDoubleOnBlocksWithLevelsAndASolid) {
  const std::vector<BlockGrid> grids = awkward_grids(periodic_along_z, 0.19, Communicator::serial());
  expect_float_close_to_double(grids[1], busy_settings(grids[1]));
}

}  // namespace
}  // namespace eddyline
