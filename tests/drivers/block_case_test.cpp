/// The keys of block grids, and their checks, without running the program.

#include <gmock/gmock.h>

#include <numbers>

#include "drivers/grids/block_boundaries.hpp"
#include "drivers/grids/forest_grid.hpp"
#include "tests/drivers/refusal.hpp"
#include "tests/support/files.hpp"
#include "tests/support/solids.hpp"

namespace eddyline {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string rod = R"([mesh]
kind = "blocks"
lower = [0, 0]
upper = [2, 1]
cells = [32, 16]
[solid.rod]
inside = "(x - 0.5)^2 + (y - 0.5)^2 - 0.2^2"
[fluid]
viscosity = 0.01
[boundary.default]
type = "slip"
[time]
end = 1
)";

const BlockGrid& blocks_of(const Problem& problem) { return dynamic_cast<const ForestGrid&>(*problem.grid).blocks(); }

int level_at(const Problem& problem, const Vec3& point) {
  const Forest& forest = blocks_of(problem).forest;
  return forest.leaves().at(forest.find_cell(point) / forest.cells_per_leaf()).level;
}

TEST(BlockCase, NamesThePlaceAndTheRemedy) {
  EXPECT_EQ(refusal_of(rod, {"mesh.cells=[100, 3]"}),
            "--set mesh.cells: error: mesh.cells must be multiples of 8 on blocks, but is [100, 3]\n"
            "  hint: the nearest are [96, 8]");
  EXPECT_THAT(refusal_of(rod, {"mesh.cells=[101, 16]"}), HasSubstr("[104, 16]"));
  EXPECT_THAT(refusal_of(rod, {"mesh.kind=box"}), AllOf(StartsWith("case.toml:6:8: "), HasSubstr("block grid only")));
  EXPECT_THAT(refusal_of(rod, {"boundary={ymax={type='wall'}}"}),
              AllOf(HasSubstr("xmin: 16 faces"), HasSubstr("ymin: 32 faces"), testing::Not(HasSubstr("rod"))));
}

TEST(BlockCase, RefusesEveryKindOfBadValue) {
  const Scratch scratch;
  const std::string file = "file='" + scratch.write("empty.stl", "").string() + "'";
  const std::vector<std::pair<Overrides, std::string>> faults{
      {{"mesh.cells=[1e9, 1e9]"}, "32-bit"},
      {{"mesh.refine=15"}, "32-bit"},
      {{"solid.xmin.inside=x"}, "cannot be named"},
      {{"solid.default.inside=x"}, "cannot be named"},
      {{"solid.rod={}"}, "'file' or 'inside'"},
      {{"solid.rod={inside='x', " + file + "}"}, "contradicts"},
      {{"solid.rod={file='absent.stl'}"}, "cannot find"},
      {{"solid.rod={rotate=[0, 1], " + file + "}"}, "one number in 2D"},
      {{"solid.rod={translate=[0, 0, 1], " + file + "}"}, "has 3 components"},
      {{"solid.rod.scale=2"}, "not to a formula"},
      {{"solid.rod.inside=-1"}, "a formula in quotes"},
      {{"solid.rod.inside=x - t"}, "uses t"},
      {{"solid.rod.inside=x < 0.5"}, "only 0 or 1"},
      {{"solid.rod.inside=sqrt(x - 1) - 0.5"}, "not a finite number at"},
      {{"boundary.rod={type='wall', where='x < 1'}"}, "is a solid"},
      {{"boundary.rode.type=wall"}, "did you mean 'rod'"},
      {{"refine.a.level=1"}, "needs a region"},
      {{"refine.a.solid=rod"}, "needs the key 'level'"},
      {{"refine.a={level=0, solid='rod'}"}, "from 1 to"},
      {{"refine.a={level=1, solid='rode'}"}, "did you mean 'rod'"},
      {{"refine.a={level=1, solid='rod', where='x < 1'}"}, "contradicts"},
      {{"refine.a={level=1, where='x < 1', distance=1}"}, "only with the key 'solid'"},
      {{"refine.a={level=1, where='x - 1'}"}, "not a condition"},
      {{"refine.a={level=1, lower=[0, 0]}"}, "needs the key 'upper'"},
      {{"refine.a={level=1, lower=[0, 1], upper=[1, 0]}"}, "along y"},
      {{"refine.a={level=15, lower=[0, 0], upper=[2, 1]}"}, "cells"},
      {{"boundary.xmin={type='periodic', partner='ymin'}"}, "opposite sides"},
      {{"boundary.xmin={type='periodic', partner='rod'}"}, "opposite sides"},
      {{"boundary.xmin={type='periodic', partner='xmin'}"}, "its own partner"},
      {{"boundary.a={type='periodic', partner='xmax', where='x < 0.1'}"}, "whole sides"},
      {{"mesh.periodic=x", "boundary.xmin.type=slip"}, "is periodic"},
      {{"boundary.jet={type='slip', where='x - 3'}"}, "not a condition"},
      {{"boundary.jet={type='slip', where='abs(x - 1.5) + abs(y - 0.5) < 0.4'}"}, "no boundary face"},
      {{"boundary.rod={type='wall', velocity=[1, 0]}"}, "of the velocity of 'rod' crosses its surface"},
      {{"solid.rod.fluid=both"}, "a small thickness"},
      {{"boundary.jet={type='slip', where='x == 0'}", "boundary.xmin.type=wall"}, "no faces left"},
      {{"boundary.xmin={type='inflow', velocity=['1/x', 0]}"}, "not a finite number at (0, "},
      {{"boundary.rod={type='wall', velocity=['sqrt(x - 0.5)', 0]}"}, "not a finite number"},
      {{"mesh.periodic=x", "forces.f={boundary='xmin', velocity=1, area=1}"}, "periodic, or has no faces"},
      {{"probes.far=[3, 0.5]"}, "outside the mesh"},
      {{"probes.deep=[0.5, 0.35]"}, "inside the solid 'rod'"}};
  for (const auto& [overrides, cause] : faults) {
    EXPECT_THAT(refusal_of(rod, overrides), AllOf(StartsWith("--set "), HasSubstr(cause))) << overrides.back();
  }
  EXPECT_THAT(refusal_of(rod, {"mesh.grading=[1, 2]"}), HasSubstr("a solid cannot cut graded blocks"));
}

