/// Single precision against double on small grids: where it is harmless, and where the watch has to end it.
#include <gmock/gmock.h>

#include "core/warning_list.hpp"
#include "drivers/simulation/time_loop.hpp"
#include "tests/support/program.hpp"

namespace eddyline {
namespace {

/// As `auto` leaves it on a large grid.
constexpr PrecisionChoice watched{Precision::fp32, PrecisionReason::harmless};
constexpr PrecisionChoice in_single{Precision::fp32};
constexpr PrecisionChoice in_double{Precision::fp64};

struct Ending {
  FlowFields fields;
  PrecisionChoice precision;

  /// The largest difference from the other's field, over that field's largest value.
  Real error(const Ending& other, std::string_view name = "velocity", Real unit = 1) const {
    Real difference = 0;
    Real size = 0;
    for (std::size_t i = 0; const Real value : other.fields[name].values) {
      difference = std::max(difference, std::abs(fields[name].values.at(i++) / unit - value));
      size = std::max(size, std::abs(value));
    }
    return difference / size;
  }
};

Ending ending_of(const char* toml, const PrecisionChoice& precision, const Words& changes = {},
                 DeviceKind kind = DeviceKind::cpu) {
  const Communicator alone = Communicator::serial();
  const std::unique_ptr<Device> device = open_device(kind);
  Problem problem = set_up_problem(parse_case(toml, "case.toml", changes), alone);
  problem.precision = precision;
  Simulation simulation(std::move(problem), *device, alone);
  TimeLoop loop(simulation);
  for (loop.start(); !loop.is_done();) loop.advance();
  return {simulation.flow().fields(), simulation.problem().precision};
}

constexpr const char* poiseuille = R"toml(
  mesh = {kind = "blocks", lower = [0, 0], upper = [0.5, 1], cells = [8, 16], periodic = ["x"]}
  fluid = {viscosity = 1, force = [8, 0]}
  boundary.default.type = "wall"
  time = {end = 2.5, scheme = "rk4"})toml";

TEST(RoundOff, DoesNotStallTheApproachToASteadyFlow) {
  const Ending exact = ending_of(poiseuille, in_double);
  const Ending automatic = ending_of(poiseuille, watched);
  EXPECT_EQ(automatic.precision.reason, PrecisionReason::slow_velocity);
  EXPECT_GT(automatic.precision.since_step, 100);
  EXPECT_LT(automatic.error(exact), 1e-10);
  EXPECT_GT(ending_of(poiseuille, in_single).error(exact), 1e-6);
}

TEST(RoundOff, IsPutUpWithWhereDoublePrecisionWouldNotFit) {
  const std::unique_ptr<Device> device = open_device(DeviceKind::cpu);
  Problem problem = set_up_problem(parse_case(poiseuille, "case.toml"), Communicator::serial());
  problem.precision = watched;
  Simulation simulation(std::move(problem), *device, Communicator::serial());
  device->limit_memory(device->peak_bytes() * 3 / 2);
  std::vector<std::string> warnings;
  const log::WarningList listed(warnings);
  TimeLoop loop(simulation);
  for (loop.start(); !loop.is_done();) loop.advance();
  EXPECT_EQ(simulation.problem().precision.word(), "single");
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("does not suffice for double precision")));
}

TEST(RoundOff, DoesNotStallConduction) {
  const Words rod{"fluid={viscosity=0}", "scalar.diffusivity=1", "boundary.ymin={type='wall', scalar=1}",
                  "boundary.ymax={type='wall', scalar=2}", "time={end=2.5, step=0.005}"};
  const Ending exact = ending_of(poiseuille, in_double, rod);
  const Ending automatic = ending_of(poiseuille, watched, rod, DeviceKind::checking);
  EXPECT_EQ(automatic.precision.reason, PrecisionReason::slow_scalar);
  EXPECT_LT(automatic.error(exact, "scalar"), 1e-10);
  EXPECT_GT(ending_of(poiseuille, in_single, rod).error(exact, "scalar"), 1e-7);
}

TEST(RoundOff, DoesNotStirAFluidAtRestUnderGravity) {
  const Words tank{"mesh={kind='blocks', lower=[0, 0], upper=[1, 1], cells=[16, 16]}",
                   "fluid={viscosity=1e-6, force=[0, -9.81]}", "time={end=1, step=0.05}"};
  const Ending automatic = ending_of(poiseuille, watched, tank);
  EXPECT_EQ(automatic.precision.reason, PrecisionReason::large_pressure);
  EXPECT_THAT(automatic.fields["velocity"].values, testing::Each(testing::DoubleNear(0, 1e-6)));
}

TEST(RoundOff, DoesNotEraseAFaintWaveInAStratifiedFluid) {
  const Words wave{"fluid={viscosity=1e-5}", "scalar={diffusivity=1e-6, buoyancy=[0, 1]}",
                   "initial.scalar='y + 1e-8*sin(4*pi*x)*sin(pi*y)'", "time={end=1, step=0.1}"};
  const Ending exact = ending_of(poiseuille, in_double, wave);
  EXPECT_EQ(ending_of(poiseuille, watched, wave).error(exact), 0);
  EXPECT_GT(ending_of(poiseuille, in_single, wave).error(exact), 0.1);
}

/// Vortices that drift past a rod, with a model, a buoyant scalar and two levels.
constexpr const char* drifting_vortices = R"toml(
  mesh = {kind = "blocks", lower = [0, 0], upper = [1, 1], cells = [32, 32], periodic = ["x", "y"]}
  fluid.viscosity = 1e-3
  turbulence.model = "wale"
  scalar.diffusivity = 1e-3
  time.end = 1)toml";

