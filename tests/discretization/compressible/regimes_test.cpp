/// Where plain Godunov schemes fail: an atmosphere at rest, a strong shock along the grid, and a low Mach number.
#include "tests/support/gases.hpp"

namespace eddyline {
namespace {

/// The density and the pressure at a height, where gravity is one.
using Stratification = GasValues (*)(Real height);

GasValues isothermal(Real s) { return {std::exp(-s), {}, std::exp(-s)}; }
GasValues isentropic(Real s) { return {std::pow(1 - s / 5, 2.5), {}, std::pow(1 - s / 5, 3.5) * 5 / 3.5}; }
/// The upper layer is ten times as hot.
GasValues two_layers(Real s) {
  const Real pressure = std::exp(s < 2 ? -s : -2 - (s - 2) / 10);
  return {s < 2 ? pressure : pressure / 10, {}, pressure};
}

GasSettings in_field(const Vec3& B) {
  return {.magnetic_field = [=](const Vec3& /*x*/) { return B; }};
}

class GasRegimes : public OnOneCpu {
 protected:
  static BlockGrid grid_of(const Box& box) { return make_block_grid(box, {}, {}, Communicator::serial()); }

  /// The largest speed, or relative change of density or pressure. The sides are walls, but for the last ones.
  Real unrest(const Box& box, GasSettings gas, const Vec3& up, Stratification at_height, Real end, int open_sides = 0) {
    const BlockGrid grid = grid_of(box);
    gas.gravity = -up;
    FlowSettings settings = gas_on(grid, gas, [=](const Vec3& x) { return at_height(dot(up, x)); });
    std::fill(settings.boundaries.begin(), settings.boundaries.end() - open_sides, Wall::condition());
    Trial trial = started(grid, settings);
    const FlowFields before = trial->fields();
    trial.run_to(end);
    Real largest = 0;
    for (const Vec3& u : trial.velocity()) largest = std::max(largest, norm(u));
    for (const char* name : {"density", "pressure"}) {
      for (std::size_t cell = 0; const Real value : trial.values_of(name))
        largest = std::max(largest, std::abs(value / before[name].values[cell++] - 1));
    }
    return largest;
  }

  /// The largest speed along a shock that has run up an axis, through a streak of 0.1% more density.
  Real speed_along_shock(const Box& box, const GasSettings& gas, int axis, Real mach) {
    const BlockGrid grid = grid_of(box);
    const Real compression = 6 / (1 + 5 / square(mach));
    GasValues behind{1.4 * compression, {}, (7 * square(mach) - 1) / 6};
    behind.velocity[axis] = mach * (1 - 1 / compression);
    Trial trial = started(grid, gas_on(grid, gas, [=](const Vec3& x) {
                            const bool is_streak = x[axis] < 30 && std::abs(x[axis == 0 ? 1 : 0] - 4.5) < 0.4;
                            return x[axis] < 5 ? behind : GasValues{is_streak ? 1.4014 : 1.4};
                          }));
    trial.run_to(0.9 * box.upper[axis] / mach);
    Real largest = 0;
    for (Vec3 u : trial.velocity()) {
      u[axis] = 0;
      largest = std::max(largest, norm(u));
    }
    return largest;
  }

