/// Compressible flow through the built program, and against published shock tubes.

#include "drivers/report/table.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/drivers/refusal.hpp"
#include "tests/support/gases.hpp"

namespace eddyline {
namespace {

constexpr const char* shocked_gas = R"toml(
  mesh = {kind = "blocks", lower = [0, 0], upper = [1.5, 1], cells = [24, 16]}
  compressible.gravity = [0, -1]
  initial = {density = "1 + y", pressure = "(x - 0.7)^2 + (y - 0.4)^2 < 0.04 ? 5 : 0.1"}
  boundary.xmin = {type = "inflow", velocity = [2, 0], density = "1 + t", pressure = 1}
  boundary.xmax.type = "outflow"
  boundary.default.type = "wall"
  time.end = 0.1
  probes.mid = [0.9, 0.5]
  plane.cut = {point = [1, 0.5], normal = [1, 2]}
  output.every = 0.05)toml";

class GasRun : public Channel {
 protected:
  GasRun() { scratch().write("channel.toml", shocked_gas); }
};

TEST_F(GasRun, RestartsBitForBitAndDrawsItsDensity) {
  const Words plasma{"--set", "initial.magnetic_field=[0.3, 0, 'x']", "--set", "boundary.xmin.magnetic_field=[0.3, 0]"};
  for (const std::string& device : user_devices()) {
    expect_exact_restart({"--set", "compressible.scheme=mood"}, 2, device);
    expect_exact_restart(plasma, 1, device);
  }
  EXPECT_THAT(read_history(path("whole")).names,
              testing::IsSupersetOf({"mass", "troubled", "magnetic_energy", "mid.density"}));
  for (const char* picture : {R"(alt="density")", R"(alt="schlieren")"})
    EXPECT_THAT(read_text(path("whole/report.html")), testing::HasSubstr(picture));
  EXPECT_TRUE(ends(run("whole", restart), 2, "has a magnetic field"));
}

TEST_F(GasRun, RestartsOnOtherRanksButNotWithAnotherGamma) {
  ASSERT_TRUE(ends(run("whole"), 0));
  ASSERT_TRUE(ends(run("parts", stop_early), 0));
  EXPECT_TRUE(ends(run("parts", restart + Words{"--set", "compressible.gamma=3"}), 2, "gamma"));
  ASSERT_TRUE(ends(run("parts", restart, 2), 0));
  EXPECT_THAT(read_history(path("parts")).column("kinetic_energy"),
              testing::Pointwise(testing::DoubleNear(1e-12), read_history(path("whole")).column("kinetic_energy")));
}

TEST_F(GasRun, RefusesAStateThatCannotBe) {
  const std::vector<std::pair<const char*, const char*>> faults{
      {"initial.density=x - 1", "density is not positive in cell 0"},
      {"initial.pressure=0", "pressure is not positive"},
      {"initial.velocity=['sqrt(x - 1)', 0]", "not finite"},
      {"boundary.xmin.pressure=-1", "the inflow 'xmin'"}};
  for (const auto& [change, cause] : faults) EXPECT_TRUE(ends(run("bad", setting({change})), 2, cause));
  for (const auto& [field, cause] : {std::pair("['x', 0]", "has a divergence of 1"), {"[0, 1]", "crosses the wall"}}) {
    EXPECT_TRUE(ends(run("bad", {"--set", "boundary.xmin={type='outflow'}", "--set",
                                 std::string("initial.magnetic_field=") + field}),
                     2, cause));
  }
}

TEST(GasCase, IsRefusedWithItsCause) {
  const std::vector<std::pair<Overrides, std::string>> faults{
      {{"mesh.kind=box"}, "needs a block grid"},
      {{"refine.a={level = 1, where = '1'}"}, "a grid of one level"},
      {{"adapt.level=1"}, "a grid of one level"},
      {{"solid.a.inside=x"}, "without solids"},
      {{"fluid.viscosity=1"}, "contradicts [compressible]"},
      {{"statistics={}"}, "one incompressible phase"},
      {{"compressible.gamma=1"}, "above 1"},
      {{"compressible.degree=3"}, "\"mood\" only"},
      {{"compressible={scheme = 'mood', degree = 5}"}, "from 1 to 4"},
      {{"compressible.flux=hlld"}, "needs a magnetic field"},
      {{"compressible.scheme=mood", "initial.magnetic_field=[1, 0]"}, "with a magnetic field"},
      {{"initial.magnetic_field=[1, 0]"}, "needs the key 'magnetic_field'"},
      {{"initial.velocity=[1, 0, 0]"}, "the mesh is 2D"},
      {{"initial={density = 1}"}, "needs the key 'pressure'"},
      {{"boundary.xmax.pressure=1"}, "an inflow only"},
      {{"boundary.default.velocity=[1, 0]"}, "no viscosity"},
      {{"time.cfl=1.5"}, "at most 1"}};
  for (const auto& [overrides, cause] : faults)
    EXPECT_THAT(refusal_of(shocked_gas, overrides), testing::HasSubstr(cause));
}

class PublishedTubes : public OnOneCpu {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << "it needs " << folder_;
  }

  /// A column of a file against its first, by straight lines.
  auto curve(const char* file, const char* column) const {
    const report::Table table = report::read_table(folder_ / file);
    return [xs = table.columns[0].values, ys = table.numbers(column)](Real x) {
      const auto above = std::upper_bound(xs.begin() + 1, xs.end() - 1, x) - xs.begin();
      return std::lerp(ys[above - 1], ys[above], (x - xs[above - 1]) / (xs[above] - xs[above - 1]));
    };
  }

 private:
  std::filesystem::path folder_ = shared_folder() / "reference/shock_tubes";
};

/// The bounds are shares of the mean density, 3.1. Losing half of the waves' height behind the shock would cost 2%.
TEST_F(PublishedTubes, ShuOsher) {
  for (const auto& [cells, share] : {std::pair(400, 0.015), {800, 0.006}}) {
    const BlockGrid grid = tube(cells, 10);
    for (const GasSettings& gas : {GasSettings{}, mood(4)}) {
      Trial trial = started(
          grid, gas_on(grid, gas, [](const Vec3& x) {
            return x[0] < 1 ? GasValues{3.857143, {2.629369}, 10.33333} : GasValues{1 + 0.2 * std::sin(5 * x[0])};
          }));
      trial.run_to(1.8);
      EXPECT_LT(mean_error(grid, trial, "density", curve("shu_osher.csv", "rho")), 3.1 * share);
    }
  }
}

TEST_F(PublishedTubes, RyuJones2a) {
  const BlockGrid grid = tube(512);
  const Real s = std::sqrt(4 * pi);
  const GasSettings gas{.gamma = 5.0 / 3, .magnetic_field = [=](const Vec3& x) {
                          return Vec3{2, x[0] < 0.5 ? 3.6 : 4, 2} / s;
                        }};
  Trial trial = started(grid, gas_on(grid, gas, [](const Vec3& x) {
                          return x[0] < 0.5 ? GasValues{1.08, {1.2, 0.01, 0.5}, 0.95} : GasValues{};
                        }));
  trial.run_to(0.2);
  for (const auto& [name, column] :
       {std::pair("density", "rho"), {"magnetic_field_y", "By"}, {"magnetic_field_z", "Bz"}}) {
    EXPECT_LT(mean_error(grid, trial, name, curve("ryu_jones_2a_exact.csv", column)), 0.003)
        << name;  // Seven jumps, each a cell or two wide.
  }
}

}  // namespace
}  // namespace eddyline