TEST(BlockCase, TakesAnOutflowOnASolidWithOnePhaseOnly) {
  EXPECT_EQ(refusal_of(rod, {"boundary.rod.type=outflow"}), "accepted");
  const std::string two_phases = rod.substr(0, rod.find("[fluid]")) + R"([liquid]
    density = 1000
    viscosity = 0.001
    [gas]
    density = 1
    viscosity = 0.001
    [initial]
    liquid = "y - 0.5"
  )" + rod.substr(rod.find("[boundary.default]"));
  EXPECT_THAT(refusal_of(two_phases, {"boundary.rod.type=outflow"}), HasSubstr("'rod' is on a solid, where two-phase"));
}

TEST(BlockCase, AsksNothingOfWhatASolidCovers) {
  // The solid is all but a channel of width 0.6, outside which the roots are no numbers.
  const std::string root = "['sqrt(0.35 - abs(y - 0.5))', 0]";
  const Overrides channel{
      "solid.rod.inside=0.3 - abs(y - 0.5)", "fluid.force=" + root, "probes.wall=[1, 0.8]",
      "boundary={xmin={type='inflow', velocity=" + root + "}, xmax.type='outflow', ymin.type='wall'}"};
  EXPECT_EQ(refusal_of(rod, channel), "accepted");
}

TEST(BlockCase, ScalesRefinesPairsAndSelects) {
  const Problem problem =
      set_up(rod, {"mesh.scale=2", "mesh.refine=1", "boundary.xmax={type='periodic', partner='xmin'}",
                   "boundary.lid={type='wall', where='y > 1.99'}", "boundary.vent={type='outflow', where='x > 3'}",
                   "forces.f={boundary=['lid', 'rod'], velocity=1, area=1}"});
  const BlockGrid& grid = blocks_of(problem);
  EXPECT_EQ(grid.forest.cell_size(0)[0], 4.0 / 64);
  EXPECT_THAT(grid.forest.box().periodic, ElementsAre(true, false, false));
  EXPECT_THAT(grid.boundary_names, ElementsAre("xmin", "xmax", "ymin", "ymax", "rod", "lid", "vent"));
  EXPECT_EQ(problem.settings.boundary_groups, (BoundaryGroups{{"lid", {5}}, {"rod", {4}}}));

  const auto condition_at = [&](int side, const Vec3& x) {
    return problem.settings.boundaries.at(grid.boundary_at(side, x));
  };
  const auto slips = [](const BoundaryCondition& condition) { return condition.is_closed() && !condition.is_wall(); };
  EXPECT_TRUE(slips(condition_at(2, {1, 0})));
  EXPECT_TRUE(condition_at(3, {1, 2}).is_wall());
  EXPECT_TRUE(condition_at(3, {3.5, 2}).is_open());
  EXPECT_TRUE(problem.settings.boundaries.at(4).is_wall());
  EXPECT_TRUE(slips(set_up(rod, {"boundary.rod.type=slip"}).settings.boundaries.at(4)));
}

