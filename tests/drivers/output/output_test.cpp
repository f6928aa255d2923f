/// The files of fields and checkpoints: what they hold, how large they are, and their writing beside the steps.

#include <future>
#include <map>

#include "core/error.hpp"
#include "drivers/io/background_writes.hpp"
#include "drivers/io/hdf5_file.hpp"
#include "drivers/report/table.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/drivers/read_fields.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;

class Output : public Channel {
 protected:
  const Words flat = setting({"mesh={kind='blocks', lower=[0, 0], upper=[2, 1], cells=[24, 16]}"});
  const Words deep = setting({"mesh={kind='blocks', lower=[0, 0, -1], upper=[2, 1, 0.5], cells=[24, 16, 16]}",
                              "probes={}", "initial.velocity=['1 + z', 'x*y', 0]", "boundary.xmin.velocity=[1, 0, 0]"});
  const Words rod = setting({"solid.rod.inside=(x - 0.7)^2 + (y - 0.5)^2 - 0.2^2"});
  const Words corner = setting({"refine.a={level=1, where='x + y < 0.2'}"});

  fs::path last_state(const std::string& output) const {
    return attribute_values(read_text(path(output) / "fields.pvd"), "file").back();
  }

  /// For each cell's number, its bounds and then its values.
  std::map<double, std::vector<double>> cells_in(const std::string& output) const {
    const auto grid = read_last_grid(path(output));
    std::map<double, std::vector<double>> cells;
    for (vtkIdType i = 0; i < grid->GetNumberOfCells(); ++i) {
      std::vector<double>& values = cells[grid->GetCellData()->GetArray("cell")->GetComponent(i, 0)];
      values.resize(6);
      grid->GetCellBounds(i, values.data());
      for (const char* name : {"velocity", "pressure", "Q", "eddy_viscosity", "fluid_share"}) {
        vtkDataArray* array = grid->GetCellData()->GetArray(name);
        for (int k = 0; array != nullptr && k < array->GetNumberOfComponents(); ++k)
          values.push_back(array->GetComponent(i, k));
      }
    }
    EXPECT_EQ(cells.size(), grid->GetNumberOfCells());
    return cells;
  }

  double bytes_per_cell(const std::string& output, const fs::path& file) const {
    return static_cast<double>(fs::file_size(path(output) / file)) /
           read_summary(path(output)).at("cells").get<double>();
  }
};

TEST_F(Output, ImagesHoldTheCellsOfTheConnectedMeshInSinglePrecision) {
  const std::vector<std::tuple<Words, int, std::string>> trials{
      {flat, 1, ".vti"},
      {deep + rod, 3, ".pvti"},
      {flat + rod + corner, 2, ".vtm"},
      {deep + corner, 1, ".vtm"},
      {flat + setting({"mesh.grading=[0.5, 3]"}), 1, ".vtr"},
      {deep + setting({"mesh.grading=[1, 3, 2]"}), 3, ".pvtr"},
      {deep + corner + setting({"mesh.grading=[2, 3, 1]"}), 2, ".vtm"}};
  for (const auto& [grid, ranks, ending] : trials) {
    const Words options = grid + setting({"time.max_steps=1"});
    ASSERT_TRUE(ends(run("images", options, ranks), 0));
    ASSERT_TRUE(
        ends(run("mesh", options + setting({"output.unstructured=true", "output.precision=double"}), ranks), 0));
    EXPECT_EQ(last_state("images").extension(), ending);
    EXPECT_EQ(last_state("mesh").extension(), ranks > 1 ? ".pvtu" : ".vtu");
    const auto images = cells_in("images");
    const auto mesh = cells_in("mesh");
    ASSERT_EQ(images.size(), mesh.size());
    bool has_more_digits = false;
    for (const auto& [number, values] : mesh) {
      ASSERT_EQ(images.at(number).size(), values.size());
      for (std::size_t k = 0; k < 6; ++k) ASSERT_NEAR(images.at(number)[k], values[k], 1e-14) << ending;
      for (std::size_t k = 6; k < values.size(); ++k) ASSERT_EQ(images.at(number)[k], static_cast<float>(values[k]));
      has_more_digits = has_more_digits || values[6] != static_cast<float>(values[6]);
    }
    EXPECT_TRUE(has_more_digits);
  }
}

TEST_F(Output, ImagesAreMovedAsideWithoutTheUsersFiles) {
  const Words options = flat + corner + setting({"time.max_steps=1"});
  ASSERT_TRUE(ends(run("out", options), 0));
  const auto cells = cells_in("out");
  scratch().write("out/fields/step-00000001/view.pvsm", "mine");
  ASSERT_TRUE(ends(run("out", options + setting({"output={fields=false}"})), 0));
  EXPECT_TRUE(cells_in("out/previous-1") == cells);
  EXPECT_EQ(std::distance(fs::recursive_directory_iterator(path("out/fields")), {}), 2);
}

TEST_F(Output, ARestartKeepsASeriesOfConnectedMeshes) {
  ASSERT_TRUE(ends(run("out", flat + stop_early + setting({"output.unstructured=true"})), 0));
  ASSERT_TRUE(ends(run("out", flat + restart + setting({"time.max_steps=7"})), 0));
  EXPECT_EQ(last_state("out"), "fields/step-00000007.vtu");
}

