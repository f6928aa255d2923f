/// What `numerics.precision = "auto"` chooses, and how a run goes on in double precision.
#include "drivers/simulation/simulation.hpp"
#include "tests/drivers/channel.hpp"

namespace eddyline {
namespace {

/// A shear flow on a grid that is just large enough for single precision. Its force dies away within ten steps.
constexpr const char* fading_shear = R"toml(
  mesh = {kind = "blocks", lower = [0, 0], upper = ["2*pi", "2*pi"], cells = [320, 320], periodic = ["x", "y"]}
  fluid = {viscosity = 1e-6, force = ["sin(y)*exp(-60*t)", 0]}
  initial.velocity = ["sin(y)", 0]
  time = {end = 0.22, step = 0.01}
  statistics = {start = 0, homogeneous = ["x"]}
  output.fields = false)toml";

PrecisionChoice chosen_for(const Words& changes) {
  return set_up_problem(parse_case(fading_shear, "shear.toml", changes), Communicator::serial()).precision;
}

TEST(AutomaticPrecision, IsDoubleWhereTheCaseCallsForIt) {
  using enum PrecisionReason;
  const std::vector<std::pair<Words, PrecisionReason>> cases{
      {{}, harmless},
      {{"mesh.lower=[1e5, 0]", "mesh.upper=[100006, 6]"}, harmless},
      {{"scalar.diffusivity=1e-3", "initial.scalar='20 + 5*sin(x)'"}, harmless},
      {{"mesh.cells=[64, 64]"}, small_grid},
      {{"pressure.tolerance=1e-8"}, tight_tolerance},
      {{"mesh.upper=[1000, 1]"}, stretched_cells},
      {{"mesh.kind='box'", "mesh.grading=[1, 1e4]"}, stretched_cells},
      {{"mesh.upper=[1e-5, 1e-5]"}, extreme_scale},
      {{"scalar.diffusivity=1e-3", "initial.scalar='1e-20*sin(x)'"}, extreme_scale},
      {{"scalar.diffusivity=1e-3", "initial.scalar='300 + 0.01*sin(x)'"}, scalar_offset},
      {{"initial.velocity=['sin(y)', '1e-8*sin(x)']"}, small_disturbance},
      {{"initial.velocity=['100 + 0.01*sin(y)', 0]"}, small_disturbance},
      {{"initial.perturbation=1e-6", "initial.perturbation_length=1"}, small_disturbance}};
  for (const auto& [changes, reason] : cases) {
    const PrecisionChoice choice = chosen_for(changes);
    EXPECT_EQ(choice.reason, reason) << choice.describe() << testing::PrintToString(changes);
    EXPECT_EQ(choice.word(), reason == harmless ? "single" : "double");
  }
  EXPECT_EQ(chosen_for({"numerics.precision='double'"}).word(), "double");
  EXPECT_EQ(chosen_for({"numerics.precision='single'", "mesh.cells=[64, 64]"}).word(), "single");
}

TEST(AutomaticPrecision, IsDoubleAfterACheckpointThatNamesNone) {
  EXPECT_EQ(chosen_for({}).resumed_from({}).word(), "double");
  EXPECT_EQ(chosen_for({"numerics.precision='single'"}).resumed_from({}).word(), "single");
}

TEST(SinglePrecision, IsRefusedWithTwoPhasesAndInACompressibleFlow) {
  for (const char* example : {"examples/dam-break.toml", "examples/sod.toml"}) {
    EXPECT_THAT([&] { read_case(source_folder() / example, {"numerics.precision='single'"}); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr("cannot be single")));
  }
}

class FadingShear : public Channel {
 protected:
  FadingShear() { scratch().write("channel.toml", fading_shear); }

  static Words until(int step) { return setting({"time.max_steps=" + std::to_string(step)}); }
  static constexpr const char* change = "from step 18 on, the precision is double";
};

TEST_F(FadingShear, GoesOnInDoubleAndRestartsExactlyBeforeAtAndAfterThat) {
  for (const std::string& device : user_devices()) {
    ASSERT_TRUE(ends(run("whole", {}, 1, device), 0, change));
    ASSERT_TRUE(ends(run("parts", until(6), 1, device), 0, "Precision: single"));
    EXPECT_EQ(read_summary(path("parts")).at("precision"), "single");
    ASSERT_TRUE(ends(run("parts", restart + until(17), 1, device), 0, "Precision: single"));
    ASSERT_TRUE(ends(run("parts", restart + until(19), 1, device), 0, change));
    ASSERT_TRUE(ends(run("parts", restart, 1, device), 0, "Precision: double"));
    for (const char* file : {"history.csv", "profiles/mean.csv"}) expect_same_bytes("parts", "whole", file);
    for (const char* folder : {"parts", "whole"}) EXPECT_EQ(read_summary(path(folder)).at("double_from_step"), 18);
  }
}

TEST_F(FadingShear, StartsAnewInDoubleIfItsFirstStepIsSlow) {
  const Words unforced = setting({"fluid.force=[0, 0]", "time.end=0.03"});
  ASSERT_TRUE(ends(run("auto", unforced), 0, "from step 1 on, the precision is double"));
  ASSERT_TRUE(ends(run("double", unforced + setting({"numerics.precision='double'"})), 0));
  EXPECT_EQ(read_summary(path("auto")).at("final"), read_summary(path("double")).at("final"));
}

TEST_F(FadingShear, DecidesAlikeOnThreeRanks) { EXPECT_TRUE(ends(run("out", {}, 3), 0, change)); }

TEST_F(FadingShear, OpensACheckpointOfEitherPrecisionInTheOther) {
  const Words small = setting({"mesh.cells=[32, 32]"});
  const auto in = [&](const std::string& word) { return small + setting({"numerics.precision='" + word + "'"}); };
  ASSERT_TRUE(ends(run("whole", in("double")), 0));
  ASSERT_TRUE(ends(run("parts", in("double") + until(6)), 0));
  ASSERT_TRUE(ends(run("parts", in("single") + restart + until(13)), 0, "Precision: single"));
  ASSERT_TRUE(ends(run("parts", in("double") + restart), 0, "Precision: double"));
  EXPECT_THAT(read_history(path("parts")).column("kinetic_energy"),
              testing::Pointwise(testing::DoubleNear(1e-6), read_history(path("whole")).column("kinetic_energy")));
  EXPECT_EQ(read_summary(path("parts")).at("averaged").at("from"), 0);
}

}  // namespace
}  // namespace eddyline
