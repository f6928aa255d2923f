/// Files that the first release wrote, opened through the command line. released/README.md says how they were made.

#include <fmt/core.h>
#include <vtkCellData.h>
#include <vtkDataArray.h>

#include <cmath>
#include <limits>
#include <map>

#include "tests/drivers/channel.hpp"
#include "tests/drivers/read_fields.hpp"

namespace eddyline {
namespace {

constexpr int stored_step = 6;
constexpr int last_stored_step = 10;

/// A checkpoint holds the state exactly, so what is derived from it differs by round-off alone.
constexpr double stored_state_tolerance = 1e-11;

/// The velocity gradient is stored in single precision. Q and the eddy viscosity sum up to nine products of its
/// entries.
constexpr double gradient_tolerance = 9 * std::numeric_limits<float>::epsilon();

// How far the steps after a restart may be from the release's. The schemes differ within the error of these coarse
// grids, which is largest where a solid has only five cells across it.
constexpr double other_schemes_tolerance = 1e-2;
constexpr double cut_cells_tolerance = 5e-2;
/// A gradient differs by the difference of the velocity over the width of a cell, which is about a sixth.
constexpr double gradient_gain = 6;

struct ReleasedCase {
  std::string name;
  double continuation_tolerance;

  friend std::ostream& operator<<(std::ostream& stream, const ReleasedCase& given) { return stream << given.name; }
};

std::filesystem::path released_folder() { return source_folder() / "tests/drivers/released"; }

/// The tolerance is absolute up to a magnitude of one, and relative to the largest value above that.
void expect_close_to_release(const std::vector<double>& found, const std::vector<double>& released, double tolerance) {
  double scale = 1;
  for (const double value : released) scale = std::max(scale, std::abs(value));
  EXPECT_THAT(found, testing::Pointwise(testing::DoubleNear(tolerance * scale), released));
}

/// By the cells' numbers, whatever their order in the file. Empty if there is no such array.
std::vector<double> values_by_cell(vtkUnstructuredGrid& grid, const char* name) {
  vtkDataArray* array = grid.GetCellData()->GetArray(name);
  std::map<double, vtkIdType> positions;
  for (vtkIdType k = 0; array != nullptr && k < grid.GetNumberOfCells(); ++k)
    positions[grid.GetCellData()->GetArray("cell")->GetComponent(k, 0)] = k;
  std::vector<double> values;
  for (const auto& [cell, position] : positions) {
    for (int k = 0; k < array->GetNumberOfComponents(); ++k) values.push_back(array->GetComponent(position, k));
  }
  return values;
}

class ReleasedCheckpoint : public testing::TestWithParam<ReleasedCase> {
 protected:
  ReleasedCheckpoint() { std::filesystem::copy(stored_ / "checkpoint.h5", output_.path()); }

  /// Leaves the history as the release had it at the checkpoint.
  void copy_history() const {
    const std::string whole = read_text(stored_ / "history.csv");
    output_.write("history.csv", whole.substr(0, whole.find(fmt::format("\n{},", stored_step + 1)) + 1));
  }

  testing::AssertionResult restarts_up_to(int step, int ranks = 1) const {
    const Words command{"run",      released_folder() / (GetParam().name + ".toml"),
                        "--output", output_.path(),
                        "--device", "cpu",
                        "--set",    fmt::format("time.max_steps={}", step),
                        "--set",    "output.precision=double"};
    return ends(run_program(output_.path(), command + restart, ranks), 0,
                fmt::format("Restarting from step {}", stored_step));
  }

  /// Compares the rows from `first` to `last`, with which the history must end.
  void expect_history(int first, int last, double tolerance, const Words& left_out = {}) const {
    const HistoryTable found = read_history(output_.path());
    const HistoryTable released = read_history(stored_);
    ASSERT_GT(std::ssize(found.rows), last - first);
    for (const std::string& name : released.names) {
      if (std::ranges::count(left_out, name) > 0) continue;
      SCOPED_TRACE(name);
      const std::vector<double> ours = found.column(name);
      const std::vector<double> theirs = released.column(name);
      expect_close_to_release({ours.end() - (last - first + 1), ours.end()},
                              {theirs.begin() + first, theirs.begin() + last + 1}, tolerance);
    }
  }

  std::filesystem::path stored_fields(int step) const { return stored_ / fmt::format("step-{:08}.vtu", step); }

