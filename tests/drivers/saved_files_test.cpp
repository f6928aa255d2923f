/// Files and paths as people save and name them, and what the log says of settings that are not taken as they stand.

#include <fmt/core.h>

#include <regex>

#include "tests/drivers/channel.hpp"
#include "tests/support/solids.hpp"

namespace eddyline {
namespace {

std::string from_windows(const std::string& text) {
  return "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n");
}
std::string from_old_mac(const std::string& text) { return std::regex_replace(text, std::regex("\n"), "\r"); }
std::string in_utf16(const std::string& text) {
  std::string wide = "\xFF\xFE";
  for (const char letter : text) wide += {letter, '\0'};
  return wide;
}

std::string parameter(const std::string& name, const std::string& type, const std::string& value) {
  return "<Parameter name='" + name + "' type='" + type + "' value='" + value + "'/>\n";
}
std::string list(const std::string& name, const std::string& inside) {
  return "<ParameterList name='" + name + "'>\n" + inside + "</ParameterList>\n";
}
std::string belos(const std::string& options) {
  return list("", list("Linear Solver Types", list("Belos", list("Solver Types", list("Block CG", options)))));
}

class SavedFiles : public Channel {
 protected:
  /// The matrix (-1, 2, -1), with each diagonal entry given in two parts. x_i = i (n + 1 - i) / 2 solves it.
  static std::string chain(int n) {
    std::string text =
        "%%MatrixMarket matrix coordinate integer symmetric\n" + fmt::format("{0} {0} {1}\n", n, 3 * n - 1);
    for (int i = 1; i <= n; ++i)
      text += fmt::format("{0} {0} 1\n{0} {0} 1\n", i) + (i > 1 ? fmt::format("{} {} -1\n", i, i - 1) : "");
    return text;
  }

  Outcome solve(const std::string& settings, const std::string& matrix = chain(3)) const {
    scratch().write("le système/a b.MTX", matrix);
    scratch().write("le système/réglages", settings);
    return program({"solve", "le système/a b.MTX", "--solver", "le système/réglages", "--device", "cpu", "--json"});
  }

