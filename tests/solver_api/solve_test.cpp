/// `eddyline solve`, and the benchmarks of new values.

#include <gmock/gmock.h>

#include "drivers/solver_api/matrix_market.hpp"
#include "tests/support/program.hpp"

namespace eddyline {
namespace {

nlohmann::json json_of(const Words& arguments, int ranks = 1) {
  const Outcome outcome = run_program(source_folder(), arguments + Words{"--json"}, ranks);
  EXPECT_EQ(outcome.status, 0) << outcome;
  return nlohmann::json::parse(outcome.out);
}

TEST(Solve, FindsTheNormsOfThePublicMatrices) {
  const std::filesystem::path inputs = shared_folder() / "inputs";
  if (!exists(inputs)) GTEST_SKIP() << "there is no " << inputs;
  const std::vector<std::pair<std::string, double>> norms{
      {"1138_bus", 9573.8431}, {"ani4", 31450.107}, {"7pt_10x10x10", 22.627034}};
  for (const auto& [name, norm] : norms) {
    const auto result = json_of({"solve", inputs / "mtx" / (name + ".mtx")}, name == "ani4" ? 2 : 1);
    EXPECT_NEAR(result["solution_norm"].get<double>(), norm, 1e-7 * norm) << name;  // The norms have eight digits.
    EXPECT_LE(result["residual"].get<double>(), 1.01e-8) << name;
  }
}

TEST(Solve, TakesEveryPublicSettingsFile) {
  const std::filesystem::path inputs = shared_folder() / "inputs";
  if (!exists(inputs)) GTEST_SKIP() << "there is no " << inputs;
  constexpr int n = 32;
  Triplets cube{n * n * n, n * n * n};
  for (int cell = 0; cell < cube.rows; ++cell) {
    cube.entries.push_back({cell, cell, 6});
    for (const int step : {1, n, n * n}) {
      if (cell / step % n > 0)
        cube.entries.insert(cube.entries.end(), {{cell, cell - step, -1}, {cell - step, cell, -1}});
    }
  }
  const Scratch scratch;
  write_matrix_market(cube, scratch.path() / "P.mtx");
  for (const char* folder : {"xml", "amgx"}) {
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(inputs / folder)) {
      const auto result = json_of({"solve", scratch.path() / "P.mtx", "--solver", file});
      EXPECT_LE(result["residual"].get<double>(), file.filename() == "amgxpOptions" ? 0.1 : 1e-6) << file;
    }
  }
}

TEST(Solve, ExitsWithTheCauseOfAFailure) {
  const Scratch scratch;
  scratch.write("A.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n1\n-1\n1\n");
  scratch.write("b.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n-1\n");
  const Outcome unsolvable = run_program(scratch.path(), {"solve", "A.mtx"});
  EXPECT_EQ(unsolvable.status, 3);
  EXPECT_THAT(unsolvable.err, testing::HasSubstr("singular"));
  EXPECT_EQ(run_program(scratch.path(), {"solve", "b.mtx"}).status, 2);
  for (const char* nowhere : {"no/x.mtx", "."})
    EXPECT_EQ(run_program(scratch.path(), {"solve", "A.mtx", "--rhs", "b.mtx", "--output", nowhere}).status, 2);
  EXPECT_EQ(run_program(scratch.path(), {"solve", "A.mtx", "--rhs", "b.mtx", "--output", "x.mtx"}).status, 0);
  EXPECT_NEAR(read_market_vector(scratch.path() / "x.mtx", 2)[0], 0.5, 1e-8);
}

TEST(NewValues, CostFewMoreIterationsInBothBenchmarks) {
  const auto bubbles = json_of({"bench", "amg", "--problem", "J", "--size", "40"});
  EXPECT_LE(bubbles["moved"]["iterations"].get<int>(), 1.5 * bubbles["iterations"].get<int>());
  const auto cavity = json_of({"bench", "library", "--size", "20"});
  EXPECT_LE(cavity["iterations"].get<int>(), 12);
  EXPECT_GT(cavity["updates"].get<int>(), 0);
}

}  // namespace
}  // namespace eddyline
