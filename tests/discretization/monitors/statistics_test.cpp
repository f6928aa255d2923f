/// Means and covariances in cells, layers and lines.
#include <gmock/gmock.h>

#include "tests/discretization/both_grids.hpp"

namespace eddyline {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::Pointwise;

using FlowStatistics = OnOneCpu;

/// u = y + sin(2 pi t) and v = 0, with the scalar y; two periods are sampled.
TEST_F(FlowStatistics, OfAnOscillatingShearFlow) {
  on_both_grids(plane_channel(8), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{x[1]}; });
    settings.sources = {BodyForce{
        VectorFunction{[](const Vec3& /*x*/, Real t) { return Vec3{2 * pi * std::cos(2 * pi * t)}; }, false, true}}};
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
    const std::vector<NamedField> fields = run({true, true, false})->fields().arrays;
    EXPECT_NEAR(named(fields, "reynolds_stress")[6], 0.5 + spread, 1e-6);
    EXPECT_NEAR(named(fields, "turbulent_scalar_flux")[3], spread, 1e-9);
    EXPECT_THAT(named(fields, "mean_scalar"), Each(DoubleNear(300.5, 1e-9)));
  });
}

/// u = 1 + sin(2 pi t), so the automatic step varies with the flow.
TEST_F(FlowStatistics, OfAPulsatingFlowWithTheAutomaticStep) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {16, 16, 1}, .periodic = {true, true, false}});
  FlowSettings settings = walled(mesh, 1e-4);
  settings.initial.velocity = uniform({1, 0, 0});
  settings.sources = {BodyForce{
      VectorFunction{[](const Vec3& /*x*/, Real t) { return Vec3{2 * pi * std::cos(2 * pi * t)}; }, false, true}}};
  settings.statistics = {.homogeneous = {true, false, false}};
  Trial trial = started(mesh, settings);
  trial.run_to(5);
  const std::vector<NamedField> columns = trial->profiles()[0].columns;
  EXPECT_THAT(named(columns, "u"), Each(DoubleNear(1, 0.005)));
  EXPECT_THAT(named(columns, "uu"), Each(DoubleNear(0.5, 0.0025)));
}

}  // namespace
}  // namespace eddyline
