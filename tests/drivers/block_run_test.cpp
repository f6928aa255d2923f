/// Runs, fields and restarts on block grids, through the built program.

#include <vtkCellData.h>

#include <numbers>
#include <numeric>
#include <set>

#include "drivers/io/vtk_file.hpp"
#include "meshes/forest/block_grid.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/drivers/read_fields.hpp"
#include "tests/support/solids.hpp"

namespace eddyline {
namespace {

using testing::AllOf;
using testing::HasSubstr;

const Words blocks = setting({"mesh={kind='blocks', lower=[0, 0], upper=[2, 1], cells=[24, 16]}"});
/// A spinning rod of radius 0.24, around which there are three levels, and inside which leaves are left out.
const Words with_rod = blocks + setting({"solid.rod.inside=(x - 0.6)^2 + (y - 0.47)^2 - 0.24^2",
                                         "boundary.rod={type='wall', velocity=['0.47 - y', 'x - 0.6']}",
                                         "refine.rod={level=2, solid='rod'}", "forces.walls.boundary=['rod', 'ymin']",
                                         "time.end=0.04", "output={every=0.02}"});

using Blocks = Channel;

/// Of a voxel or a pixel, from its first and last corner.
struct Extent {
  Vec3 centre{};
  Real volume = 1;
};

Extent extent_of(vtkUnstructuredGrid& grid, vtkIdType cell) {
  vtkCell& shape = *grid.GetCell(cell);
  Vec3 lower{};
  Vec3 upper{};
  shape.GetPoints()->GetPoint(0, lower.component);
  shape.GetPoints()->GetPoint(shape.GetNumberOfPoints() - 1, upper.component);
  Extent extent{(lower + upper) / 2};
  for (int axis = 0; axis < shape.GetCellDimension(); ++axis) extent.volume *= upper[axis] - lower[axis];
  return extent;
}

Real value_of(vtkUnstructuredGrid& grid, const char* array, vtkIdType cell, int component = 0) {
  return grid.GetCellData()->GetArray(array)->GetComponent(cell, component);
}

TEST(VtkBlockPiece, HoldsEachPointOnceAndEachValueInItsCell) {
  const Scratch scratch;
  for (const int dimension : {2, 3}) {
    const Box box{.dimension = dimension, .lower = {-1, 0, 0}, .upper = {2, 1, 0.7}, .cells = {24, 8, 8}};
    const Refinement corner{.level = 2, .region = Bounds{{-1, 0, 0}, {-0.9, 0.1, 0.1}}};
    BlockGrid blocks = make_block_grid(box, {}, {corner}, Communicator::serial());
    const Forest& forest = blocks.forest;
    std::ranges::reverse(blocks.part.leaves);
    NamedField velocity{"velocity", 3};
    std::vector<Real> shares;
    for (const Index leaf : blocks.part.leaves) {
      for (int i = 0; i < forest.cells_per_leaf(); ++i) {
        const Vec3 centre = forest.cell_centre(leaf * forest.cells_per_leaf() + i);
        velocity.values.insert(velocity.values.end(), centre.component, centre.component + 3);
        shares.push_back(i % 4 / 4.0);
      }
    }
    const FlowFields fields{{velocity, {"fluid_share", 1, shares}, {"Q", 1, shares}}};
    const auto file = scratch.path() / "piece.vtu";
    EXPECT_EQ(write_vtk_block_piece(file, blocks, fields), forest.cell_count() / 4 * 3);
    EXPECT_THAT(read_text(file), HasSubstr(R"(type="Int32" Name="connectivity")"));

    const auto grid = read_grid(file);
    ASSERT_EQ(grid->GetNumberOfCells(), forest.cell_count() / 4 * 3);
    for (vtkIdType i = 0; i < grid->GetNumberOfCells(); ++i) {
      const auto cell = static_cast<Index>(value_of(*grid, "cell", i));
      const Vec3 h = forest.cell_size(forest.leaves().at(cell / forest.cells_per_leaf()).level);
      const Extent extent = extent_of(*grid, i);
      ASSERT_NEAR(extent.volume, h[0] * h[1] * h[2], 1e-15);
      ASSERT_EQ(value_of(*grid, "Q", i), cell % 4 / 4.0);
      for (int axis = 0; axis < dimension; ++axis) {
        ASSERT_NEAR(value_of(*grid, "velocity", i, axis), extent.centre[axis], 1e-14);
      }
    }
    std::set<std::array<Real, 3>> distinct;
    for (vtkIdType i = 0; i < grid->GetNumberOfPoints(); ++i) {
      std::array<Real, 3> x{};
      grid->GetPoint(i, x.data());
      distinct.insert(x);
    }
    EXPECT_EQ(distinct.size(), grid->GetNumberOfPoints());
  }
}

TEST_F(Blocks, GiveTheHistoryOfTheBox) {
  const Words options = blocks + setting({"time.end=0.1", "boundary.gap={type='slip', where='y > 0.99 && x > 1.2'}"});
  ASSERT_TRUE(ends(run("box", options + setting({"mesh.kind=box"})), 0, "with smoothed aggregation"));
  for (const int ranks : {1, 3}) {
    ASSERT_TRUE(ends(run("blocks", options, ranks), 0, "with BlockMG"));
    expect_same_flow("blocks", "box");
  }
}

TEST_F(Blocks, GiveOneFlowWithEveryPreconditioner) {
  const Words options = with_rod + setting({"time.max_steps=3"});
  ASSERT_TRUE(ends(run("default", options), 0));
  for (const std::string solver : {"jacobi", "aggregation", "muelu", "blockmg", "blockmg-red-black"}) {
    const std::filesystem::path file = source_folder() / "examples/solvers" / (solver + ".xml");
    ASSERT_TRUE(ends(run(solver, options + setting({"pressure.solver=" + file.string()})), 0)) << solver;
    expect_same_flow(solver, "default");
  }
}

TEST_F(Blocks, AreDescribedByCheckAndRun) {
  const Words corner = blocks + setting({"refine.a={level=1, where='x + y < 0.2'}", "time.max_steps=0"});
  const auto described = AllOf(HasSubstr("Leaves: 9 on 2 levels"), HasSubstr("Level 0: 320 cells of 0.08333 x 0.0625"),
                               HasSubstr("Level 1: 256 cells"));
  EXPECT_THAT(program(Words{"check", "channel.toml"} + corner).out, AllOf(described, HasSubstr("Limited by: cell")));
  EXPECT_THAT(run("out", corner).err, described);
  EXPECT_EQ(read_summary(path("out")).at("cells"), 576);
}

TEST_F(Blocks, EndAllRanksOnBadInputThatOneMeets) {
  for (const char* fault : {"initial.velocity=['sqrt(1.9 - x)', 0]", "solid.a.inside=sqrt(2.9 - x - y)",
                            "boundary.ymax={type='wall', velocity=['sqrt(1.9 - x)', 0]}"}) {
    EXPECT_TRUE(ends(run("out", blocks + setting({fault}), 2), 2, "finite")) << fault;
  }
}

TEST_F(Blocks, RefuseAWeakInflowIntoAPocket) {
  const Words pocket = setting(
      {"solid.shell.inside=abs(sqrt(x^2 + y^2) - 0.3) - 0.1", "boundary.xmin.velocity=['y < 0.3 ? 0.01 : 1', 0]"});
  EXPECT_TRUE(ends(run("out", blocks + pocket), 2, "do not balance"));
}

/// Half a side is an outflow, which the direct solver cannot take.
TEST_F(Blocks, TakeAlgebraicMultigridForVeryLongCells) {
  const Words flat = setting({"mesh={kind='blocks', lower=[0, 0], upper=[2000, 1], cells=[32, 32]}", "pressure={}",
                              "boundary.step={type='wall', where='x > 1999 && y < 0.5'}"}) +
                     stop_early;
  EXPECT_TRUE(ends(run("out", flat), 0, "solved by fused CG with smoothed aggregation: the direct solver needs"));
  const Words geometric = setting({"pressure.solver=" + (source_folder() / "examples/solvers/blockmg.xml").string()});
  EXPECT_THAT(run("out", flat + geometric).err, testing::HasSubstr("choose SmoothedAggregation"));
}

TEST_F(Blocks, WarnOfASolidThatMovesPartlyAcrossItself) {
  const auto messages = [&](const Words& more) {
    return program(Words{"check", "channel.toml"} + with_rod + more).err;
  };
  EXPECT_THAT(messages({}), testing::Not(HasSubstr("warning")));
  EXPECT_THAT(messages(setting({"boundary.rod.velocity=['0.57 - y', 'x - 0.6']"})),
              HasSubstr("the wall 'rod' ignores"));
}

/// A plate that is a hundredth of a cell thick stops a flow that would reach the speed 1.
TEST_F(Blocks, LetNothingThroughAThinPlateThatCrossesLevels) {
  scratch().write("plate.toml", R"toml(
    mesh = {kind = "blocks", lower = [0, 0], upper = [2, 1], cells = [32, 16], periodic = ["x"]}
    solid.plate.inside = "abs(x - 0.75 - 0.57*y) - 0.0003"
    refine.corner = {level = 1, lower = [0.5, 0], upper = [1, 0.5]}
    fluid = {viscosity = 0.01, force = [1, 0]}
    boundary.default.type = "slip"
    time.end = 1
    probes.far = [0.1, 0.5]
  )toml");
  ASSERT_TRUE(ends(program({"run", "plate.toml", "--output", "out"}, 2), 0));
  EXPECT_LT(std::abs(read_history(path("out")).column("far.u").back()), 1e-3);
}

TEST_F(Blocks, WriteTheFluidOfEveryRank) {
  scratch().write("ball.stl", binary_stl(sphere_facets({0.6, 0.5, 0.5}, 0.3)));
  const Words ball = setting({"mesh={kind='blocks', lower=[0, 0, 0], upper=[2, 1, 1], cells=[16, 8, 8]}",
                              "solid.ball.file=ball.stl", "refine.ball={level=1, solid='ball'}", "probes={}",
                              "initial.velocity=[1, 0, 0]", "boundary.xmin.velocity=[1, 0, 0]"});
  // The surface is straight between the cells' edges: that loses about (h / r)^2 / 2 of a ball, and less of a rod.
  const std::vector<std::tuple<Words, Real, Real>> solids{{with_rod, std::numbers::pi * square(0.24), 0.005},
                                                          {ball, 4 * std::numbers::pi / 3 * std::pow(0.3, 3), 0.04}};
  for (const auto& [options, solid_volume, tolerance] : solids) {
    ASSERT_TRUE(ends(run("out", options + setting({"time.max_steps=1"}), 2), 0));
    const auto grid = read_last_grid(path("out"));
    ASSERT_NE(grid->GetCellData()->GetArray("fluid_share"), nullptr);
    Real volume = 0;
    Real energy = 0;
    for (vtkIdType i = 0; i < grid->GetNumberOfCells(); ++i) {
      const Real fluid = value_of(*grid, "fluid_share", i) * extent_of(*grid, i).volume;
      ASSERT_GT(fluid, 0);
      volume += fluid;
      for (int axis = 0; axis < 3; ++axis) energy += fluid * square(value_of(*grid, "velocity", i, axis)) / 2;
    }
    EXPECT_NEAR(2 - volume, solid_volume, tolerance * solid_volume);
    EXPECT_NEAR(energy / volume / read_history(path("out")).column("kinetic_energy").back(), 1, 1e-6);
  }
}

TEST_F(Blocks, RestartBitForBit) {
  for (const std::string& device : user_devices()) {
    expect_exact_restart(with_rod, 1, device);
    expect_exact_restart(with_rod + setting({"time.scheme=ab2", "time.step=0.001", "time.end=0.008"}), 2, device);
  }
}

TEST_F(Blocks, RestartOnOtherRanksAndDevices) {
  ASSERT_TRUE(ends(run("whole", with_rod), 0));
  ASSERT_TRUE(ends(run("parts", with_rod + setting({"time.max_steps=2"}), 2), 0));
  ASSERT_TRUE(ends(run("parts", with_rod + restart + setting({"time.max_steps=4"}), 3, "checking"), 0));
  ASSERT_TRUE(ends(run("parts", with_rod + restart, 1, user_devices().back()), 0, "Restarting from step 4"));
  expect_same_flow("parts", "whole");
}

TEST_F(Blocks, RunAndRestartOnMoreRanksThanLeaves) {
  const Words tiny = blocks + setting({"mesh.cells=[16, 8]", "time.end=0.1"});
  ASSERT_TRUE(ends(run("one", tiny), 0));
  ASSERT_TRUE(ends(run("three", tiny + setting({"time.max_steps=2"}), 3), 0));
  ASSERT_TRUE(ends(run("three", tiny + restart, 3), 0));
  expect_same_flow("three", "one");
  EXPECT_EQ(read_last_grid(path("three"))->GetNumberOfCells(), 128);
}

TEST_F(Blocks, RefuseTheCheckpointOfAnotherGrid) {
  const Words plain = blocks + setting({"time.max_steps=0"});
  const auto restarted = [&](const Words& changes) { return run("out", plain + restart + setting(changes)); };
  ASSERT_TRUE(ends(run("out", plain), 0));
  EXPECT_TRUE(ends(restarted({"mesh.kind=box"}), 2, "one is a block grid"));
  EXPECT_TRUE(ends(restarted({"refine.a={level=1, where='x + y < 0.2'}"}), 2, "384 cells, not 576"));
  EXPECT_TRUE(ends(restarted({"mesh.cells=[16, 24]"}), 2, "joined differently"));
  EXPECT_TRUE(ends(restarted({"mesh.periodic=y", "forces={}"}), 2, "joined differently"));
  EXPECT_TRUE(ends(restarted({"mesh.upper=[2, 1.0001]"}), 2, "points lie elsewhere"));

  const auto rod_at = [](const std::string& x) { return "solid.rod.inside=(x - " + x + ")^2 + (y - 0.5)^2 - 0.25^2"; };
  ASSERT_TRUE(ends(run("out", plain + setting({rod_at("0.6")})), 0));
  EXPECT_TRUE(ends(restarted({rod_at("0.6001")}), 2, "cut the cells differently"));
  EXPECT_TRUE(ends(restarted({rod_at("0.6 - 1e-13"), "mesh.scale=1+1e-13"}), 0));
}

}  // namespace
}  // namespace eddyline
