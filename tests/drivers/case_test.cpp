/// Cases, formulas and the schedule of steps, without running the program.

#include "drivers/case/case.hpp"

#include <gmock/gmock.h>
#include <zlib.h>

#include <cmath>
#include <limits>
#include <numbers>

#include "drivers/grids/mesh_grid.hpp"
#include "drivers/simulation/schedule.hpp"
#include "drivers/simulation/simulation.hpp"
#include "tests/drivers/key_tables.hpp"
#include "tests/drivers/refusal.hpp"
#include "tests/support/files.hpp"
#include "tests/support/meshes.hpp"

namespace eddyline {
namespace {

using testing::HasSubstr;

const std::string cavity = R"([mesh]
kind = "box"
lower = [0, 0]
upper = [2, 1]
cells = [4, 4]
[fluid]
viscosity = 0.01
[boundary.default]
type = "wall"
[time]
end = 1
)";

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  return text.replace(text.find(part), part.size(), by);
}

TEST(Formula, KnowsItsVariablesAndFunctions) {
  const Formula formula("x > 0 ? sin(pi*y) + log(z) : -t^2", Variables::space_and_time, {});
  EXPECT_DOUBLE_EQ(formula({1, 0.5, std::numbers::e}, 0), 2);
  EXPECT_DOUBLE_EQ(formula({-1, 0, 0}, 3), -9);
  EXPECT_EQ(Formula("2*pi", Variables::none, {})(), 2 * std::numbers::pi);
  EXPECT_EQ(Formula("x <= 1 && y >= 1 && z == 1 && x != y", Variables::space, {})({0, 1, 1}), 1);

  const VectorFunction ramp = to_function({Formula("t", Variables::space_and_time, {}), Formula(2, {})});
  EXPECT_TRUE(ramp.varies_in_time);
  EXPECT_FALSE(ramp.varies_in_space);
  EXPECT_EQ(norm(ramp.at({}, 3) - Vec3{3, 2, 0}), 0);
}

TEST(Formula, RefusesAChainOfComparisons) {
  for (const char* text : {"0.4 < y < 0.6", "x < 1 && 0.6 >= abs(y) >= 0.4", "x == y == z", "x > 0 ? (0 < y <= 1) : 0",
                           "min(1, 0 < (x + 1) != 2)", "x < 1 * y < 1"}) {
    EXPECT_THROW(Formula(text, Variables::space, {}), InputError) << text;
  }
  for (const char* text : {"0.4 <= y && y <= 0.6", "x > 1 || y < 1", "(x < 1) * (y < 1)", "(x < 1) == (y < 1)",
                           "x < 1 ? y < 1 : z > 1", "min(x < 1, y != 1)"}) {
    EXPECT_EQ(Formula(text, Variables::space, {})({0, 0.5, 0}), 1) << text;
  }
}

TEST(Case, NamesThePlaceAndTheNearestSpelling) {
  EXPECT_EQ(refusal_of(replaced(cavity, "viscosity", "viscocity")),
            "case.toml:7:1: error: [fluid] has no key 'viscocity'\n  hint: did you mean 'viscosity'?");
  EXPECT_EQ(refusal_of(replaced(cavity, "[time]", "[tiem]")),
            "case.toml:10:2: error: a case has no table [tiem]\n  hint: did you mean 'time'?");
  EXPECT_EQ(refusal_of(cavity + "[boundary.xmaxx]\ntype = 'slip'"),
            "case.toml:12:11: error: the mesh has no boundary 'xmaxx'\n  hint: did you mean 'xmax'?");
  EXPECT_EQ(refusal_of(cavity, {"turbulence.model=whale"}),
            "--set turbulence.model: error: turbulence.model cannot be \"whale\"\n  hint: did you mean 'wale'?");
  EXPECT_THAT(refusal_of(replaced(cavity, "0.01", "0,01")), testing::StartsWith("case.toml:7:14: error"));
  EXPECT_THAT(refusal_of(cavity, {"gas.density=1"}),
              testing::StartsWith("case.toml:6:2: error: [fluid] contradicts [gas]"));
  EXPECT_THAT(refusal_of(replaced(cavity, "end = 1", "")), HasSubstr("[time] needs the key 'end'"));
  EXPECT_THAT(refusal_of(replaced(cavity, "default", "ymax")),
              testing::AllOf(HasSubstr("xmin: 4 faces"), HasSubstr("ymin: 4 faces"), testing::Not(HasSubstr("ymax"))));
}

