/// The commands and their results, through the built program.

#include <fmt/core.h>
#include <vtkCell.h>
#include <vtkCellData.h>

#include <numeric>

#include "core/stopwatch.hpp"
#include "drivers/io/vtk_file.hpp"
#include "tests/drivers/channel.hpp"
#include "tests/drivers/read_fields.hpp"
#include "tests/support/meshes.hpp"

namespace eddyline {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// From the faces as VTK sees them, so that a cell which is inside out comes out negative.
Real signed_volume(vtkCell& cell) {
  Real volume = 0;
  for (int i = 0; i < cell.GetNumberOfFaces(); ++i) {
    vtkPoints& points = *cell.GetFace(i)->GetPoints();
    std::vector<Vec3> x(points.GetNumberOfPoints());
    for (std::size_t k = 0; k < x.size(); ++k) points.GetPoint(k, x[k].component);
    for (std::size_t k = 2; k < x.size(); ++k) volume += dot(x[0], cross(x[k - 1], x[k])) / 6;
  }
  return volume;
}

TEST(VtkPiece, HoldsEveryShapeWithItsVolume) {
  const Box box{.cells = {3, 2, 2}, .grading = {2, 1, 1}};
  Mesh polyhedra = mixed_box(box);
  for (Index cell = 1; cell < polyhedra.cell_count(); cell += 2) polyhedra.cell_shape[cell] = CellShape::polyhedron;
  const Scratch scratch;
  for (const Mesh& mesh : {simplex_box(box), mixed_box(box), polyhedra}) {
    std::vector<Index> cells(mesh.cell_count() - 3);
    std::iota(cells.rbegin(), cells.rend(), 3);
    const std::vector<Real> zeros(cells.size());
    write_vtk_piece(scratch.path() / "piece.vtu", {whole_share(mesh), cells}, {{{"pressure", 1, zeros}}});
    const auto grid = read_grid(scratch.path() / "piece.vtu");
    ASSERT_EQ(grid->GetNumberOfCells(), cells.size());
    for (int i = 0; const Index cell : cells) {
      EXPECT_NE(grid->GetCellType(i), VTK_WEDGE);  // Its sign depends on VTK's version.
      EXPECT_NEAR(signed_volume(*grid->GetCell(i++)), mesh.cell_volume[cell], 1e-14);
    }
  }
}

TEST_F(Channel, WritesTheHistoryAndTheSummary) {
  for (const std::string& device : user_devices()) {
    const Outcome outcome = run(device, {}, 1, device);
    ASSERT_TRUE(ends(outcome, 0, "viscosity = 0.02"));
    EXPECT_THAT(outcome.out, HasSubstr("ns per cell and step"));

    const HistoryTable history = read_history(path(device));
    EXPECT_EQ(history.names, (Words{"step", "time", "dt", "kinetic_energy", "divergence", "pressure_iterations",
                                    "backflow", "walls.cd", "walls.cl", "mid.u", "mid.v", "mid.p"}));
    EXPECT_THAT(history.column("time"), testing::IsSupersetOf({0.0, 0.1, 0.15, 0.2, 0.3, 0.4}));
    EXPECT_EQ(attribute_values(read_text(path(device) / "fields.pvd"), "timestep"),
              (Words{"0", "0.1", "0.2", "0.3", "0.4"}));

    const nlohmann::json summary = read_summary(path(device));
    const std::vector<double> iterations = history.column("pressure_iterations");
    EXPECT_EQ(summary.at("status"), "finished");
    EXPECT_EQ(summary.at("device"), device);
    EXPECT_EQ(summary.at("cells"), 96);
    EXPECT_EQ(summary.at("ranks"), 1);
    EXPECT_EQ(summary.at("time"), 0.4);
    EXPECT_EQ(summary.at("steps"), history.rows.size() - 1);
    EXPECT_EQ(summary.at("pressure_iterations"), std::accumulate(iterations.begin(), iterations.end(), 0.0));
    for (const char* key : {"seconds_setup", "seconds_stepping", "pressure_solves"}) {
      EXPECT_GT(summary.at(key), 0) << key;
    }
    for (const char* key : {"calls", "bytes", "seconds"}) EXPECT_GT(summary.at("kernels").at(0).at(key), 0) << key;
    for (const std::string& name : history.names) EXPECT_EQ(summary.at("final").at(name), history.column(name).back());
    EXPECT_THAT(summary.at("family_shares").at("total").get<double>(), testing::AllOf(testing::Gt(0), testing::Lt(1)));
  }
}

TEST_F(Channel, GivesTheForcesOfCouetteFlow) {
  // u = y is steady, and its shear of nu on the floor of length 2 gives c = 2 nu / (U^2 A / 2) = 0.02.
  ASSERT_TRUE(ends(
      run("out", {"--set", "mesh.periodic=x", "--set", "turbulence.model=none", "--set", "initial.velocity=['y', 0]",
                  "--set", "boundary={ymin={type='wall'}, ymax={type='wall', velocity=[1, 0]}}", "--set",
                  "forces.walls={boundary='ymin', velocity=2, area=1, lift_direction=[-3, 0]}"}),
      0));
  const nlohmann::json last = read_summary(path("out")).at("final");
  EXPECT_NEAR(last.at("walls.cd"), 0.02, 1e-9);
  EXPECT_NEAR(last.at("walls.cl"), -0.02, 1e-9);
  EXPECT_FALSE(last.contains("backflow"));
}

TEST_F(Channel, AccountsForAllOfItsWallTime) {
  const Words adaptive = setting({"mesh={kind='blocks', lower=[0, 0], upper=[2, 1], cells=[16, 8]}",
                                  "adapt={level=1, vorticity=0.1}", "time.max_steps=3"});
  for (const Words& options : {stop_early, adaptive}) {
    const Stopwatch watch;
    ASSERT_TRUE(ends(run("out", options), 0));
    const double waited = watch.seconds();
    const nlohmann::json summary = read_summary(path("out"));
    double sum = 0;
    for (const auto& [name, seconds] : summary.at("phases").items()) {
      EXPECT_EQ(seconds > 0, name != "regridding" || options == adaptive) << name;
      sum += seconds.get<double>();
    }
    EXPECT_NEAR(summary.at("seconds_total"), sum, 1e-9);
    EXPECT_LT(sum, waited);
    EXPECT_GT(sum, summary.at("seconds_setup").get<double>() + summary.at("seconds_stepping").get<double>());
    EXPECT_THAT(read_text(path("out/report.html")), HasSubstr("<td>pressure_solver</td>"));
  }
}

TEST_F(Channel, GivesTheSameResultsOnThreeRanks) {
  ASSERT_TRUE(ends(run("one", setting({"output.precision=double"})), 0));
  ASSERT_TRUE(ends(run("three", setting({"output.precision=double"}), 3), 0));
  expect_same_flow("three", "one");

  const auto by_cell = [&](const char* output, const char* field) {
    const auto grid = read_last_grid(path(output));
    vtkDataArray* numbers = grid->GetCellData()->GetArray("cell");
    vtkDataArray* array = grid->GetCellData()->GetArray(field);
    std::vector<double> values(grid->GetNumberOfCells());
    for (vtkIdType i = 0; array != nullptr && i < grid->GetNumberOfCells(); ++i) {
      values.at(static_cast<std::size_t>(numbers->GetComponent(i, 0))) = array->GetComponent(i, 0);
    }
    return values;
  };
  for (const char* field : {"velocity", "pressure", "eddy_viscosity", "Q"}) {
    EXPECT_THAT(by_cell("one", field), testing::Contains(testing::Ne(0))) << field;
    EXPECT_THAT(by_cell("three", field), testing::Pointwise(testing::DoubleNear(1e-6), by_cell("one", field))) << field;
  }
}

TEST_F(Channel, PrintsTheDeviceOfEachRankAndTheNormOfItsSolves) {
  for (const std::string& device : user_devices()) {
    const Outcome outcome = run("out", stop_early, 2, device);
    EXPECT_TRUE(ends(outcome, 0, device == "gpu" ? "Rank 1 on" : "2 ranks"));
    EXPECT_THAT(outcome.err, HasSubstr("net outflow over the flow through them"));
  }
}

TEST_F(Channel, RunsAndRestartsOnMoreRanksThanCells) {
  const Words tiny{"--set", "mesh.cells=[2, 1]", "--set", "mesh.grading=[1, 1]"};
  ASSERT_TRUE(ends(run("one", tiny), 0));
  ASSERT_TRUE(ends(run("three", tiny + Words{"--set", "time.max_steps=2"}, 3), 0));
  ASSERT_TRUE(ends(run("three", tiny + Words{"--restart"}, 3), 0));
  expect_same_flow("three", "one");
  EXPECT_EQ(read_last_grid(path("three"))->GetNumberOfCells(), 2);
}

TEST_F(Channel, MovesEarlierResultsAsideButNotForACaseThatIsRefused) {
  scratch().write("channel.out/notes.txt", "mine");
  ASSERT_TRUE(ends(program({"run", "channel.toml"}), 0));
  const std::string first = read_text(path("channel.out/history.csv"));
  ASSERT_TRUE(ends(program({"run", "channel.toml", "--set", "probes.far=[9, 9]"}), 2));
  ASSERT_TRUE(ends(program({"run", "--set", "output={fields=false, checkpoint=false}", "channel.toml", "--set",
                            "probes={'=a,\"b\"' = [1, 1]}"}),
                   0, "previous-1"));

  EXPECT_EQ(read_text(path("channel.out/previous-1/history.csv")), first);
  EXPECT_EQ(read_last_grid(path("channel.out/previous-1"))->GetNumberOfCells(), 96);
  EXPECT_TRUE(fs::exists(path("channel.out/previous-1/report.html")));
  Words entries;
  for (const fs::path& entry : fs::directory_iterator(path("channel.out"))) entries.push_back(entry.filename());
  EXPECT_THAT(entries, testing::UnorderedElementsAre("notes.txt", "previous-1", "history.csv", "summary.json",
                                                     "report.html", "slices", "eddyline-run.json"));
  EXPECT_THAT(read_text(path("channel.out/history.csv")), HasSubstr(",\"'=a,\"\"b\"\".u\","));
  EXPECT_TRUE(read_summary(path("channel.out")).at("final").contains("=a,\"b\".u"));
}

TEST_F(Channel, EndsWithStatusTwoOnBadInput) {
  EXPECT_TRUE(ends(program({}), 2, "--help"));
  EXPECT_TRUE(ends(program({"rnu", "channel.toml"}), 2, "did you mean 'run'"));
  EXPECT_TRUE(ends(run("out", {"--restrat"}), 2, "did you mean '--restart'"));
  EXPECT_TRUE(ends(run("out", {}, 1, "tpu"), 2, "auto, cpu, gpu"));
  EXPECT_TRUE(ends(program({"run", "absent.toml"}), 2, "absent.toml: error"));
  EXPECT_TRUE(ends(run("channel.toml/out"), 2, "cannot use this folder"));
  EXPECT_TRUE(ends(program({"check", "channel.toml", "--set", "boundary.xmax.type=wall"}), 2, "channel.toml: error"));

  const Outcome on_ranks = run("out", {"--set", "fluid.viscocity=1"}, 2);
  EXPECT_TRUE(ends(on_ranks, 2, "did you mean 'viscosity'"));
  EXPECT_EQ(on_ranks.err.find("did you mean"), on_ranks.err.rfind("did you mean"));
  EXPECT_FALSE(fs::exists(path("out")));
}

TEST_F(Channel, EndsWithStatusThreeAfterABlowUpAndKeepsTheLastCheckpoint) {
  ASSERT_TRUE(ends(run("out"), 0));
  const std::string checkpoint = read_text(path("out/checkpoint.h5"));
  const Outcome outcome =
      run("out", {"--restart", "--set", "time={end=1e4, step=2, scheme='rk4'}", "--set", "output={}"}, 2);
  EXPECT_TRUE(ends(outcome, 3, "exceeds the stable one"));
  const nlohmann::json summary = read_summary(path("out"));
  EXPECT_EQ(summary.at("status"), "failed");
  EXPECT_THAT(summary.at("error").get<std::string>(), testing::ContainsRegex("step [0-9]+ .* cell [0-9]+ .* at "));
  EXPECT_EQ(summary.at("steps"), read_history(path("out")).column("step").back());
  EXPECT_TRUE(read_text(path("out/checkpoint.h5")) == checkpoint);
}

TEST_F(Channel, EndsWithStatusThreeAfterAFailedSolve) {
  const std::string limit = R"("Maximum Iterations" type="int" value=")";
  std::string xml = read_text(source_folder() / "examples/solvers/jacobi.xml");
  const std::size_t value = xml.find(limit) + limit.size();
  scratch().write("short.xml", xml.replace(value, xml.find('"', value) - value, "2"));
  EXPECT_TRUE(ends(run("out", {"--set", "pressure.solver=short.xml"}), 3, "limit of 2 iterations"));
  EXPECT_THAT(read_summary(path("out")).at("error").get<std::string>(),
              testing::ContainsRegex("step 0 .* cell [0-9]+ .* at "));
}