/// A checkpoint has u, p, the fluxes of the leaves' faces and, in single precision, the change of Gc p: 71 bytes. The
/// fields have seven numbers of four bytes.
TEST_F(Output, ARunOnBlocksWritesUnderAHundredBytesACell) {
  const Words cube = deep + setting({"mesh.cells=[40, 32, 32]", "time={end=0.002, scheme='rk4'}", "output={}"});
  ASSERT_TRUE(ends(run("out", cube), 0));
  EXPECT_LT(bytes_per_cell("out", "checkpoint.h5") + bytes_per_cell("out", last_state("out")), 100);
}

TEST_F(Output, ATrimmedCheckpointRestartsBitForBit) {
  const Words layers = setting({"time.scheme=implicit", "mesh.grading=[1, 9]"});
  for (const std::string& device : user_devices()) {
    for (const auto& [options, ranks] : {std::pair(Words{}, 2), {flat + rod + corner, 1}, {layers, 1}}) {
      ASSERT_TRUE(ends(run("whole", options + setting({"time.end=0.2"}), ranks, device), 0));
      ASSERT_TRUE(ends(run("parts", options + setting({"time.end=0.1"}), ranks, device), 0));
      const Words arrays = Hdf5Reader(path("parts/checkpoint.h5")).arrays();
      for (const char* name : {"cells/pressure_gradient_x", "cells/pressure_correction_0"})
        EXPECT_THAT(arrays, testing::Not(testing::Contains(name)));
      ASSERT_TRUE(ends(run("parts", options + restart + setting({"time.end=0.2"}), ranks, device), 0));
      expect_same_bytes("parts", "whole", "history.csv");
    }
  }
}

TEST_F(Output, AFixedStepEndsAnywhereWithoutLeavingAMark) {
  const Words fixed = setting({"time.step=0.005", "output={}"});
  ASSERT_TRUE(ends(run("whole", fixed + setting({"time.end=0.1"})), 0));
  ASSERT_TRUE(ends(run("parts", fixed + setting({"time.end=0.035"})), 0));
  ASSERT_TRUE(ends(run("parts", fixed + restart + setting({"time.end=0.1"})), 0));
  EXPECT_EQ(read_summary(path("parts")).at("final"), read_summary(path("whole")).at("final"));
}

/// A box stores the centre of each cell. The two grids give one flow, to the tolerance of the solves.
TEST_F(Output, ACheckpointOfBlocksGivesInitialFieldsAsThatOfABoxDoes) {
  for (const Words& grid : {flat, deep}) {
    const Words start = grid + setting({"time.max_steps=0", "boundary={default={type='slip'}}", "forces={}"});
    const auto energy_after = [&](const std::string& kind) {
      EXPECT_TRUE(ends(run("first", start + setting({"mesh.kind=" + kind})), 0));
      EXPECT_TRUE(ends(run("second", start + setting({"initial={checkpoint='first/checkpoint.h5'}"})), 0));
      return read_history(path("second")).column("kinetic_energy").front();
    };
    EXPECT_NEAR(energy_after("blocks") / energy_after("box"), 1, 1e-6);
  }
}

/// A line's points are found in one pass over the cells, and each rank offers its own.
TEST_F(Output, EachPointOfSeveralLongLinesIsFound) {
  const Words lines = setting({"initial.velocity=['y', 0]", "boundary.xmin.velocity=['y', 0]", "time.max_steps=0",
                               "line.a={from=[0.1, 0.05], to=[1.9, 0.95], points=2000}",
                               "line.b={from=[1, 3], to=[1, 0.02], points=150}"});
  ASSERT_TRUE(ends(run("out", lines, 2), 0));
  const report::Table a = report::read_table(path("out/profiles/a.csv"));
  ASSERT_EQ(a.numbers("u").size(), 2000);
  for (int i = 0; const double u : a.numbers("u")) EXPECT_NEAR(u, 0.05 + 0.9 * i++ / 1999, 1e-6);
  const report::Table b = report::read_table(path("out/profiles/b.csv"));
  EXPECT_THAT(b.numbers("y").size(), testing::AllOf(testing::Ge(50), testing::Le(52)));  // A quarter of a cell beyond.
  EXPECT_THAT(b.numbers("u"), testing::Pointwise(testing::DoubleNear(1e-6), b.numbers("y")));
}

TEST(BackgroundWriting, LetsTheCallerGoOnAndCommitsInOrder) {
  BackgroundWrites writes(Communicator::serial());
  std::promise<void> may_write;
  std::string events;
  const auto note = [&](char event) { return [&events, event] { events += event; }; };
  writes.start({WallPhase::fields, [&] { may_write.get_future().wait(); }, note('f')});
  writes.start({WallPhase::checkpoints, [] {}, note('c')});
  writes.poll();
  EXPECT_EQ(events, "");
  may_write.set_value();
  writes.complete(WallPhase::checkpoints);
  EXPECT_EQ(events, "fc");

  writes.start({WallPhase::fields, [] { throw ComputationError("no room"); }, note('F')});
  writes.start({WallPhase::checkpoints, [] {}, note('C'), note('d')});
  EXPECT_THROW(writes.complete(), ComputationError);
  EXPECT_EQ(events, "fcd");
}

/// Each step has a checkpoint, which is still under way when the next step fails.
TEST_F(Output, AFailedStepLeavesTheCheckpointBeforeIt) {
  const Words doomed = setting({"time={end=1, step=0.01}", "output={checkpoint_every=0.01}"});
  for (const int ranks : {1, 2}) {
    EXPECT_TRUE(ends(run("out", doomed + setting({"boundary.xmin.velocity=['sqrt(0.055 - t)', 0]"}), ranks), 3));
    EXPECT_TRUE(ends(run("out", doomed + restart + setting({"time.max_steps=6"})), 0, "Restarting from step 5"));
  }
}

}  // namespace
}  // namespace eddyline
