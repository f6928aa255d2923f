/// The force that holds a bulk velocity.
#include <gmock/gmock.h>

#include "discretization/sources/kinds/flow_rate.hpp"
#include "tests/discretization/both_grids.hpp"

namespace eddyline {
namespace {

using FlowRate = OnOneCpu;

TEST_F(FlowRate, FindsTheForceOfPoiseuilleFlow) {
  on_both_grids(plane_channel(16), [&](const auto& grid) {
    for (const TimeScheme scheme : {TimeScheme::rk4, TimeScheme::rk3, TimeScheme::ab2}) {
      FlowSettings settings = walled(grid, 0.1);
      settings.sources = {BulkVelocity{{-2, 0, 0}}};
      settings.time.scheme = scheme;
      Trial trial = started(grid, settings);
      EXPECT_NEAR(trial.reading("bulk_velocity"), 2, 1e-12);
      trial.run_to(2.5);
      EXPECT_NEAR(trial.reading("bulk_velocity"), 2, 1e-7);
      // 12 nu U / H^2, and the exact error of 16 cells.
      EXPECT_NEAR(trial.reading("driving_force"), 2.4 / (1 + 2.0 / 256), 1e-5);
      EXPECT_NEAR(norm(trial->force_on(2)), 1.2 / (1 + 2.0 / 256), 1e-5);
    }
  });
}

TEST_F(FlowRate, HoldsAroundASolidAndIsRefusedInAClosedBox) {
  Box box{.dimension = 2, .cells = {24, 24, 1}, .periodic = {true, true, false}};
  const BlockGrid grid = make_block_grid(box, {ball({0.5, 0.5, 0}, 0.3)}, {}, Communicator::serial());
  FlowSettings settings = walled(grid, 0.01);
  settings.sources = {BulkVelocity{{0.6, 0.8, 0}}};
  Trial trial = started(grid, settings);
  EXPECT_NEAR(trial.reading("bulk_velocity"), 1, 1e-5);  // The solves' tolerance.
  trial.run_to(0.5);
  EXPECT_NEAR(trial.reading("bulk_velocity"), 1, 1e-3);

  box.periodic = {};
  on_both_grids(box, [&](const auto& closed) {
    FlowSettings stuck = walled(closed, 0.01);
    stuck.sources = {BulkVelocity{{1, 0, 0}}};
    EXPECT_THROW(started(closed, stuck), InputError);
  });
}

}  // namespace
}  // namespace eddyline