TEST_F(Channel, EndsAllRanksWhenOneCannotWrite) {
  ASSERT_TRUE(ends(run("out", {"--set", "time.max_steps=0"}), 0));
  fs::create_directories(path("out/fields/step-00000001-1.vtu/in the way"));
  EXPECT_TRUE(ends(run("out", {"--restart", "--set", "time.max_steps=1"}, 2), 3, "step-00000001-1.vtu"));
  EXPECT_EQ(read_summary(path("out")).at("status"), "failed");

  fs::create_directories(path("other/checkpoint.h5.part"));
  EXPECT_TRUE(ends(run("other", {}, 2), 3, "cannot write"));
}

TEST_F(Channel, ChecksACaseWithoutWriting) {
  const Outcome outcome = program({"check", "channel.toml"});
  ASSERT_TRUE(ends(outcome, 0));
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("bytes per cell"), HasSubstr("Limited by: cell")));
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch().path()), {}), 1);
}

TEST_F(Channel, ChecksTheFirstStepThatARunTakes) {
  // At rest only the eddy viscosity limits the stable step, to 0.04, so the lid sets the first one.
  const Words lid{"--set", "boundary={ymax={type='wall', velocity=[50, 0]}, default={type='wall'}}",
                  "--set", "initial={}",
                  "--set", "fluid.viscosity=0",
                  "--set", "time.max_steps=1"};
  ASSERT_TRUE(ends(run("out", lid), 0));
  const double dt = read_history(path("out")).column("dt").at(1);
  EXPECT_LT(dt, 0.01);
  EXPECT_THAT(program(Words{"check", "channel.toml"} + lid).out, HasSubstr(fmt::format("First step: {:.4g} s", dt)));
  EXPECT_TRUE(ends(program({"check", "channel.toml", "--set", "time.step=0.3", "--set", "time.scheme=rk4"}), 0,
                   "exceeds the stable one"));
  EXPECT_THAT(program({"check", "channel.toml", "--set", "time.step=0.3"}).out, HasSubstr("Time scheme: implicit"));
  EXPECT_TRUE(ends(program({"check", "channel.toml", "--set", "time={end=99, step=9}"}), 0, "or be inaccurate"));
}