  void expect_fields(int step, double tolerance, double of_gradients = gradient_tolerance) const {
    const auto found = read_last_grid(output_.path());
    const auto released = read_grid(stored_fields(step));
    ASSERT_TRUE(found != nullptr && released != nullptr);
    ASSERT_TRUE(released->GetCellData()->HasArray("velocity"));
    for (int k = 0; k < released->GetCellData()->GetNumberOfArrays(); ++k) {
      const char* name = released->GetCellData()->GetArrayName(k);
      SCOPED_TRACE(name);
      const bool is_of_gradient = name == std::string("Q") || name == std::string("eddy_viscosity");
      expect_close_to_release(values_by_cell(*found, name), values_by_cell(*released, name),
                              is_of_gradient ? std::max(tolerance, of_gradients) : tolerance);
    }
  }

 private:
  std::filesystem::path stored_ = released_folder() / GetParam().name;
  Scratch output_;
};

/// The folder has no history, so the row of the checkpoint's step is made from the state that was loaded.
TEST_P(ReleasedCheckpoint, HoldsTheStateThatTheReleaseHad) {
  ASSERT_TRUE(restarts_up_to(stored_step));
  // That dissipation is the work of terms that are not stored.
  expect_history(stored_step, stored_step, stored_state_tolerance, {"subgrid_dissipation"});
  expect_fields(stored_step, stored_state_tolerance);
}

TEST_P(ReleasedCheckpoint, GoesOnAsInTheRelease) {
  copy_history();
  ASSERT_TRUE(restarts_up_to(last_stored_step));
  const double tolerance = GetParam().continuation_tolerance;
  expect_history(stored_step + 1, last_stored_step, tolerance, {"pressure_iterations"});
  if (exists(stored_fields(last_stored_step))) expect_fields(last_stored_step, tolerance, gradient_gain * tolerance);
}

TEST_P(ReleasedCheckpoint, GoesOnWithTwoRanks) {
  copy_history();
  ASSERT_TRUE(restarts_up_to(last_stored_step, 2));
  expect_history(stored_step + 1, last_stored_step, GetParam().continuation_tolerance, {"pressure_iterations"});
}

INSTANTIATE_TEST_SUITE_P(EachFlow, ReleasedCheckpoint,
                         testing::ValuesIn(std::vector<ReleasedCase>{{"les", other_schemes_tolerance},
                                                                     {"ab2", other_schemes_tolerance},
                                                                     {"blocks", cut_cells_tolerance},
                                                                     {"two_phase", other_schemes_tolerance},
                                                                     {"compressible", other_schemes_tolerance},
                                                                     {"mhd", other_schemes_tolerance},
                                                                     {"partitioned", other_schemes_tolerance}}),
                         testing::PrintToStringParamName());

nlohmann::json json_from_released(const Words& arguments) {
  const Outcome outcome = run_program(released_folder(), arguments + Words{"--json"});
  EXPECT_TRUE(ends(outcome, 0));
  return nlohmann::json::parse(outcome.out);
}

TEST(ReleasedFiles, APartitionedMeshIsDescribed) {
  EXPECT_EQ(json_from_released({"mesh", "strip.mesh.h5"}).at("cells"), 91);
}

/// The solution is (2.5, 4, 4.5, 4, 2.5). OpenFOAM's norm of the guess's residual is 4.25 / 6.75.
TEST(ReleasedFiles, ADumpIsSolvedFromItsGuessByItsRule) {
  const nlohmann::json result = json_from_released({"solve", "dump", "--device", "cpu"});
  EXPECT_EQ(result.at("norm"), "OpenFOAM norm");
  EXPECT_NEAR(result.at("initial_norm"), 4.25 / 6.75, 1e-14);
  EXPECT_NEAR(result.at("solution_norm"), std::sqrt(64.75), 1e-8);  // The rule asks for 1e-10.
}

TEST(ReleasedFiles, AMachineFileGivesAnEstimate) {
  const nlohmann::json estimate =
      json_from_released({"estimate", "ab2.toml", "--machine", "machine.json", "--ranks", "1,4"});
  EXPECT_EQ(estimate.at("machine"), "the CPU, 2 a node");
  ASSERT_EQ(estimate.at("predictions").size(), 2);
  for (const nlohmann::json& prediction : estimate.at("predictions")) EXPECT_GT(prediction.at("seconds_per_step"), 0);
}

}  // namespace
}  // namespace eddyline
