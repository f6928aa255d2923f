/// The law of the wall, and the wall model.
#include <gmock/gmock.h>

#include "discretization/boundaries/wall_law.hpp"
#include "tests/discretization/both_grids.hpp"

namespace eddyline {
namespace {

Real spalding(Real u) {
  const Real k = 0.41 * u;
  return u + std::exp(-0.41 * 5.2) * (std::exp(k) - 1 - k - k * k / 2 - k * k * k / 6);
}

TEST(WallLaw, InvertsSpaldingsFormula) {
  for (Real u = 0.05; u < 40; u *= 1.3) {
    const WallLaw law = wall_law(u * spalding(u));
    EXPECT_NEAR(law.friction * u / spalding(u), 1, 1e-8) << u;
    EXPECT_NEAR(law.slope * std::log(spalding(1.00001 * u) / spalding(u)), 1e-5, 1e-8) << u;
  }
}

TEST(WallLaw, KeepsItsDigitsInSinglePrecision) {
  for (float reynolds = 1e-4F; reynolds < 1e10F; reynolds *= 1.2F) {
    const WallLaw exact = wall_law(Real{reynolds});
    EXPECT_NEAR(wall_law(reynolds).friction / exact.friction, 1, 1e-6) << reynolds;
    EXPECT_NEAR(wall_law(reynolds).slope / exact.slope, 1, 1e-4) << reynolds;
  }
}

using ModelledWall = OnOneCpu;

/// The law of the wall with a friction velocity of one, over a floor that is a side of the box or a solid.
TEST_F(ModelledWall, GivesTheShearOfALogarithmicProfile) {
  const auto check = [&](const auto& grid, Index wall, Real floor, Real viscosity) {
    FlowSettings settings = walled(grid, viscosity);
    settings.boundaries[wall].has_wall_model = true;
    settings.initial.velocity = in_space([&](const Vec3& x) {
      const Real y = std::max(x[1] - floor, (x[1] + 1.0 / 32 - floor) / 2);  // Halfway through a cut cell's fluid.
      Real u = 0;
      for (Real step = 32; step > 1e-10; step /= 2) u += spalding(u + step) < y / viscosity ? step : 0;
      return Vec3{u};
    });
    Trial trial = started(grid, settings);
    const WallFields walls = trial->wall_fields();
    const auto face = std::ranges::find(walls.faces, wall, &WallFields::Face::boundary) - walls.faces.begin();
    EXPECT_NEAR(named(walls.fields, "shear").at(3 * face), 1, 1e-3);
    return std::pair(trial->force_on(wall)[0], named(walls.fields, "y_plus").at(face));
  };
  on_both_grids(plane_channel(16), [&](const auto& grid) {
    for (const Real viscosity : {1e-1, 1e-3, 1e-5}) {
      const auto [force, y_plus] = check(grid, 2, 0, viscosity);
      EXPECT_NEAR(force, 1, 1e-3);
      EXPECT_NEAR(y_plus * viscosity * 32, 1, 1e-3);
    }
  });
  for (const Real floor : {0.125, 0.14, 0.16, 0.185}) {
    const NamedSolid solid{"floor", {}, solid_where_negative([=](const Vec3& x) { return x[1] - floor; })};
    const BlockGrid grid = make_block_grid(plane_channel(16), {solid}, {}, Communicator::serial());
    EXPECT_GT(check(grid, 4, floor, 1e-4).first, 0.1);
  }
}

}  // namespace
}  // namespace eddyline