TEST(Case, RefusesEveryKindOfBadValue) {
  const std::vector<std::pair<Overrides, std::string>> faults{
      {{"time"}, "KEY=VALUE"},
      {{"time.end="}, "missing"},
      {{"time.end.soon=1"}, "not a table"},
      {{"end=1"}, "belongs in [time]"},
      {{"time.end=true"}, "a number or a formula"},
      {{"time.end=0"}, "above 0"},
      {{"time.end=inf"}, "not a finite number"},
      {{"time.end=1/0"}, "not a finite number"},
      {{"time.end=1,5"}, "with a point"},
      {{"time.end=2*x"}, "uses x"},
      {{"time.end=sqr(2)"}, "did you mean 'sqrt'"},
      {{"time.end=2*(1"}, "cannot be read"},
      {{"time.max_steps=1.5"}, "whole number"},
      {{"time.step=0.1", "time.cfl=1"}, "contradicts"},
      {{"output.fields=no"}, "true or false"},
      {{"time.step=1e-12"}, "1e+12 steps"},
      {{"output.every=1e-300"}, "1e+300 steps"},
      {{"output.checkpoint_every=1e-10"}, "1e+10 steps"},
      {{"mesh={kind='box', file='a.msh'}"}, "contradicts"},
      {{"mesh={file='absent.msh'}"}, "cannot find 'absent.msh'"},
      {{"initial.density=1"}, "a compressible flow only"},
      {{"mesh.upper=[2, 0]"}, "along y"},
      {{"mesh.periodic=z"}, "2D"},
      {{"mesh.cells=[1e9, 1e9]"}, "TB of memory, and"},
      {{"mesh.refine=15"}, "B are free"},
      {{"initial.velocity=[1, 0, 0]"}, "has 3 components"},
      {{"initial.velocity=1"}, "a list"},
      {{"boundary.default.velocity=['1/x', 0]"}, "not a finite number at (0, "},
      {{"boundary.type=wall"}, "[boundary.NAME]"},
      {{"boundary.xmin.type=inflow"}, "needs the key 'velocity'"},
      {{"boundary.xmin={type='slip', velocity=[1, 0]}"}, R"("wall" or "inflow")"},
      {{"boundary.xmin={type='periodic', partner='xmin'}"}, "its own partner"},
      {{"boundary.xmin={type='periodic', partner='ymin'}"}, "'ymin'"},
      {{"mesh.periodic=x", "boundary.xmin.type=slip"}, "is periodic"},
      {{"boundary.jet={type='slip', where='x = 0'}"}, "=="},
      {{"boundary.jet={type='slip', where='0.4 < y < 0.6'}"}, "&&"},
      {{"boundary.jet={type='slip', where='x - 3'}"}, "not a condition"},
      {{"boundary.jet={type='slip', where='x > 3'}"}, "no boundary face"},
      {{"boundary.jet={type='slip', where='t > 3'}"}, "uses t"},
      {{"forces.f={boundary='ymim', velocity=1, area=1}"}, "did you mean 'ymin'"},
      {{"forces.f={boundary=['ymin', 'ymin'], velocity=1, area=1}"}, "twice"},
      {{"forces.f={boundary='ymin', velocity=1, area=1, drag_direction=[0, 0]}"}, "length"},
      {{"probes.far=[3, 0.5]"}, "outside the mesh"}};
  for (const auto& [overrides, cause] : faults) {
    const std::string refusal = refusal_of(cavity, overrides);
    EXPECT_THAT(refusal, testing::AllOf(testing::StartsWith("--set "), HasSubstr(cause))) << overrides.back();
  }
}

TEST(Case, TakesTinyIntervalsIfTheStepsAreBounded) {
  EXPECT_EQ(refusal_of(cavity, {"time={end=1e30, step=0.01, max_steps=300}"}), "accepted");
  EXPECT_EQ(refusal_of(cavity, {"time.step=0.01", "output.every=1e-30"}), "accepted");
}

TEST(Case, TakesFilesAsPeopleSaveThem) {
  std::string saved = "\xEF\xBB\xBF";
  for (const char letter : replaced(cavity, "\"box\"", "\"Box\"")) {
    saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  }
  EXPECT_EQ(describe_settings(parse_case(saved, "case.toml")), describe_settings(parse_case(cavity, "case.toml")));

  const Case changed = parse_case(cavity, "case.toml", {"time.scheme=RK3", "time.end = 2*pi", "probes.côté 1=[1, 0]"});
  EXPECT_EQ(changed.flow.time.scheme, TimeScheme::rk3);
  EXPECT_EQ(changed.time.end, 2 * std::numbers::pi);
  EXPECT_EQ(changed.transcript.probes.at(0).name.text, "côté 1");
}