TEST(BlockCase, RefinesEachKindOfRegion) {
  const Vec3 near_rod{0.5, 0.71};
  const Vec3 corner{1.95, 0.05};
  for (const char* region : {"lower=[1.9, 0], upper=[2, 0.1]", "where='x > 1.9 && y < 0.1'"}) {
    const Problem problem = set_up(rod, {"refine.a={level=2, " + std::string(region) + "}"});
    EXPECT_EQ(std::pair(level_at(problem, near_rod), level_at(problem, corner)), std::pair(0, 2)) << region;
  }
  const Problem problem = set_up(rod, {"refine.a={level=2, solid='rod'}"});
  EXPECT_EQ(std::pair(level_at(problem, near_rod), level_at(problem, corner)), std::pair(2, 0));
  EXPECT_EQ(level_at(set_up(rod, {"refine.a={level=2, solid='rod', distance=1.5}"}), corner), 2);
}

TEST(BlockCase, ScalesThenTurnsThenMovesAFile) {
  const Scratch scratch;
  const auto file = scratch.write("bar.stl", binary_stl(cuboid_facets({0, -1, -1}, {4, 1, 1})));
  const Problem problem =
      set_up(rod, {"solid.rod={file='" + file.string() + "', scale=0.1, rotate=90, translate=[1, 0.3]}"});
  const Solid& bar = *blocks_of(problem).solids.at(0).shape;
  EXPECT_TRUE(contains(bar, {1.05, 0.65}));
  EXPECT_FALSE(contains(bar, {1.05, 0.25}));
  EXPECT_FALSE(contains(bar, {1.15, 0.35}));
}

TEST(BlockCase, TakesAnySectionIn2D) {
  const Scratch scratch;
  const auto file = scratch.write("bars.stl", binary_stl(joined(cuboid_facets({0.5, 0, 0.25}, {1, 1, 0.5}),
                                                                cuboid_facets({1.25, 4, 0.25}, {1.5, 5, 0.5}))));
  const Problem problem = set_up(rod, {"solid.rod={file='" + file.string() + "', rotate=[-90, 0, 0], section=-4.5}"});
  const Solid& bars = *blocks_of(problem).solids.at(0).shape;
  EXPECT_TRUE(contains(bars, {1.4, 0.4}));
  EXPECT_FALSE(contains(bars, {0.75, 0.4}));
}

/// The wall area of each boundary in cut cells, and its open area in the sides of the box.
std::map<std::string, Real> areas_of(const Problem& problem) {
  BlockGrid grid = blocks_of(problem);
  grid.solids.clear();  // Their parts are split off already.
  const Case without_tables;
  std::map<std::string, Real> areas;
  BlockBoundaries(without_tables, grid, Communicator::serial()).for_open_faces([&](const OpenFace& face) {
    areas[grid.boundary_names[face.boundary]] += norm(face.area);
  });
  return areas;
}

/// A duct of 1 by 0.5 by 0.5 from the origin, whose ends are parts.
std::string duct_stl() {
  const Facets facets = cuboid_facets({}, {1, 0.5, 0.5});
  const auto part = [&](const std::string& name, int first, int end) {
    return ascii_stl({facets.begin() + first, facets.begin() + end}).replace(6, 4, name);
  };
  return part("inlet", 0, 2) + part("outlet", 2, 4) + part("rod", 4, 12);
}

