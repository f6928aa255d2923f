/// The subgrid-scale models.
#include <gmock/gmock.h>

#include <numeric>

#include "discretization/subgrid/subgrid_models.hpp"
#include "tests/discretization/both_grids.hpp"

namespace eddyline {
namespace {

TEST(SubgridModel, OnlySmagorinskyActsOnPureShear) {
  const Tensor<Real, 3> shear{Vec3{0, 5, 0}, Vec3{}, Vec3{}};
  EXPECT_DOUBLE_EQ(Smagorinsky{0.17}(shear, 2.0), square(0.17 * 2) * 5);
  EXPECT_EQ(Wale{0.325}(shear, 2.0), 0);
  EXPECT_EQ(Vreman{0.07}(shear, 2.0), 0);
  EXPECT_EQ(Wale{0.325}(Tensor<Real, 3>{}, 2.0), 0);
  EXPECT_EQ(Vreman{0.07}(Tensor<Real, 3>{}, 2.0), 0);
}

/// For a rotation at the rate w: S = 0, Q:Q = 2 w^4 / 3, B = w^4 and g:g = 2 w^2.
TEST(SubgridModel, HasItsAnalyticValueForARotationInTwoAndThreeDimensions) {
  const Tensor<Real, 3> rotation{Vec3{0, -3, 0}, Vec3{3, 0, 0}, Vec3{}};
  const Tensor<Real, 2> plane{Vec<Real, 2>{0, -3}, Vec<Real, 2>{3, 0}};
  for (const Real value : {Wale{0.5}(rotation, 2.0), Wale{0.5}(plane, 2.0)}) {
    EXPECT_NEAR(value, 3 * std::pow(2.0 / 3, 0.25), 1e-14);
  }
  for (const Real value : {Vreman{0.25}(rotation, 2.0), Vreman{0.25}(plane, 2.0)}) {
    EXPECT_NEAR(value, 3 / std::sqrt(2.0), 1e-14);
  }
  EXPECT_EQ(Smagorinsky{0.17}(rotation, 2.0), 0);
}

using DynamicSmagorinsky = OnOneCpu;

TEST_F(DynamicSmagorinsky, IsOffInLaminarShearAndOnInTurbulence) {
  const auto mean_viscosity = [](Trial& trial) {
    const std::vector<Real> values = trial->fields()["eddy_viscosity"].values;
    return std::accumulate(values.begin(), values.end(), 0.0) / std::ssize(values);
  };
  on_both_grids(plane_channel(16), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1e-3);
    settings.subgrid.model = "dynamic";
    settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{x[1] * (1 - x[1])}; });
    Trial trial = started(grid, settings);
    EXPECT_LT(mean_viscosity(trial), 1e-12);
  });
  on_both_grids(periodic_box(3, 16), [&](const auto& grid) {
    FlowSettings settings = stirred(grid, 1e-4, 8);
    settings.subgrid.model = "dynamic";
    Trial dynamic = started(grid, settings);
    dynamic.run_to(2);
    settings.subgrid.model = "smagorinsky";
    settings.subgrid.constant = 1;
    Trial plain = started(grid, settings);
    plain->restore(dynamic->save());
    // Lilly's constant for an inertial range is 0.17, and those in use lie between 0.1 and 0.2.
    EXPECT_NEAR(std::sqrt(mean_viscosity(dynamic) / mean_viscosity(plain)), 0.15, 0.05);
  });
}

}  // namespace
}  // namespace eddyline
