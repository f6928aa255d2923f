/// The subgrid-scale models.
#include <gmock/gmock.h>

#include <numeric>

#include "core/math/random.hpp"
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

/// The error is measured against width^2 |g|, since every model vanishes for some gradients. The sigma model loses
/// digits where two singular values are close.
template <class Model, int D>
void expect_float_to_give_double(const Model& model, Real tolerance) {
  for (int seed = 0; seed < 17 * 12 * 10; ++seed) {
    const Real rate = std::pow(10.0, seed % 17 - 8);
    const auto width = static_cast<float>(std::pow(10.0, seed % 12 - 7));
    Tensor<float, D> g;
    for (int k = 0; k < D * D; ++k) g[k / D][k % D] = static_cast<float>(rate * random_number(seed, k));
    // A shear in an oblique plane, as beside a wall.
    if (seed % 5 == 0) g = static_cast<float>(1 / rate) * outer(g[0], g[1]) + 1e-4F * g;
    const Real size = square(Real{width}) * std::sqrt(contract(as<Real>(g), as<Real>(g)));
    ASSERT_NEAR(model(g, width), model(as<Real>(g), Real{width}), tolerance * size) << Model::name << " " << seed;
  }
  EXPECT_EQ(model(Tensor<float, D>{}, 1e4F), 0);
}

TEST(SubgridModel, GivesInSinglePrecisionWhatItGivesInDoubleAtEveryScale) {
  for_each_type(SubgridModels{}, []<class Model>() {
    if constexpr (!std::is_same_v<Model, NoModel>) {
      for (const Real viscosity : {0.0, 1e-9, 1e-5, 10.0}) {
        const auto model = std::get<Model>(model_of({std::string(Model::name)}, viscosity));
        const Real tolerance = std::is_same_v<Model, Sigma> ? 1e-5 : 5e-7;
        expect_float_to_give_double<Model, 2>(model, tolerance);
        expect_float_to_give_double<Model, 3>(model, tolerance);
      }
    }
  });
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

/// Its fit takes the fourth power of the velocity's differences.
TEST_F(DynamicSmagorinsky, ScalesWithLengthAndSpeedInSinglePrecision) {
  std::vector<Real> expected;
  for (const auto& [length, speed] : {std::pair{1.0, 1.0}, {1e-6, 1e-12}, {1e2, 1e8}}) {
    const Box box{.upper = {length, length, length}, .cells = {8, 8, 8}, .periodic = {true, true, true}};
    const BlockGrid grid = make_block_grid(box, {}, {}, Communicator::serial());
    FlowSettings settings = walled(grid, 1e-4 * length * speed);
    settings.initial.velocity = in_space([wave = 2 * pi / length, size = speed](const Vec3& point) {
      const auto [x, y, z] = (wave * point).component;
      return size * Vec3{std::sin(y + 2 * z), std::sin(2 * x - z + 1), std::cos(x + y) + std::sin(2 * y)};
    });
    settings.subgrid.model = "dynamic";
    if (!expected.empty()) settings.numerics.precision = Precision::fp32;
    const std::vector<Real> values = started(grid, settings)->fields()["eddy_viscosity"].values;
    if (expected.empty()) expected = values;
    const Real largest = std::ranges::max(expected);
    ASSERT_GT(largest, 1e-4);
    for (std::size_t i = 0; i < values.size(); ++i)
      ASSERT_NEAR(values[i] / (length * speed), expected[i], 1e-4 * largest);
  }
}

}  // namespace
}  // namespace eddyline