TEST(BlockCase, MakesBoundariesOfTheNamedParts) {
  const Scratch scratch;
  const std::string file = "file='" + scratch.write("duct.stl", duct_stl()).string() + "'";
  const Overrides tilted{
      "mesh={kind='blocks', lower=[-1, -1, -1], upper=[1.5, 1.5, 1.5], cells=[64, 64, 64]}",
      "solid.rod={rotate=[10, 25, 40], fluid='inside', " + file + "}", "boundary={rod.type='slip', inlet.type='wall'}",
      "forces={all={boundary='rod', velocity=1, area=1}, end={boundary='out*', velocity=1, area=1}}"};
  const Problem problem = set_up(rod, tilted);
  EXPECT_EQ(problem.settings.boundary_groups, (BoundaryGroups{{"rod", {6, 7, 8}}, {"out*", {8}}}));
  EXPECT_TRUE(problem.settings.boundaries.at(7).is_wall());
  EXPECT_FALSE(problem.settings.boundaries.at(8).is_wall());
  std::map<std::string, Real> areas = areas_of(problem);
  for (const char* cap : {"inlet", "outlet"}) EXPECT_NEAR(areas[cap], 0.25, 0.025);  // The cells cut its rim off.

  const Overrides flush{"mesh={kind='blocks', lower=[0, -0.22], upper=[1, 0.78], cells=[16, 16]}",
                        "solid.rod={fluid='inside', " + file + "}",
                        "boundary={inlet={type='inflow', velocity=[1, 0]}, outlet.type='outflow'}"};
  areas = areas_of(set_up(rod, flush));
  EXPECT_NEAR(areas["inlet"], 0.5, 1e-9);
  EXPECT_NEAR(areas["outlet"], 0.5, 1e-9);
  EXPECT_THAT(refusal_of(rod, {flush[0], flush[1], "boundary.inlett.type=wall"}), HasSubstr("did you mean 'inlet'"));
}

/// In the cells at their rims, the caps have more area than the wall.
TEST(BlockCase, GivesNoCutCellToAPartThatLiesInASideOfTheBox) {
  const Scratch scratch;
  const Problem problem =
      set_up(rod, {"mesh={kind='blocks', lower=[0, -0.22], upper=[1, 0.78], cells=[64, 16]}",
                   "solid.rod={fluid='inside', file='" + scratch.write("duct.stl", duct_stl()).string() + "'}",
                   "boundary={inlet={type='inflow', velocity=[1, 0]}, outlet.type='outflow'}"});
  EXPECT_NEAR(areas_of(problem)["rod"], 2, 1e-9);
}

TEST(BlockCase, SelectsFacesOfASolidAndSparesTheInflow) {
  const Problem problem = set_up(
      rod, {"boundary.xmin={type='inflow', velocity=[1, 0]}", "boundary.xmax.type=outflow",
            "boundary.top={type='wall', where='y > 0.5 && y < 0.8'}", "forces.f={boundary='rod', velocity=1, area=1}"});
  std::map<std::string, Real> areas = areas_of(problem);
  EXPECT_NEAR(areas["top"], std::numbers::pi * 0.2, 0.005);
  EXPECT_NEAR(areas["top"], areas["rod"], 1e-8);
  EXPECT_EQ(areas["xmin"], 1);
  EXPECT_THAT(problem.settings.boundary_groups.at("rod"), ElementsAre(4, 5));
}

TEST(BlockCase, TakesThePreconditionerThatSuitsTheGrid) {
  const Scratch scratch;
  const auto unnamed = scratch.write(
      "solver.xml",
      R"(<ParameterList><Parameter name="Linear Solver Type" type="string" value="Belos"/></ParameterList>)");
  const auto example = [](const char* name) {
    return "pressure.solver=" + (source_folder() / "examples/solvers" / name).string();
  };
  const auto settings = [](const Overrides& overrides) {
    return describe_settings(parse_case(rod, "case.toml", overrides));
  };
  for (const std::string& choice : {std::string("pressure={}"), "pressure.solver=" + unnamed.string()}) {
    EXPECT_THAT(settings({choice}), HasSubstr("CG with BlockMG"));
    EXPECT_THAT(settings({choice, "mesh.kind=box", "solid={}"}), HasSubstr("CG with smoothed aggregation"));
  }
  EXPECT_THAT(settings({example("muelu.xml")}), HasSubstr("CG with MueLu"));
  EXPECT_THAT(refusal_of(rod, {example("blockmg.xml"), "mesh.kind=box", "solid={}"}),
              AllOf(StartsWith("--set pressure.solver: "), HasSubstr("needs a block grid")));

  EXPECT_THAT(settings({"solid={}"}), HasSubstr("the direct solver where it suits, or else fused CG with BlockMG"));
  for (const Overrides& other : {Overrides{}, {"solid={}", example("blockmg.xml")}})
    EXPECT_THAT(settings(other), testing::Not(HasSubstr("direct solver")));
  EXPECT_THAT(refusal_of(rod, {example("direct.xml")}),
              AllOf(StartsWith("--set pressure.solver: "), HasSubstr("the direct solver needs a grid without solids")));
}

}  // namespace
}  // namespace eddyline