TEST_F(Channel, RunsOnTheSteepestGradingAndRefusesASteeperOne) {
  for (const char* grading : {"mesh.grading=[1, 1e6]", "mesh.grading=[1e-6, 1]"})
    EXPECT_TRUE(ends(run("out", setting({grading})), 2, "must lie between 1e-5 and 1e5"));
  for (const char* cells : {"mesh.cells=[8, 8]", "mesh.cells=[6, 16]"})
    EXPECT_TRUE(ends(run("out", setting({cells, "mesh.grading=[1, 1e5]", "pressure={}"}) + stop_early), 0));
}

TEST_F(Channel, RefusesAnAutomaticStepThatCannotReachTheEnd) {
  ASSERT_TRUE(ends(run("out", stop_early), 0));
  const Words graded = setting({"mesh.cells=[32, 16]", "mesh.grading=[1, 1e5]", "pressure={}"});
  const Words check{"check", "channel.toml"};
  for (const Words& options :
       {graded + setting({"time.scheme=rk4"}), setting({"time.end=1e9", "output={}"}), setting({"time.cfl=1e-12"})}) {
    EXPECT_TRUE(ends(program(check + options), 2, "steps to time.end"));
    EXPECT_TRUE(ends(run("out", options, 2), 2, "steps to time.end"));
    EXPECT_TRUE(ends(program(check + options + stop_early), 0));
  }
  EXPECT_TRUE(ends(run("out", restart + setting({"time.cfl=1e-12"})), 2, "steps to time.end"));
  EXPECT_EQ(read_summary(path("out")).at("status"), "stopped");

  // Implicit steps outgrow the thin cells.
  EXPECT_THAT(program(check + graded).out, HasSubstr("the steps grow"));
  // At rest and without viscosity, nothing limits the step at first.
  const Words at_rest = setting({"boundary={ymax={type='wall', velocity=[1, 0]}, default={type='slip'}}", "initial={}",
                                 "fluid={viscosity=0, force=['sin(t)*y', 0]}", "time.end=1e10", "output={}"});
  EXPECT_TRUE(ends(run("out", at_rest), 3, "at step 1000 the automatic step"));
}

