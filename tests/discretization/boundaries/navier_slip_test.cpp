/// A kind of boundary that is defined outside the library: Navier's slip wall, u + length du/dn = u_wall.
#include <gmock/gmock.h>

#include "tests/discretization/both_grids.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

constexpr Real slip_length = 0.1;

BoundaryCondition navier_slip(const Vec3& velocity = {}) {
  return {.tangential_velocity = Robin{slip_length}, .velocity = uniform(velocity)};
}

class NavierSlip : public OnDevices {
 protected:
  /// With a viscosity of one, the slowest mode decays faster than exp(-6.9 t), to 1e-9 by the end.
  template <class Grid>
  Trial steady(const Grid& grid, const FlowSettings& settings) {
    Trial trial(device(), Communicator::serial(), grid, settings);
    trial->start();
    trial.run_to(3);
    return trial;
  }
};
ON_ALL_DEVICES(NavierSlip);

/// u = (y + length) / (1 + 2 length). The scheme is exact for a linear profile, on graded cells too.
TEST_P(NavierSlip, CouetteFlowSlipsAtAWallAtRestAndAtAMovingOne) {
  const auto check = [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1);
    settings.boundaries[2] = navier_slip();
    settings.boundaries[3] = navier_slip({1, 0, 0});
    Trial trial = steady(grid, settings);
    const Real shear = 1 / (1 + 2 * slip_length);
    EXPECT_LT(trial.error([&](Index cell) { return Vec3{shear * (centre_of(grid, cell)[1] + slip_length)}; }), 1e-8);
    EXPECT_NEAR(trial->force_on(2)[0], shear, 1e-8);
    EXPECT_NEAR(trial->force_on(3)[0], -shear, 1e-8);
  };
  Box box = plane_channel(8);
  on_both_grids(box, check);
  box.grading = {1, 1.5, 1};
  check(make_box(box));
}

/// u = y (1 - y) + length under a force of two. A wall's value is the mean of a cell and its ghost, which adds exactly
/// h^2 / 4.
TEST_P(NavierSlip, PoiseuilleFlowIsShiftedByTheSlipVelocity) {
  on_both_grids(plane_channel(8), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1);
    settings.boundaries[2] = settings.boundaries[3] = navier_slip();
    settings.sources = {BodyForce{uniform({2, 0, 0})}};
    Trial trial = steady(grid, settings);
    const auto exact = [&](Index cell) {
      const Real y = centre_of(grid, cell)[1];
      return Vec3{y * (1 - y) + slip_length + 1.0 / 256};
    };
    EXPECT_LT(trial.error(exact), 1e-8);
    EXPECT_NEAR(trial->force_on(2)[0], 1, 1e-8);
  });
}

}  // namespace
}  // namespace eddyline