TEST(Case, TakesTheToleranceFromTheCaseThenTheSolverFileThenTheDefault) {
  const Scratch scratch;
  scratch.write("solver.xml", R"(<ParameterList>
    <Parameter name="Linear Solver Type" type="string" value="Belos"/>
    <ParameterList name="Linear Solver Types"><ParameterList name="Belos">
      <Parameter name="Solver Type" type="string" value="Block CG"/>
      <ParameterList name="Solver Types"><ParameterList name="Block CG">
        <Parameter name="Convergence Tolerance" type="double" value="1e-9"/>
      </ParameterList></ParameterList>
    </ParameterList></ParameterList>
    <Parameter name="Preconditioner Type" type="string" value="Jacobi"/>
  </ParameterList>)");
  const auto file = scratch.write("case.toml", cavity + "[pressure]\nsolver = 'solver.xml'");
  EXPECT_EQ(parse_case(cavity, file).flow.pressure.tolerance, PressureSettings().tolerance);
  EXPECT_EQ(read_case(file).flow.pressure.tolerance, 1e-9);
  EXPECT_EQ(read_case(file, {"pressure.tolerance=1e-4"}).flow.pressure.tolerance, 1e-4);
  EXPECT_THROW(read_case(file, {"pressure.solver=solver.xml"}), InputError);  // Relative to the working folder.
}

TEST(Case, IsRefusedBeyondFourMegabytesAlsoIfItIsPacked) {
  const Scratch scratch;
  const auto packed = [&](const std::string& text) {
    std::filesystem::path file = scratch.path() / "case.toml.gz";
    gzFile stream = gzopen(file.c_str(), "wb");
    gzputs(stream, text.c_str());
    gzclose(stream);
    return file;
  };
  EXPECT_EQ(read_case(packed(cavity)).time.end, 1);
  const std::string large = cavity + std::string(4 << 20, ' ');
  for (const std::filesystem::path& file : {scratch.write("case.toml", large), packed(large)})
    EXPECT_THAT([&] { read_case(file); }, testing::ThrowsMessage<InputError>(HasSubstr("too large for a case")));
}

TEST(Case, SelectsPairsScalesAndRefinesTheBoundariesOfAFile) {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path() / "été 1");
  write_gmsh(simplex_box({.dimension = 2, .cells = {4, 4, 1}}), scratch.path() / "été 1/a mesh.msh");
  const auto file = scratch.write("case.toml", R"(
    mesh = {file = "été 1/a mesh.msh", scale = 2, refine = 1}
    fluid.viscosity = 1
    time.end = 1
    boundary.xmin = {type = "periodic", partner = 2}
    boundary.4 = {type = "outflow"}
    boundary.jet = {type = "inflow", velocity = [0, "x"], where = "y < 1e-6 && x < 1"}
    boundary.floor = {type = "slip", where = "y < 1e-6 && x > 1"}
    forces.top = {boundary = 4, velocity = 1, area = 1})");
  const Problem problem = set_up_problem(read_case(file), Communicator::serial());
  const Mesh& mesh = dynamic_cast<const MeshGrid&>(*problem.grid).subdomain().mesh;
  EXPECT_EQ(mesh.cell_count(), 128);
  EXPECT_EQ(mesh.boundary_names.at(problem.settings.boundary_groups.at("4").at(0)), "ymax");
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.across(mesh.owner[face], face) != no_index) continue;
    const Vec3& x = mesh.face_centre[face];
    const BoundaryCondition& condition = problem.settings.boundaries.at(mesh.face_boundary[face]);
    EXPECT_TRUE(x[1] == 0 || x[1] == 2);
    EXPECT_EQ(condition.throughflow, x[1] == 2 ? Throughflow::free : x[0] < 1 ? Throughflow::given : Throughflow::none);
    EXPECT_FALSE(condition.is_wall());
    EXPECT_EQ(condition.velocity.at(x, 0)[1], condition.is_inflow() ? x[0] : 0);
  }
}

