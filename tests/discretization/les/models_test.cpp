/// The energy budget, the wall model, upwinding and the dynamic model.
#include <gmock/gmock.h>

#include <numeric>

#include "discretization/les/wall_law.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/discretization/les/both_grids.hpp"

namespace eddyline {
namespace {

class Models : public OnOneCpu {
 protected:
  /// The budget's integrals over time, and the energy that they leave unexplained.
  template <class Grid>
  std::pair<EnergyRates, Real> integrate_budget(const Grid& grid, FlowSettings settings, Real end) {
    settings.has_budget = true;
    Trial trial = started(grid, settings);
    EnergyRates sum;
    StepReport last;
    for (EnergyRates before = trial->observe({}).budget.value(); trial->clock().time < end;) {
      last = trial.step();
      const EnergyRates now = trial->observe({}).budget.value();
      const Real dt = trial->clock().dt;
      sum = {sum.viscous + dt * (before.viscous + now.viscous) / 2,
             sum.subgrid + dt * (before.subgrid + now.subgrid) / 2, sum.numerical + dt * now.numerical,
             sum.input + dt * now.input};
      before = now;
    }
    const Real loss = first_report.kinetic_energy - last.kinetic_energy;
    return {sum, loss + sum.input - sum.viscous - sum.subgrid - sum.numerical};
  }
};

template <class Grid>
FlowSettings stirred(const Grid& grid, Real viscosity, Real length) {
  FlowSettings settings = walled(grid, viscosity);
  settings.perturbation = {constant(1), {length, 3}};
  return settings;
}

TEST_F(Models, TheBudgetClosesWithEveryTermInIt) {
  const auto check = [&](const auto& grid) {
    FlowSettings settings = stirred(grid, 1e-3, 1);
    settings.eddy_model = EddyModel::smagorinsky;
    settings.upwind = 0.1;
    settings.cfl = 0.2;
    settings.force = in_space([](const Vec3& x) { return Vec3{4 * std::sin(2 * pi * x[1])}; });
    settings.scalar = {
        .diffusivity = 1e-3, .buoyancy = {0, 2, 0}, .initial = [](const Vec3& x) { return std::cos(2 * pi * x[0]); }};
    settings.boundaries[2].options.has_wall_model = true;
    const auto [sum, rest] = integrate_budget(grid, settings, 0.15);
    const Real total = sum.viscous + sum.subgrid + sum.numerical;
    EXPECT_LT(std::abs(rest), 0.01 * total);
    for (const Real part : {sum.viscous, sum.subgrid, sum.numerical, std::abs(sum.input)})
      EXPECT_GT(part, 0.03 * total);
  };
  const Box box{.dimension = 2, .cells = {24, 24, 1}, .periodic = {true, false, false}};
  on_both_grids(box, check);
  check(jittered(mixed_box(box), 0.2));
  check(make_block_grid(box, {ball({0.5, 0.5, 0}, 0.2)}, {}, Communicator::serial()));
}

TEST_F(Models, TheBudgetShowsTheErrorOfALongStep) {
  const Mesh mesh = make_box(periodic_box(2, 24));
  FlowSettings settings = stirred(mesh, 0, 4);
  settings.scheme = TimeScheme::rk3;
  const Real long_step = integrate_budget(mesh, settings, 1).second;
  settings.cfl = 0.3;
  EXPECT_GT(std::abs(long_step), 1e-3);
  EXPECT_LT(std::abs(integrate_budget(mesh, settings, 1).second), 0.3 * std::abs(long_step));
}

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

/// The law of the wall with a friction velocity of one, over a floor that is a side of the box or a solid.
TEST_F(Models, TheWallModelGivesTheShearOfALogarithmicProfile) {
  const auto check = [&](const auto& grid, Index wall, Real floor, Real viscosity) {
    FlowSettings settings = walled(grid, viscosity);
    settings.boundaries[wall].options.has_wall_model = true;
    settings.initial_velocity = in_space([&](const Vec3& x) {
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

TEST_F(Models, UpwindingBoundsAStepAndSparesASmoothWave) {
  on_both_grids({.dimension = 2, .cells = {64, 8, 1}, .periodic = {true, true, false}}, [&](const auto& grid) {
    const auto extremes = [&](Real upwind, const ScalarFunction& shape) {
      FlowSettings settings = walled(grid, 0);
      settings.upwind = upwind;
      settings.cfl = 0.4;
      settings.initial_velocity = in_space([&](const Vec3& x) { return Vec3{1, 1e-3 * shape(x)}; });
      settings.scalar = {.diffusivity = 1e-12, .initial = shape};
      Trial trial = started(grid, settings);
      trial.run_to(0.5);
      return std::array{1e3 * std::ranges::max(trial->velocity_along(1)),
                        std::ranges::max(named(trial->fields().others, "scalar"))};
    };
    const ScalarFunction step = [](const Vec3& x) { return x[0] < 0.5 ? 1.0 : 0.0; };
    EXPECT_THAT(extremes(0, step), testing::Each(testing::Gt(1.2)));
    EXPECT_THAT(extremes(1, step), testing::Each(testing::Lt(1.01)));
    // Plain upwind differences would leave 0.86.
    EXPECT_THAT(extremes(1, [](const Vec3& x) { return std::sin(2 * pi * x[0]); }), testing::Each(testing::Gt(0.95)));
  });
}

TEST_F(Models, TheDynamicModelIsOffInLaminarShearAndOnInTurbulence) {
  const auto mean_viscosity = [](Trial& trial) {
    const std::vector<Real> values = trial->fields().eddy_viscosity;
    return std::accumulate(values.begin(), values.end(), 0.0) / std::ssize(values);
  };
  on_both_grids(plane_channel(16), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 1e-3);
    settings.eddy_model = EddyModel::dynamic;
    settings.initial_velocity = in_space([](const Vec3& x) { return Vec3{x[1] * (1 - x[1])}; });
    Trial trial = started(grid, settings);
    EXPECT_LT(mean_viscosity(trial), 1e-12);
  });
  on_both_grids(periodic_box(3, 16), [&](const auto& grid) {
    FlowSettings settings = stirred(grid, 1e-4, 8);
    settings.eddy_model = EddyModel::dynamic;
    Trial dynamic = started(grid, settings);
    dynamic.run_to(2);
    settings.eddy_model = EddyModel::smagorinsky;
    settings.eddy_constant = 1;
    Trial plain = started(grid, settings);
    plain->restore(dynamic->save());
    // Lilly's constant for an inertial range is 0.17, and those in use lie between 0.1 and 0.2.
    EXPECT_NEAR(std::sqrt(mean_viscosity(dynamic) / mean_viscosity(plain)), 0.15, 0.05);
  });
}

}  // namespace
}  // namespace eddyline
