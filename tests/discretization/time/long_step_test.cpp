/// Runge-Kutta 4 up to its limit on regular grids.
#include <gtest/gtest.h>

#include "core/math/random.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

using LongSteps = OnOneCpu;

/// Noise alone is where the fluxes of the stages make energy, and a fast stream where their pressure does.
TEST_F(LongSteps, GainNoEnergyFromNoiseInAnyStream) {
  for (const auto& [dimension, cells] : {std::pair{2, 32}, std::pair{3, 8}}) {
    const BlockGrid grid = make_block_grid(periodic_box(dimension, cells), {}, {}, Communicator::serial());
    for (const int order : {2, 4}) {
      for (const Vec3& stream : {Vec3{}, Vec3{1, 0.5}, Vec3{100, 0}, Vec3{100, 100}}) {
        FlowSettings settings = walled(grid, 0);
        settings.numerics.order = order;
        settings.convection.filter = 0;
        settings.initial.velocity = in_space([&](const Vec3& x) {
          const auto place = static_cast<std::uint64_t>(1e6 * (x[0] + 7 * x[1] + 49 * x[2]));
          return stream + Vec3{random_number(1, place), random_number(2, place), random_number(3, place)};
        });
        Trial trial = started(grid, settings);
        const auto noise = [&] { return trial.error([&](Index /*cell*/) { return stream; }); };
        const Real first = noise();
        for (int step = 0; step < 200; ++step) trial.step(trial->stable_step());
        EXPECT_LT(noise(), first) << dimension << "D, order " << order << ", stream " << stream[0] << ' ' << stream[1];
      }
    }
  }
}

/// The ghosts behind such walls are thousands of times the velocity.
TEST_F(LongSteps, AreStableAtModelledWalls) {
  const Box box{.upper = {2, 1, 1}, .cells = {32, 16, 16}};
  const BlockGrid grid = make_block_grid(box, {ball({0.7, 0.15, 0.5}, 0.25)}, {}, Communicator::serial());
  FlowSettings settings = walled(grid, 1e-8);
  for (BoundaryCondition& wall : settings.boundaries) wall.has_wall_model = true;
  settings.boundaries[0] = Inflow::condition(uniform({1, 0, 0}));
  settings.boundaries[1] = Outflow::condition();
  settings.subgrid.model = "wale";
  settings.initial.velocity = uniform({1, 0, 0});
  Trial trial = started(grid, settings);
  for (int step = 0; step < 20; ++step) trial.step(trial->stable_step());
  for (const Vec3& u : trial.velocity()) ASSERT_LT(norm(u), 3);
}

TEST_F(LongSteps, AreTakenOnlyWhereFewCellsAreFast) {
  const BlockGrid grid = make_block_grid(periodic_box(2, 64), {}, {}, Communicator::serial());
  const auto courant_number = [&](Real background) {
    FlowSettings settings = walled(grid, 0);
    settings.time.scheme = TimeScheme::rk4;
    settings.initial.velocity = in_space([&](const Vec3& x) { return Vec3{x[1] < 2 * pi / 64 ? 1 : background}; });
    return started(grid, settings)->automatic_step() * 64 / (2 * pi);
  };
  EXPECT_NEAR(courant_number(1), 1.4, 1e-9);
  EXPECT_NEAR(courant_number(0), 1.4, 1e-9);  // A jet in still fluid is all that moves.
  EXPECT_GT(courant_number(0.3), 1.9);
}

}  // namespace
}  // namespace eddyline
