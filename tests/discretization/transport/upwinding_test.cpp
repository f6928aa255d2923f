/// The blending of central and upwind fluxes.
#include <gmock/gmock.h>

#include "tests/discretization/both_grids.hpp"

namespace eddyline {
namespace {

using UpwindBlending = OnOneCpu;

TEST_F(UpwindBlending, BoundsAStepAndSparesASmoothWave) {
  on_both_grids({.dimension = 2, .cells = {64, 8, 1}, .periodic = {true, true, false}}, [&](const auto& grid) {
    const auto extremes = [&](Real upwind, const ScalarFunction& shape) {
      FlowSettings settings = walled(grid, 0);
      settings.convection.upwind = upwind;
      settings.time.cfl = 0.4;
      settings.initial.velocity = in_space([&](const Vec3& x) { return Vec3{1, 1e-3 * shape(x)}; });
      settings.convection.filter = 0;
      Trial trial = started(grid, settings);
      trial.run_to(0.5);
      return std::array{1e3 * std::ranges::max(trial->save().cells.at("velocity_y"))};
    };
    const ScalarFunction step = [](const Vec3& x) { return x[0] < 0.5 ? 1.0 : 0.0; };
    EXPECT_THAT(extremes(0, step), testing::Each(testing::Gt(1.2)));
    EXPECT_THAT(extremes(1, step), testing::Each(testing::Lt(1.01)));
    // Plain upwind differences would leave 0.86.
    EXPECT_THAT(extremes(1, [](const Vec3& x) { return std::sin(2 * pi * x[0]); }), testing::Each(testing::Gt(0.95)));
  });
}

}  // namespace
}  // namespace eddyline