TEST_F(Channel, WarnsOfAWallThatMovesAcrossItself) {
  const auto messages = [&](const std::string& velocity) {
    return program({"check", "channel.toml", "--set", "boundary.ymax={type='wall', velocity=" + velocity + "}"}).err;
  };
  EXPECT_THAT(messages("[1, 1]"), HasSubstr("the wall 'ymax' ignores"));
  EXPECT_THAT(messages("[1, 0]"), testing::Not(HasSubstr("warning")));
}

TEST_F(Channel, PrintsNoKernelTableWithoutAStep) {
  EXPECT_EQ(run("out", {"--set", "time.max_steps=0"}).out,
            "Stopped by max_steps at step 0, t = 0. The results are in out\n");
}

TEST_F(Channel, DescribesAMesh) {
  write_gmsh(simplex_box({.upper = {2, 1, 1}, .cells = {2, 2, 1}}), path("tets.msh"));
  const nlohmann::json facts = nlohmann::json::parse(program({"mesh", "tets.msh", "--json"}, 2).out);
  EXPECT_EQ(facts.at("dimension"), 3);
  EXPECT_EQ(facts.at("cells"), 24);
  EXPECT_NEAR(facts.at("volume"), 2, 1e-14);
  EXPECT_EQ(facts.at("boundaries").at("zmax"), 8);
  EXPECT_THAT(program({"mesh", "tets.msh"}).out, HasSubstr("zmax: 8 faces, group 6"));
  EXPECT_TRUE(ends(program({"mesh", "channel.toml"}), 2, "channel.toml"));
  EXPECT_THAT(program({"--version"}).out, testing::MatchesRegex("eddyline [0-9.]+\n"));
}

}  // namespace
}  // namespace eddyline