  /// The share of its energy that Gresho's vortex loses in the plane of the last two axes, in a time of one.
  Real loss_of_vortex(int dimension, const std::array<Index, 3>& cells, const GasSettings& gas, Real mach) {
    const BlockGrid grid = grid_of({.dimension = dimension, .cells = cells, .periodic = {true, true, true}});
    const int a = dimension - 2;
    const int b = dimension - 1;
    Trial trial = started(grid, gas_on(grid, gas, [=](const Vec3& x) {
                            const Real r = std::min(std::hypot(x[a] - 0.5, x[b] - 0.5), 0.4);
                            const Real rise = 12.5 * r * r + (r < 0.2 ? 0 : 4 - 20 * r + 4 * std::log(5 * r));
                            GasValues values{1, {}, 1 / (1.4 * mach * mach) + rise};
                            values.velocity[a] = (0.5 - x[b]) * std::min(5.0, 2 / r - 5);
                            values.velocity[b] = (x[a] - 0.5) * std::min(5.0, 2 / r - 5);
                            return values;
                          }));
    const Real loss = 1 - trial.run_to(1).kinetic_energy / first_report.kinetic_energy;
    const auto [least, largest] = std::ranges::minmax(trial.values_of("pressure"));
    EXPECT_NEAR(largest - least, 4 * std::log(2) - 2, 0.1);  // Growing sound would show here first.
    return loss;
  }
};

constexpr Box gas_column{.dimension = 2, .upper = {1, 4}, .cells = {8, 32}, .periodic = {true}};

/// What remains is the error of the series for an exponential profile, and of the initial quadrature.
TEST_F(GasRegimes, AnIsothermalAtmosphereStaysAtRest) {
  const Box lying{.dimension = 2, .upper = {8, 1}, .cells = {32, 8}};
  const Box tower{.dimension = 3, .upper = {2, 2, 4}, .cells = {8, 8, 16}};
  for (const GasSettings& gas : {GasSettings{}, mood(1), mood(2), mood(4)}) {
    EXPECT_LT(unrest(gas_column, gas, {0, 1}, isothermal, gas.degree == 2 ? 100 : 10), 1e-6) << gas.degree;
    EXPECT_LT(unrest(lying, gas, {-1, 0}, isothermal, 5), 1e-6) << gas.degree;
    EXPECT_LT(unrest(tower, gas, {0, 0, 1}, isothermal, 1), 1e-6) << gas.degree;
    EXPECT_LT(unrest(gas_column, gas, {0, 1}, isothermal, 5, 1), 1e-6) << gas.degree;
  }
}

TEST_F(GasRegimes, OtherAtmospheresStayAtRest) {
  const Box chamber{.dimension = 2, .upper = {2, 2}, .cells = {16, 16}};
  const Box cube{.dimension = 3, .cells = {8, 8, 8}};
  for (const GasSettings& gas : {GasSettings{}, mood(2), mood(3), in_field({})}) {
    EXPECT_LT(unrest(gas_column, gas, {0, 1}, isentropic, 20), 1e-3) << gas.degree;
    EXPECT_LT(unrest(chamber, gas, {0.6, 0.8}, isothermal, 20), 1e-3) << gas.degree;
    EXPECT_LT(unrest(chamber, gas, {0.6, 0.8}, isentropic, 20), 1e-3) << gas.degree;
    EXPECT_LT(unrest(cube, gas, Vec3{1, -2, 2} / 3, isothermal, 2), 1e-3) << gas.degree;
    if (gas.is_magnetic()) continue;  // Its cells hold values at their centres, which balance a jump less well.
    EXPECT_LT(unrest(gas_column, gas, {0, 1}, two_layers, 20), 1e-3) << gas.degree;
  }
}

/// Nothing holds such an atmosphere back, so the least error in its entropy would grow by a factor of e in ten units of
/// time.
TEST_F(GasRegimes, ANeutralAtmosphereDoesNotConvectUnderObliqueGravity) {
  const Box chamber{.dimension = 2, .upper = {2, 2}, .cells = {16, 16}};
  const Box flat{.dimension = 2, .upper = {2, 1}, .cells = {16, 16}};
  for (const GasSettings& gas : {mood(1), mood(2), mood(3)})
    EXPECT_LT(unrest(chamber, gas, {0.6, 0.8}, isentropic, 150), 1e-4) << gas.degree;
  EXPECT_LT(unrest(flat, mood(2), {-0.96, 0.28}, isentropic, 150), 1e-4);
}

/// The field carries half of the weight.
TEST_F(GasRegimes, AMagnetizedAtmosphereStaysAtRest) {
  const GasSettings gas{.magnetic_field = [](const Vec3& x) { return Vec3{std::exp(-x[1] / 2)}; }};
  const auto at_height = [](Real s) { return GasValues{std::exp(-s), {}, std::exp(-s) / 2}; };
  EXPECT_LT(unrest(gas_column, gas, {0, 1}, at_height, 20), 1e-6);
}

/// A uniform gas falls into a corner, and leaves no vacuum behind.
TEST_F(GasRegimes, GravityConservesMassAndEnergy) {
  const BlockGrid grid = grid_of({.dimension = 2, .cells = {16, 16, 1}});
  for (GasSettings gas : {GasSettings{}, mood(2), in_field({0, 0, 1})}) {
    gas.gravity = {1, -2};
    FlowSettings settings = gas_on(grid, gas, [](const Vec3& /*x*/) { return GasValues{1}; });
    std::ranges::fill(settings.boundaries, Wall::condition());
    Trial trial = started(grid, settings);
    const auto potential_energy = [&] {
      const Snapshot snapshot = trial->save();
      Real sum = 0;
      for (Index cell = 0; const Real density : snapshot.cells.at("density"))
        sum -= density * dot(gas.gravity, grid.forest.cell_centre(cell++));
      return sum / grid.forest.cell_count();
    };
    const Real energy = trial.reading("total_energy");
    const Real potential = potential_energy();
    trial.run_to(1);
    EXPECT_NEAR(trial.reading("mass"), 1, 1e-13);
    EXPECT_GT(trial.reading("total_energy") - energy, 0.1);
    EXPECT_NEAR(trial.reading("total_energy") - energy, potential - potential_energy(), 1e-12);
  }
}

/// After Quirk (1994). With HLLC on all faces, the speed grows to tenths of the speed of sound.
TEST_F(GasRegimes, AShockAlongTheGridStaysPlane) {
  const Box duct{.dimension = 2, .upper = {400, 16}, .cells = {400, 16}, .periodic = {false, true}};
  for (const GasSettings& gas : {GasSettings{}, mood(1), in_field({})})
    EXPECT_LT(speed_along_shock(duct, gas, 0, 6), 0.002) << gas.degree;
  const Box shaft{.dimension = 3, .upper = {8, 8, 200}, .cells = {8, 8, 200}, .periodic = {true, true, false}};
  EXPECT_LT(speed_along_shock(shaft, {}, 2, 20), 0.01);
}

TEST_F(GasRegimes, AContactWithShearStaysSharp) {
  const BlockGrid grid = tube(16);
  for (const GasSettings& gas : {GasSettings{}, in_field({})}) {
    Trial trial = started(grid, gas_on(grid, gas, [](const Vec3& x) {
                            return x[0] < 0.5 ? GasValues{1, {0, 3}} : GasValues{1.5, {0, -3}};
                          }));
    trial.run_to(0.5);
    EXPECT_LT(mean_error(grid, trial, "density", [](Real x) { return x < 0.5 ? 1 : 1.5; }), 1e-13);
  }
}

/// On cells three times as wide as high, the Courant number of sound is 0.6 along one axis.
TEST_F(GasRegimes, AVortexKeepsItsEnergyAtAnyMachNumber) {
  const Real loss = loss_of_vortex(2, {40, 40}, {}, 0.1);
  EXPECT_GT(loss, 0);
  EXPECT_LT(loss, 0.03);
  EXPECT_NEAR(loss_of_vortex(2, {40, 40}, {}, 0.01), loss, 0.1 * loss);
  EXPECT_LT(loss_of_vortex(2, {32, 96}, {}, 0.05), 0.05);
  EXPECT_LT(loss_of_vortex(3, {8, 32, 32}, {}, 0.1), 0.05);
  for (const GasSettings& gas : {mood(1), mood(2), in_field({0, 0, 0.1})})
    EXPECT_LT(loss_of_vortex(2, {32, 32}, gas, 0.1), 0.05) << gas.degree;
}

}  // namespace
}  // namespace eddyline
