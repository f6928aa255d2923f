/// Flows whose formulas run on a device, against the same flows from functions that the host evaluates.
#include <gmock/gmock.h>

#include "discretization/physics/compressible/initial_gas.hpp"
#include "tests/discretization/block_grids.hpp"
#include "tests/discretization/both_grids.hpp"
#include "tests/discretization/distorted_meshes.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/gases.hpp"
#include "tests/support/phases.hpp"

namespace eddyline {
namespace {

/// Makes functions of formulas, which it may hide from the device.
struct Given {
  bool is_hidden = false;

  static Formula formula(const std::string& text) { return {text, Variables::space_and_time, {"case.toml", 7}}; }

  template <class Signature, class Function>
  std::function<Signature> wrapped(const Function& function) const {
    if (!is_hidden) return function;
    return [=](const auto&... arguments) { return function(arguments...); };
  }
  ScalarFunction steady(const std::string& text) const { return wrapped<Real(const Vec3&)>(formula(text)); }
  UnsteadyFunction number(const std::string& text) const {
    return {wrapped<Real(const Vec3&, Real)>(formula(text)), formula(text).varies_in_time()};
  }
  VectorFunction vector(const std::string& x, const std::string& y, const std::string& z = "0") const {
    VectorFunction function = to_function({formula(x), formula(y), formula(z)});
    function.at = wrapped<Vec3(const Vec3&, Real)>(function.at);
    return function;
  }
};

long calls_of(Device& device, std::string_view kernel) { return device.profile().counter(kernel, Family::axpy).calls; }

class GivenFlowOnRanks : public OnDevices {
 protected:
  /// After two steps. The tolerance is for coefficients that are stored in single precision.
  template <class Grid, class SettingsFrom>
  void expect_same_flow(const Grid& grid, const SettingsFrom& settings_from, DeviceKind reference = DeviceKind::cpu) {
    const auto velocity_on = [&](Device& on, const Given& given) {
      FlowSettings settings = settings_from(given);
      settings.pressure.tolerance = 1e-11;
      Trial trial(on, Communicator::world(), grid, settings);
      trial->start();
      for (int step = 0; step < 2; ++step) trial.step();
      return trial.velocity();
    };
    const std::vector<Vec3> by_host = velocity_on(*open_device(reference, Communicator::world().node_rank()), {true});
    const std::vector<Vec3> by_device = velocity_on(device(), {false});
    for (std::size_t cell = 0; cell < by_host.size(); ++cell) ASSERT_LT(norm(by_host[cell] - by_device[cell]), 1e-6);
    EXPECT_EQ(calls_of(device(), "list_points"), 0);
  }
};
ON_ALL_DEVICES(GivenFlowOnRanks);

TEST_P(GivenFlowOnRanks, OfOnePhase) {
  const auto check = [&](const auto& grid, TimeScheme scheme, const std::string& force) {
    expect_same_flow(grid, [&](const Given& given) {
      FlowSettings settings = walled(grid, 0.01);
      settings.time.scheme = scheme;
      settings.boundaries[0] = Inflow::condition(given.vector("(1 + t)*(2 - y^2)", "0.1*t"));
      settings.boundaries[0].fluctuation = {given.vector("0.1*y", "0.05"), {0.5, 1}};
      settings.boundaries[1] = Outflow::condition();
      settings.boundaries[2] = Wall::condition(given.vector("x*cos(5*t)", "0"));
      settings.sources = {BodyForce{given.vector(force, "sin(3*y + t)")}};
      settings.initial = {given.vector("1", "sin(5*x)"), Perturbation{given.steady("0.1*x"), {0.5, 2}}};
      return settings;
    });
  };
  check(jittered(simplex_box({.dimension = 2, .cells = {7, 7, 1}})), TimeScheme::implicit, "x*t");
  check(awkward_grids({}, 0.2)[0], TimeScheme::rk3, "sqrt((x - 0.43)^2 + (y - 0.52)^2 - 0.02)");  // None in the solid.
  check(awkward_grids({}, 0)[1], TimeScheme::rk4, "z*t");
}

TEST_P(GivenFlowOnRanks, OfTwoPhases) {
  for (const BlockGrid& grid : awkward_grids({}, 0.2, Communicator::world(), false)) {
    const auto settings_from = [&](const Given& given) {
      FlowSettings settings = water_and_air(grid, 0, {}, constant(1));
      settings.phases->initial_liquid = given.number("y - 0.5 - 0.1*sin(4*x + z)");
      settings.boundaries[0] = Inflow::condition(given.vector("1 + t", "0"));
      settings.boundaries[0].liquid = given.number("y^2 - 0.25 - t + 0.1*z");
      settings.boundaries[1] = Outflow::condition();
      settings.boundaries[1].liquid = given.number("1");
      return settings;
    };
    expect_same_flow(grid, settings_from, GetParam());
  }
}

TEST_P(GivenFlowOnRanks, OfAGas) {
  const BlockGrid grid = awkward_grids({false, true, false}, 0, Communicator::world(), false)[0];
  for (const bool is_magnetic : {false, true}) {
    expect_same_flow(grid, [&](const Given& given) {
      GasSettings gas = is_magnetic ? GasSettings{} : mood(3);
      const ComponentFormulas potential{
          {Given::formula("0"), Given::formula("x^2"), Given::formula("x^2*sin(2*pi*y)/9")}};
      if (is_magnetic) gas.vector_potential = given.wrapped<Vec3(const Vec3&)>(potential);
      const compressible::InitialGasFormulas initial{
          Given::formula("1 + x*y"), {Given::formula("2 - x")}, Given::formula("exp(-x)")};
      FlowSettings settings = gas_on(grid, gas, given.wrapped<GasValues(const Vec3&)>(initial));
      BoundaryCondition& inflow = settings.boundaries[0] = Inflow::condition(given.vector("2 + 9*t*y", "0"));
      inflow.density = given.number("1 + t");
      inflow.absolute_pressure = given.number("1 + y");
      inflow.magnetic_field = given.vector("0", "t*y");
      return settings;
    });
  }
}

using GivenFlow = OnDevices;
ON_ALL_DEVICES(GivenFlow);

/// du/dt = sin(y + t), and the pressure takes up the other component.
TEST_P(GivenFlow, AShearingForceAlongAPeriodNeedsNoPressure) {
  on_both_grids(plane_channel(8), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.convection.filter = 0;
    settings.sources = {BodyForce{Given().vector("sin(y + t)", "-10*y")}};
    Trial trial(device(), Communicator::serial(), grid, settings);
    trial->start();
    device().profile().reset();
    for (int step = 0; step < 5; ++step) trial.step(0.02);
    const auto exact = [&](Index cell) {
      const Real y = centre_of(grid, cell)[1];
      return Vec3{std::cos(y) - std::cos(y + 0.1)};
    };
    EXPECT_LT(trial.error(exact), 1e-7);
    EXPECT_EQ(calls_of(device(), "balanced_force"), 0);
  });
}

TEST_P(GivenFlow, AGradientAlongAPeriodMovesNothing) {
  on_both_grids(plane_channel(8), [&](const auto& grid) {
    FlowSettings settings = walled(grid, 0);
    settings.time.scheme = TimeScheme::implicit;
    settings.sources = {BodyForce{Given().vector("sin(2*pi*x + t)", "0")}};
    Trial trial(device(), Communicator::serial(), grid, settings);
    trial->start();
    for (int step = 0; step < 5; ++step) trial.step(0.02);
    EXPECT_LT(trial.error([](Index /*cell*/) { return Vec3{}; }), 1e-7);
  });
}

TEST_P(GivenFlow, NamesTheFormulaAndThePointThatHaveNoValue) {
  on_both_grids({.dimension = 2, .cells = {8, 8, 1}}, [&](const auto& grid) {
    const VectorFunction root = Given().vector("0", "sqrt(0.5 - y)");
    std::vector settings(3, walled(grid, 0.1));
    settings[0].initial.velocity = root;
    settings[1].initial.perturbation = {Given().steady("sqrt(0.5 - y)"), {}};
    settings[2].sources = {BodyForce{root}};
    for (const FlowSettings& faulty : settings) {
      try {
        Trial(device(), Communicator::serial(), grid, faulty)->start();
        ADD_FAILURE();
      } catch (const InputError& error) {
        EXPECT_THAT(
            error.describe(),
            testing::StartsWith("case.toml:7: error: \"sqrt(0.5 - y)\" is not a finite number at (0.0625, 0.5625"));
      }
    }
  });
}

}  // namespace
}  // namespace eddyline
