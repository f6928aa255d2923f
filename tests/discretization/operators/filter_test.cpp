/// The filter of two-cell waves.

#include <gtest/gtest.h>

#include "discretization/monitors/kinds/energy_budget.hpp"
#include "tests/discretization/both_grids.hpp"

namespace eddyline {
namespace {

using Filter = OnOneCpu;

/// Central differences and the projection do not see u = 1 + a (-1)^i, so it stays unless it is filtered.
TEST_F(Filter, TakesOutATwoCellWaveAndShowsThatInTheBudget) {
  constexpr Real a = 0.01;
  constexpr Real h = 2 * pi / 16;
  on_both_grids(periodic_box(2, 16), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.initial.velocity = in_space([](const Vec3& x) { return Vec3{1 + a * std::sin(pi * x[0] / h)}; });
    settings.monitors = {EnergyBudget{}};
    Trial filtered = started(grid, settings);
    EXPECT_NEAR(filtered.reading("numerical_dissipation"), square(a) / h, 1e-6 * square(a));
    EXPECT_NEAR(filtered.reading("subgrid_dissipation"), 0, 1e-6 * square(a));
    filtered.run_to(10 * h);
    EXPECT_LT(filtered.error([](Index /*cell*/) { return Vec3{1}; }), 1e-3 * a);

    settings.convection.filter = 0;
    Trial central = started(grid, settings);
    central.run_to(10 * h);
    EXPECT_NEAR(central.error([](Index /*cell*/) { return Vec3{1}; }), a, 1e-3 * a);
  });
}

TEST_F(Filter, LeavesTurbulenceToTheSubgridModel) {
  on_both_grids(periodic_box(3, 16), [&](const auto& grid) {
    FlowSettings settings = stirred(grid, 1e-4, 8);
    settings.subgrid.model = "wale";
    const auto loss = [&](Real strength) {
      settings.convection.filter = strength;
      Trial trial = started(grid, settings);
      return first_report.kinetic_energy - trial.run_to(1).kinetic_energy;
    };
    EXPECT_NEAR(loss(1) / loss(0), 1, 0.02);
  });
}

}  // namespace

}  // namespace eddyline