  static void expect_solved(const Outcome& outcome) {
    ASSERT_TRUE(ends(outcome, 0));
    EXPECT_NEAR(nlohmann::json::parse(outcome.out).at("solution_norm").get<double>(), std::sqrt(8.5), 1e-7);
    EXPECT_EQ(nlohmann::json::parse(outcome.out).at("norm"), "2-norm");
  }
};

TEST_F(SavedFiles, SettingsAndMatricesGiveTheCleanResultOrNameTheirEncoding) {
  const std::string xml =
      list("", parameter("aggregation: drop tol", "int", "0") + parameter("multigrid algorithm", "string", "SA"));
  const std::string json =
      "// tol = small\n{\"solver\": {\"solver\": \"pcg\",\n\"max_iters\": 9.0, \"monitor_residual\": true}}";
  const std::string assignments = "# see {docs}\nsolver=cg\nnorm=l2\n";
  expect_solved(solve(from_windows(xml), from_windows(chain(3))));
  expect_solved(solve(from_windows(json), "\n" + chain(3)));
  expect_solved(solve(from_old_mac(assignments), from_old_mac(chain(3))));
  EXPECT_TRUE(ends(solve(in_utf16(xml)), 2, "UTF-16"));
  EXPECT_TRUE(ends(solve(xml, in_utf16(chain(3))), 2, "UTF-16"));
  scratch().write("channel.toml", in_utf16("time.end = 1\n"));
  EXPECT_TRUE(ends(run("out"), 2, "UTF-8"));
}

TEST_F(SavedFiles, WhatIsAmbiguousIsRefusedWithItsLine) {
  const std::vector<std::pair<std::string, const char*>> faults{
      {belos(parameter("Convergence Tolerance", "double", "1,0e-8")), ":6: '1,0e-8' is not a number"},
      {belos(parameter("Maximum Iterations", "int", "1e3")), ":6: '1e3' is not a number"},
      {list("", list("Linear Solver Types", list("belos", ""))), "did you mean 'Belos'"},
      {list("", parameter("smoother: pre or post", "string", "bth")), "did you mean 'both'"},
      {list("", parameter("smoother: type", "string", "CHEBYCHEV")), "did you mean 'CHEBYSHEV'"},
      {list("", list("Hierarchy", parameter("max level", "int", "2"))), "did you mean 'max levels'"},
      {"solver=AMG, smoother=BLOCK_JACOBBI", "did you mean 'BLOCK_JACOBI'"},
      {"solver=CG\ntolerance=0,001", "decimal point"}};
  for (const auto& [settings, message] : faults) EXPECT_TRUE(ends(solve(settings), 2, message));
  const std::string both_triangles =
      "%%MatrixMarket matrix coordinate real symmetric\n2 2 4\n1 1 2\n2 1 -1\n1 2 -1\n2 2 2\n";
  EXPECT_TRUE(ends(solve("solver=CG", both_triangles), 2, ":5: error: a symmetric matrix has entries on both sides"));
}

TEST_F(SavedFiles, WhatIsSubstitutedOrIgnoredIsNamed) {
  EXPECT_TRUE(ends(solve("solver=BICGSTAB"), 0, "flexible GMRES takes the place of solver = BICGSTAB"));
  EXPECT_TRUE(ends(solve("solver=CG, print_config=1"), 0, "no effect: print_config"));
  EXPECT_TRUE(ends(solve(belos(parameter("Block Size", "int", "2"))), 0, "'Block Size' has no effect"));
  EXPECT_TRUE(ends(solve(list("", parameter("smoother: pre or post", "string", "Pre"))), 0, "may not be symmetric"));
  EXPECT_THAT(solve(list("", parameter("max levels", "int", "1")), chain(3000)).err,
              testing::HasSubstr("smoothed and not solved"));

  const auto with_coupling = [](const std::string& value) {
    return "%%MatrixMarket matrix array real general\n2 2\n2\n-1\n" + value + "\n2\n";
  };
  EXPECT_TRUE(ends(solve(belos(""), with_coupling("-0.5")), 0, "not symmetric"));
  EXPECT_THAT(solve(belos(""), with_coupling("-1.0000000000000002")).err,
              testing::Not(testing::HasSubstr("not symmetric")));

  const std::string cut = "%%MatrixMarket matrix array real symmetric\n2 2\n2\n-1\n2.7";
  EXPECT_TRUE(ends(solve(belos(""), cut), 0, "cut short"));
  EXPECT_THAT(solve(belos(""), cut + "5\n").err, testing::Not(testing::HasSubstr("cut short")));
}

TEST_F(SavedFiles, ARunTakesSpacesAndAccentsInEveryPath) {
  ASSERT_TRUE(ends(program({"init", "ball", "--output", "mes études"}), 0));
  scratch().write("mes études/un cube.STL", from_windows(ascii_stl(cuboid_facets({0.6, 0.3, 0}, {0.9, 0.6, 1}))));
  scratch().write("mes études/réglé.xml", from_windows(read_text(source_folder() / "examples/solvers/jacobi.xml")));
  scratch().write("mes études/le cas.toml",
                  from_windows(read_text(path("channel.toml")) +
                               "\nsolid.'le cube'.file = 'un cube.STL'\npressure.solver = 'réglé.xml'\n"));
  const Words command{"run", "mes études/le cas.toml", "--set",
                      "mesh={kind='Blocks', lower=[0, 0], upper=[2, 1], cells=[16, 8]}"};
  ASSERT_TRUE(ends(program(command + stop_early), 0));
  ASSERT_TRUE(ends(program(command + restart, 2), 0, "Restarting from step 5"));
  EXPECT_TRUE(ends(program({"report", "le cas.out", "--reference",
                            scratch().write("mesuré ici.csv", from_windows("time;mid.u\n0;1\n1;1,5\n"))}),
                   0));
}

TEST_F(SavedFiles, AHistoryThatWasSavedAnewLosesNothingInARestart) {
  ASSERT_TRUE(ends(run("whole"), 0));
  ASSERT_TRUE(ends(run("parts", stop_early), 0));
  const std::string history = read_text(path("parts/history.csv"));
  std::filesystem::copy(path("parts"), path("wide"), std::filesystem::copy_options::recursive);
  scratch().write("parts/history.csv", from_windows(history));
  ASSERT_TRUE(ends(run("parts", restart), 0));
  EXPECT_EQ(read_history(path("parts")).rows, read_history(path("whole")).rows);
  scratch().write("wide/history.csv", in_utf16(history));
  EXPECT_TRUE(ends(run("wide", restart), 0, "history-unread-1.csv"));
  EXPECT_EQ(read_text(path("wide/history-unread-1.csv")), in_utf16(history));
}

}  // namespace
}  // namespace eddyline