/// In these units of length, speed and the scalar, and this many lengths from the origin.
Words in_units(Real L, Real U, Real T, Real away = 0) {
  const auto of = [&](char axis) { return fmt::format("(2*pi*({}/{} - {}))", axis, L, away); };
  const std::string x = of('x');
  const std::string y = of('y');
  return {
      fmt::format("mesh.lower=[{0}, {0}]", away * L),
      fmt::format("mesh.upper=[{0}, {0}]", (away + 1) * L),
      fmt::format("fluid.viscosity={}", 1e-3 * L * U),
      fmt::format("scalar={{diffusivity={}, buoyancy=[0, {}]}}", 1e-3 * L * U, U * U / (L * T)),
      fmt::format("solid.rod.inside='({} - 3)^2 + ({} - 3)^2 - 1'", x, y),
      fmt::format("refine.rod={{level=1, lower=[{0}, {0}], upper=[{1}, {1}]}}", (away + 0.3) * L, (away + 0.45) * L),
      fmt::format("initial.velocity=['{0}*(1 + sin({1})*cos({2}))', '-{0}*cos({1})*sin({2})']", U, x, y),
      fmt::format("initial.scalar='{}*sin({})'", T, x),
      fmt::format("time={{end={}, step={}}}", 0.08 * L / U, 0.002 * L / U)};
}

/// The pressure solves of two runs differ within their tolerance, which is ten times the round-off.
TEST(RoundOff, IsHarmlessInAllUnitsThatKeepSinglePrecisionAndFarFromTheOrigin) {
  const Ending exact = ending_of(drifting_vortices, in_double, in_units(1, 1, 1));
  for (const auto& [L, U, T, away] : std::vector<std::array<Real, 4>>{{1, 1, 1, 0},
                                                                      {0.7, 1, 1, 54321.123},
                                                                      {1e-4, 1e-6, 2e-9, 0},
                                                                      {1e-4, 5e5, 1e9, 0},
                                                                      {3e6, 1e-6, 2e-9, 0},
                                                                      {3e6, 5e5, 1e9, 0}}) {
    SCOPED_TRACE(fmt::format("{} m, {} m/s, {} away", L, U, away));
    const Ending scaled = ending_of(drifting_vortices, watched, in_units(L, U, T, away));
    EXPECT_EQ(scaled.precision.word(), "single") << scaled.precision.describe();
    EXPECT_LT(scaled.error(exact, "velocity", U), 1e-4);
    EXPECT_LT(scaled.error(exact, "scalar", T), 1e-4);
  }
}

TEST(RoundOff, IsAvoidedFromTheStartAtExtremeSpeedsAndWithShortSteps) {
  for (const Words& changes :
       {in_units(1, 1e-9, 1), in_units(1e4, 1e8, 1), in_units(1, 1, 1) + Words{"time={end=3e-7, step=1e-7}"}}) {
    const Ending automatic = ending_of(drifting_vortices, watched, changes);
    EXPECT_EQ(automatic.error(ending_of(drifting_vortices, in_double, changes)), 0) << automatic.precision.describe();
  }
}

TEST(RoundOff, DoesNotSpoilThePressureOfAShortLastStep) {
  const Words changes = in_units(1, 1, 1) + Words{"time.end=0.02000001"};
  const Ending exact = ending_of(drifting_vortices, in_double, changes);
  EXPECT_LT(ending_of(drifting_vortices, watched, changes).error(exact, "pressure"), 1e-3);
  EXPECT_GT(ending_of(drifting_vortices, in_single, changes).error(exact, "pressure"), 1e-2);
}

/// An inviscid shear flow that pulsates for 500 periods, at a tenth of its speed.
TEST(RoundOff, DoesNotGatherInLongAverages) {
  const Words pulse{"mesh={kind='blocks', lower=[0, 0], upper=[1, 1], cells=[8, 8], periodic=['x', 'y']}",
                    "boundary={}",
                    "fluid={viscosity=0, force=['5*cos(50*t)', 0]}",
                    "initial.velocity=['1 + 0.5*sin(2*pi*y)', 0]",
                    "statistics.start=0",
                    "time={end=62.8, step=0.01}"};
  const Ending exact = ending_of(poiseuille, in_double, pulse);
  const Ending rounded = ending_of(poiseuille, in_single, pulse);
  EXPECT_LT(rounded.error(exact, "mean_velocity"), 1e-5);
  EXPECT_LT(rounded.error(exact, "reynolds_stress"), 1e-5);
}

TEST(RoundOff, IsHarmlessOnAnAdaptiveGrid) {
  const Words vortex{"adapt={level=1, vorticity=0.1}", "time.end=0.3", "initial.scalar='sin(2*pi*x)'",
                     "initial.velocity=['1 - 8*(y - 0.5)*exp(-200*((x - 0.4)^2 + (y - 0.5)^2))', "
                     "'8*(x - 0.4)*exp(-200*((x - 0.4)^2 + (y - 0.5)^2))']"};
  const Ending exact = ending_of(drifting_vortices, in_double, vortex);
  const Ending rounded = ending_of(drifting_vortices, in_single, vortex);
  EXPECT_LT(rounded.error(exact), 1e-4);
  EXPECT_LT(rounded.error(exact, "scalar"), 1e-4);
}

}  // namespace
}  // namespace eddyline
