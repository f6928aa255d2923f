/// Whole runs on graded blocks, against those on the box mesh of the same cells.
#include "drivers/report/table.hpp"
#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

class GradedRun : public Channel {
 protected:
  const Words box = setting({"mesh.cells=[16, 8]", "mesh.grading=[0.5, 4]"});
  const Words blocks = box + setting({"mesh.kind=blocks"});

  void expect_same_table(const std::string& file, Real tolerance) const {
    const report::Table expected = report::read_table(path("box") / file);
    const report::Table found = report::read_table(path("blocks") / file);
    for (const auto& [name, values, fault] : expected.columns) {
      if (name.starts_with("pressure_") || name == "divergence") continue;
      EXPECT_THAT(found.numbers(name), testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance), values))
          << file << ' ' << name;
    }
  }
};

/// The flow is in layers, so only the single precision of the mesh's weights parts the two.
TEST_F(GradedRun, HasTheStatisticsOfTheBoxMeshInAChannelWhoseCellsAreHalved) {
  const Words options =
      setting({"mesh.cells=[8, 8, 8]", "mesh.refine=1", "time={end=0.2, step=0.05}", "statistics.start=0",
               "initial={velocity=['1.25*(1 - (y - 1)^4)', 0, 'y*(2 - y)^2']}", "fluid.force=[0, 0, 't*y']",
               "turbulence.model=smagorinsky", "line.across={from=[1, 0.01, 1], to=[2, 1.9, 2], points=9}",
               "forces.floor={boundary=['ymin'], velocity=1, area=1}", "numerics.precision=double"});
  for (const std::string kind : {"box", "blocks"}) {
    const Words command{"run", source_folder() / "examples/channel.toml", "--output", kind, "--device", "cpu"};
    ASSERT_TRUE(ends(program(command + options + setting({"mesh.kind=" + kind}), kind == "box" ? 1 : 2), 0));
  }
  for (const char* file : {"history.csv", "profiles/mean.csv", "profiles/across.csv"}) expect_same_table(file, 1e-6);
}

/// The mesh corrects its interpolation for skewness, which changes the flow at second order.
TEST_F(GradedRun, ApproachesTheBoxMeshInADevelopingFlow) {
  const auto difference = [&](const std::string& cells) {
    const Words options = setting({cells, "time={end=0.04, step=0.002, scheme='rk4'}", "output={}"});
    EXPECT_TRUE(ends(run("box", box + options), 0));
    EXPECT_TRUE(ends(run("blocks", blocks + options), 0));
    return std::abs(read_history(path("blocks")).column("mid.v").back() -
                    read_history(path("box")).column("mid.v").back());
  };
  EXPECT_LT(difference("mesh.cells=[48, 32]"), difference("mesh.cells=[24, 16]") / 3);
}

TEST_F(GradedRun, RestartsExactlyAndOnlyOnTheSameGrading) {
  expect_exact_restart(blocks + setting({"refine.a={level=1, where='x < 0.3'}"}), 2, "cpu");
  ASSERT_TRUE(ends(run("out", blocks + stop_early), 0));
  EXPECT_TRUE(ends(run("out", blocks + restart + setting({"mesh.grading=[0.5, 4.001]"})), 2, "graded differently"));
  EXPECT_TRUE(ends(run("out", blocks + restart + setting({"mesh.grading=[1, 1]"})), 2, "one is graded"));
}

TEST_F(GradedRun, ItsCheckpointStartsAnotherRun) {
  const Words heat = setting({"scalar.diffusivity=0.05", "boundary.xmin.scalar='y*y'"});
  ASSERT_TRUE(ends(run("first", blocks + heat), 0));
  ASSERT_TRUE(ends(run("next", box + heat + stop_early + setting({"initial={checkpoint='first/checkpoint.h5'}"})), 0));
  EXPECT_NEAR(read_history(path("next")).column("scalar").front(), read_history(path("first")).column("scalar").back(),
              1e-9);
}

TEST_F(GradedRun, IsDescribedAndRefusesWhatNeedsEqualCells) {
  const auto check = [&](const std::string& file, const Words& options) {
    return program(Words{"check", file} + options);
  };
  EXPECT_THAT(check("channel.toml", blocks + setting({"mesh.grading=[1, 4]"})).out,
              testing::HasSubstr("128 cells of 0.125 x (0.04914 to 0.1966) m"));
  EXPECT_TRUE(ends(check("channel.toml", blocks + setting({"adapt={level=1, vorticity=1}"})), 2, "not graded"));
  for (const char* example : {"examples/bubble.toml", "examples/riemann.toml"}) {
    EXPECT_TRUE(ends(check(source_folder() / example, setting({"mesh.grading=[1, 2]"})), 2,
                     "mesh.grading applies to one incompressible phase only"));
  }
}

}  // namespace
}  // namespace eddyline
