#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace eddyline {
namespace {

using nlohmann::json;
using testing::HasSubstr;

constexpr std::string_view vortex = R"toml(
[mesh]
kind = "box"
lower = [0, 0]
upper = ["2*pi", "2*pi"]
cells = [8, 8]
periodic = ["x", "y"]

[fluid]
viscosity = 0.01

[initial]
velocity = ["sin(x)*cos(y)", "-cos(x)*sin(y)"]

[time]
end = 1
)toml";

class Bench : public testing::Test {
 protected:
  Bench() { folder_.write("vortex.toml", vortex); }

  const std::filesystem::path& folder() const { return folder_.path(); }

  json figures(const Words& arguments, int ranks = 1) const {
    const Outcome outcome = run_program(folder(), Words{"bench", "--json"} + arguments, ranks);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return json::parse(outcome.out);
  }

 private:
  Scratch folder_;
};

/// With 72 cells, some leaves hold parts of two bubbles.
TEST_F(Bench, BlockMultigridNeedsFewIterationsAcrossJumps) {
  const std::string solver = (source_folder() / "examples/solvers/blockmg.xml").string();
  const json result = figures({"blocks", "--problem", "J", "--size", "72", "--solver", solver})["solvers"][0];
  EXPECT_LE(result["iterations"], 25);
  EXPECT_LE(result["residual"], 1e-8);
}

/// b . x is the integral of the solution over h^6, and that of the unit cube is 0.0201685.
TEST_F(Bench, AllPreconditionersFindOneSolutionOnBlocks) {
  for (const std::string& device : user_devices()) {
    const json solvers = figures({"blocks", "--size", "32", "--device", device}, 2)["solvers"];
    ASSERT_EQ(solvers.size(), 6);
    const Real first = solvers[0]["solution_dot_rhs"];
    EXPECT_NEAR(first / std::pow(32, 6), 0.0201685, 0.0002);
    for (const json& solver : solvers) EXPECT_NEAR(solver["solution_dot_rhs"], first, 1e-9 * first);
  }
}

TEST_F(Bench, KernelsRunBesideTheirPeers) {
  for (const std::string& device : user_devices()) {
    const json result = figures({"kernels", "--size", "11", "--device", device});
    EXPECT_EQ(result["rows"], 11 * 11 * 11);
    EXPECT_EQ(result["entries"], 7 * 11 * 11 * 11 - 6 * 11 * 11);
    Words entered;
    for (const json& kernel : result["kernels"]) {
      entered.push_back(kernel["library"].get<std::string>() + " " + kernel["name"].get<std::string>());
      EXPECT_LT(kernel["error"], 1e-13) << entered.back();
    }
    EXPECT_THAT(entered, testing::IsSupersetOf({"eddyline spmv_sliced_ellpack", "eddyline spmv_ellpack",
                                                "eddyline axpy", "eddyline dot"}));
    if (device == "cpu") EXPECT_THAT(entered, testing::IsSupersetOf({"tpetra spmv_csr", "tpetra axpy", "tpetra dot"}));
  }
}

TEST_F(Bench, KernelsTakeTheMatrixOfACase) {
  const json result = figures({"kernels", "--case", "vortex.toml", "--set", "mesh.refine=1", "--device", "cpu"}, 2);
  EXPECT_EQ(result["rows"], 16 * 16);
  EXPECT_EQ(result["entries"], 5 * 16 * 16);
}

/// On 2^3 cells every row sums to three, so the solution is a third everywhere.
TEST_F(Bench, AmgSolvesTheStatedProblem) {
  const json result = figures({"amg", "--size", "2"});
  EXPECT_NEAR(result["solution_norm"], std::sqrt(8.0) / 3, 1e-8);
}

TEST_F(Bench, AmgAgreesWithTrilinosOnOneRankAndOnThree) {
  const json one = figures({"amg", "--size", "16", "--device", "cpu"});
  const json three = figures({"amg", "--size", "16", "--device", "cpu"}, 3);
  for (const json& solve : {one, one["muelu"], one["trilinos"], three, three["muelu"], three["trilinos"]}) {
    EXPECT_LE(solve["residual"], 1e-8);
    EXPECT_LE(solve["iterations"], 14);
    EXPECT_NEAR(solve["solution_norm"].get<double>() / one["solution_norm"].get<double>(), 1, 1e-7);
  }
}

TEST_F(Bench, AmgTakesASingularCaseAndASolverFile) {
  const std::string jacobi = source_folder() / "examples/solvers/jacobi.xml";
  const json result = figures({"amg", "--case", "vortex.toml", "--size", "24", "--solver", jacobi});
  EXPECT_EQ(result["rows"], 24 * 24);
  EXPECT_EQ(result["solver"], "Belos CG with Jacobi");
  EXPECT_LE(result["residual"], 1e-8);
}

TEST_F(Bench, StepEndsWhereARunDoes) {
  const json result = figures({"step", "--case", "vortex.toml", "--size", "16"});
  EXPECT_FALSE(std::filesystem::exists(folder() / "vortex.out"));
  ASSERT_EQ(run_program(folder(), {"run", "vortex.toml", "--set", "mesh.cells=[16,16]"}).status, 0);
  const json summary = read_summary(folder() / "vortex.out");
  EXPECT_EQ(result["cells"], 16 * 16);
  EXPECT_EQ(result["steps"], summary["steps"]);
  EXPECT_EQ(result["final"], summary["final"]);
}

TEST_F(Bench, JobsAreTimedAsWholeCommandsAndChecked) {
  const json jobs = figures({"jobs", "--size", "16", "--problem", "tgv,channel,ahmed,dam-break,riemann"})["jobs"];
  ASSERT_EQ(jobs.size(), 5);
  for (const json& job : jobs) {
    EXPECT_EQ(job["status"], job["name"] == "ahmed" ? "skipped" : "passed") << job;
    double sum = 0;
    for (const json& seconds : job.value("phases", json::object())) {
      EXPECT_GE(seconds, 0);
      sum += seconds.get<double>();
    }
    EXPECT_NEAR(sum, job.value("seconds", 0.0), 1e-9);
  }
  EXPECT_EQ(jobs[0]["cells"], 16 * 16 * 16);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder()), {}), 1);

  const Outcome spoilt = run_program(folder(), {"bench", "jobs", "--size", "8", "--problem", "dam-break,tgv", "--set",
                                                "initial.liquid=z - 0.5", "--set", "time.max_steps=1"});
  EXPECT_EQ(spoilt.status, 3);
  EXPECT_THAT(spoilt.out, testing::AllOf(HasSubstr("wrong: liquid_volume is 0.5"), HasSubstr("tgv: failed")));
}

TEST_F(Bench, RefusesWhatItCannotRun) {
  const std::pair<Words, std::string> faults[] = {{{"kernel"}, "did you mean 'kernels'?"},
                                                  {{"step"}, "needs a case"},
                                                  {{"jobs", "--problem", "tgv,chanel"}, "did you mean 'channel'?"},
                                                  {{"amg", "--size", "2000"}, "the largest size"},
                                                  {{"amg", "--set", "time.end=1"}, "no case to change"}};
  for (const auto& [arguments, message] : faults) {
    const Outcome outcome = run_program(folder(), Words{"bench"} + arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace eddyline