/// Two cells above each other, whose shared point on the right is too high by 0.4% of a face, in any unit.
TEST(Case, JoinsPeriodicSidesWithinItsTolerance) {
  const Scratch scratch;
  const std::string mesh =
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
      "$Nodes\n6\n1 0 0 0\n2 0 1 0\n3 0 2 0\n4 1 0 0\n5 1 1.004 0\n6 1 2 0\n$EndNodes\n"
      "$Elements\n6\n1 1 2 1 1 1 2\n2 1 2 1 1 2 3\n3 1 2 2 2 4 5\n4 1 2 2 2 5 6\n"
      "5 3 2 3 1 1 4 5 2\n6 3 2 3 1 2 5 6 3\n$EndElements\n";
  const auto on = [&](const std::string& text) {
    return "mesh.file = '" + scratch.write("two.msh", text).string() +
           "'\nfluid.viscosity = 1\ntime.end = 1\nboundary.default.type = 'wall'\n";
  };
  const auto expect_joined_by = [](const std::string& toml, const std::string& key) {
    for (const std::string scale : {"mesh.scale=1e-3", "mesh.scale=1e3"}) {
      EXPECT_THAT(refusal_of(toml, {scale}), HasSubstr("to within 0.0001 of a face's size")) << key;
      EXPECT_THAT(refusal_of(toml, {scale, key + "=0.001"}), HasSubstr("to within 0.001 of a face's size")) << key;
      EXPECT_EQ(refusal_of(toml, {scale, key + "=0.01"}), "accepted") << key;
    }
  };
  const std::string by_name = on(mesh) + "boundary.1 = {type = 'periodic', partner = 2}";
  expect_joined_by(by_name, "boundary.1.tolerance");
  expect_joined_by(by_name, "mesh.periodic_tolerance");
  expect_joined_by(on(mesh + "$Periodic\n1\n1 2 1\n2\n4 1\n6 3\n$EndPeriodic\n"), "mesh.periodic_tolerance");
}

TEST(CaseReference, IsCurrent) {
  const std::filesystem::path file = source_folder() / "docs/user/case-reference.md";
  const std::string current = with_current_key_tables(read_text(file));
  if (std::getenv("EDDYLINE_UPDATE_DOCS") != nullptr) std::ofstream(file) << current;
  EXPECT_TRUE(read_text(file) == current) << "run this test with EDDYLINE_UPDATE_DOCS=1 to renew " << file;
}

struct Steps {
  std::vector<TimeStep> all;
  std::vector<Real> field_times;
};

Steps step_through(const TimeSettings& time, const OutputSettings& output, Real nominal = 0, Clock clock = {}) {
  const Schedule schedule(time, output);
  Steps steps;
  while (!schedule.is_done(clock)) {
    const TimeStep step = time.step ? schedule.fixed_step(clock) : schedule.automatic_step(clock, nominal);
    if (schedule.fields_fall_due(clock.time, step.end)) steps.field_times.push_back(step.end);
    clock = {clock.step + 1, step.end, step.dt};
    steps.all.push_back(step);
  }
  return steps;
}

TEST(Schedule, LandsAutomaticStepsOnOutputTimesWithoutSlivers) {
  const Steps steps = step_through({.end = 0.9}, {.every = 0.1, .checkpoint_every = 0.3}, 0.03);
  EXPECT_EQ(steps.field_times, (std::vector{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}));
  for (const TimeStep& step : steps.all) EXPECT_NEAR(step.dt, 0.025, 1e-15);

  const Steps at_rest = step_through({.end = 2}, {}, std::numeric_limits<Real>::infinity());
  ASSERT_EQ(at_rest.all.size(), 1);
  EXPECT_EQ(at_rest.all[0].nominal_dt, 2);
  EXPECT_THROW(step_through({.end = 2}, {}, 1e-20, {.time = 1}), ComputationError);
}

TEST(Schedule, KeepsFixedStepsWholeButForTheLast) {
  const Steps whole = step_through({.end = 1000, .step = 0.1}, {});
  EXPECT_EQ(whole.all.size(), 10000);
  for (int n = 0; const TimeStep& step : whole.all) ASSERT_TRUE(step.dt == 0.1 && step.end == ++n * 0.1) << n;

  const Steps cut = step_through({.end = 0.65, .step = 0.1}, {.every = 0.25});
  EXPECT_EQ(cut.field_times, (std::vector{3 * 0.1, 5 * 0.1}));
  EXPECT_EQ(cut.all.back().end, 0.65);
  EXPECT_NEAR(cut.all.back().dt, 0.05, 1e-15);
  EXPECT_EQ(step_through({.end = 1, .step = 0.1}, {}, 0, {.time = 0.65}).all.front().end, 7 * 0.1);
  EXPECT_EQ(step_through({.end = 1e-7, .step = 1}, {}).all.at(0).dt, 1e-7);
}

}  // namespace
}  // namespace eddyline
