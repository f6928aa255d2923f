/// The rising bubbles of Hysing and others (Int. J. Numer. Meth. Fluids 60, 2009, group 3), and the dam break of Martin
/// and Moyce (Phil. Trans. R. Soc. A 244, 1952).
#include <fmt/core.h>

#include <algorithm>

#include "drivers/simulation/time_loop.hpp"
#include "tests/support/files.hpp"
#include "tests/support/phases.hpp"
#include "tests/validation/page.hpp"

namespace eddyline {
namespace {

struct Rise {
  Real peak_velocity = 0;
  Real final_height = 0;
  GlobalIndex most_cells = 0;
};

Rise rise_of(const std::vector<std::string>& overrides, bool adapts) {
  const Communicator world = Communicator::world();
  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  Case definition = read_case(source_folder() / "examples/bubble.toml", overrides);
  if (!adapts) definition.mesh.refine = std::exchange(definition.adapt, std::nullopt)->level;
  Simulation simulation(set_up_problem(std::move(definition), world), *device, world);
  TimeLoop loop(simulation);
  loop.start();
  const auto reading = [&](const char* name) {
    const Readings& row = loop.readings();
    return row.values.at(std::ranges::find(row.columns, name, &Readings::Column::name) - row.columns.begin());
  };
  const Real volume = reading("liquid_volume");
  Rise rise;
  while (!loop.is_done()) {
    loop.advance();
    const auto [least, most] = std::ranges::minmax(simulation.flow().field("liquid").values);
    EXPECT_TRUE(0 <= least && most <= 1) << least << " to " << most << " in step " << loop.clock().step;
    rise = {std::max(rise.peak_velocity, reading("gas_v")), reading("gas_y"),
            std::max(rise.most_cells, simulation.grid().cell_count())};
  }
  fmt::print("{} steps, {} cells at most: peak velocity {:.5f}, final height {:.5f}, liquid changed by {:.1e}\n",
             loop.clock().step, rise.most_cells, rise.peak_velocity, rise.final_height,
             reading("liquid_volume") / volume - 1);
  EXPECT_NEAR(reading("liquid_volume") / volume, 1, 1e-8);
  return rise;
}

void expect_rise(const char* name, const Rise& rise, const Rise& expected, Real tolerance) {
  Entry entry(name, Size::cpu, rise.most_cells);
  entry.compare("Peak velocity", rise.peak_velocity, expected.peak_velocity, tolerance);
  entry.compare("Final height", rise.final_height, expected.final_height, tolerance);
}

TEST(RisingBubble, FirstCaseOnAUniformGridAndOnOneThatFollowsIt) {
  const Rise uniform = rise_of({}, false);
  expect_rise("Rising bubble 1", uniform, {0.2417, 1.0817}, 0.01);
  const Rise adapted = rise_of({}, true);
  expect_rise("Rising bubble 1, with `[adapt]`", adapted, uniform, 0.01);
  EXPECT_LT(adapted.most_cells, uniform.most_cells / 3);
}

TEST(RisingBubble, SecondCase) {
  expect_rise("Rising bubble 2",
              rise_of({"gas={density = 1, viscosity = 0.1}", "interface.surface_tension=1.96"}, false),
              {0.2502, 1.1376}, 0.03);
}

/// In the experiment the front goes from 1.67 to 4.11 widths between T = t sqrt(2 g / width) = 1.43 and 3.33.
TEST(DamBreak, SpeedOfTheFront) {
  constexpr Real width = 0.05715;
  const BlockGrid grid = make_block_grid({.dimension = 2, .upper = {6 * width, 2.5 * width}, .cells = {192, 80}}, {},
                                         {}, Communicator::serial());
  FlowSettings settings =
      water_and_air(grid, 0.072, {0, -9.81, 0}, [](const Vec3& x) { return std::max(x[0] - width, x[1] - 2 * width); });
  settings.boundaries[3] = Outflow::condition();
  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  Trial trial(*device, Communicator::serial(), grid, settings);
  trial->start();
  const auto front_at = [&](Real T) {
    trial.run_to(T / std::sqrt(2 * 9.81 / width));
    Real front = 0;
    for (Index cell = 0; const Real fraction : trial.values_of("liquid")) {
      const Real x = grid.forest.cell_centre(cell++)[0];
      if (fraction > 0.5) front = std::max(front, x / width);
    }
    return front;
  };
  const Real early = front_at(1.43);
  const Real advance = front_at(3.33) - early;
  Entry("Dam break", Size::cpu, grid.forest.cell_count())
      .compare("The front's advance, in widths", advance, 4.11 - 1.67, 0.1);
}

}  // namespace
}  // namespace eddyline
