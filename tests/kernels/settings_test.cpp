#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/error.hpp"
#include "kernels/solvers/linear_solver.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/files.hpp"

namespace eddyline {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view gmres_file = R"(<ParameterList>
  <!-- <Parameter name="Preconditioner Type" type="string" value="None"/> -->
  <ParameterList name="Linear Solver Types">
    <ParameterList name="Belos">
      <Parameter name="Solver Type" type="string" value="Block GMRES"/>
      <ParameterList name="Solver Types">
        <ParameterList name="Block CG">
          <Parameter name="Num Blocks" type="int" value="1"/>
        </ParameterList>
        <ParameterList name="Block GMRES">
          <Parameter name="Convergence Tolerance" type="double" value="1e-5"/>
          <Parameter name="Num Blocks" type="int" value="12"/>
          <Parameter name="Maximum Iterations" type="int" value="70"/>
        </ParameterList>
      </ParameterList>
    </ParameterList>
  </ParameterList>
  <Parameter name="Preconditioner Type" type="string" value="MueLu"/>
  <Parameter name="Preconditioner Precision" type="string" value="double"/>
  <ParameterList name="Preconditioner Types">
    <ParameterList name="MueLu">
      <Parameter name="max levels" type="int" value="5"/>
      <Parameter name="cycle type" type="string" value="V"/>
      <ParameterList name="smoother: params">
        <Parameter name="chebyshev: degree" type="int" value="3"/>
      </ParameterList>
    </ParameterList>
  </ParameterList>
</ParameterList>
)";

std::string replaced(std::string_view original, std::string_view from, std::string_view to) {
  std::string text(original);
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string as_on_windows(std::string_view text) { return "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n"); }

SolverSettings settings_of(std::string_view text) { return read_solver_settings(Scratch().write("solver.xml", text)); }

/// From the file's own name on.
std::string error_of(std::string_view text) {
  try {
    settings_of(text);
  } catch (const InputError& error) {
    return error.describe().substr(error.describe().find("solver.xml"));
  }
  return "no error";
}

TEST(SolverFiles, TheExamplesChooseTheirPreconditioner) {
  const auto described = [](const char* name) {
    return describe(read_solver_settings(source_folder() / "examples/solvers" / name));
  };
  EXPECT_EQ(described("fused-cg.xml"), "fused CG with smoothed aggregation");
  EXPECT_EQ(described("none.xml"), "Belos CG without a preconditioner");
  EXPECT_EQ(described("jacobi.xml"), "Belos CG with Jacobi");
  EXPECT_EQ(described("aggregation.xml"), "Belos CG with smoothed aggregation");
  EXPECT_EQ(described("muelu.xml"), "Belos CG with MueLu");
  EXPECT_EQ(described("blockmg.xml"), "Belos CG with BlockMG, cache-reuse SOR");
  EXPECT_EQ(described("blockmg-red-black.xml"), "Belos CG with BlockMG, red-black SOR");
  EXPECT_EQ(described("direct.xml"), "the direct solver");
}

TEST(SolverFiles, ChooseTheFusedCgOnlyByName) {
  const auto file = [](const char* parameter) {
    return fmt::format(R"(<ParameterList><Parameter name="Linear Solver Type" type="string" value="FusedCG"/>
      <ParameterList name="Linear Solver Types"><ParameterList name="FusedCG">
      <Parameter name="{}" type="double" value="1e-4"/></ParameterList></ParameterList></ParameterList>)",
                       parameter);
  };
  EXPECT_EQ(settings_of(file("Convergence Tolerance")).tolerance, 1e-4);
  EXPECT_THAT(error_of(file("Convergence Tolerence")), AllOf(StartsWith("solver.xml:3: "), HasSubstr("did you mean")));
  for (const char* other :
       {R"(<ParameterList name="MueLu"/>)",
        R"(<ParameterList><Parameter name="Preconditioner Type" type="string" value="Jacobi"/></ParameterList>)"})
    EXPECT_EQ(settings_of(other).method, KrylovMethod::cg);
}

/// Its one parameter stands on line 4.
std::string block_multigrid_file(const std::string& name, const std::string& type, const std::string& value) {
  return fmt::format(R"(<ParameterList>
    <Parameter name="Preconditioner Type" type="string" value="BlockMG"/>
    <ParameterList name="Preconditioner Types"><ParameterList name="BlockMG">
      <Parameter name="{}" type="{}" value="{}"/>
    </ParameterList></ParameterList></ParameterList>)",
                     name, type, value);
}

TEST(SolverFiles, SetTheSmootherOfBlockMultigrid) {
  using Smoother = BlockMultigridSettings::Smoother;
  const auto read = [](const char* name, const char* type, const char* value) {
    return settings_of(block_multigrid_file(name, type, value)).block_multigrid;
  };
  EXPECT_EQ(read("Smoother", "string", "red-black SOR").smoother, Smoother::red_black);
  EXPECT_EQ(read("Sweeps", "Array(int)", "{64, 8, 1}").sweeps, (std::array{64, 8, 1}));
  EXPECT_EQ(read("Sweeps", "int", "3").sweeps, (std::array{3, 3, 3}));

  const BlockMultigridSettings relaxed = read("Relaxation Factor", "double", "1.25");
  EXPECT_EQ(relaxed.relaxation, 1.25);
  EXPECT_EQ(relaxed.smoother, Smoother::cache_reuse);
  EXPECT_FALSE(relaxed.sweeps);
}

TEST(SolverFiles, FaultsOfBlockMultigridAreNamedWithTheirLine) {
  const std::vector<std::array<const char*, 4>> faults{
      {"Sweep", "int", "2", "did you mean 'Sweeps'?"},
      {"Smoother", "string", "Red Black SOR", "did you mean 'Red-Black SOR'?"},
      {"Sweeps", "int", "0", "from 1 to 64"},
      {"Sweeps", "double", "2", "an int"},
      {"Sweeps", "Array(int)", "{2, 2}", "of three"},
      {"Sweeps", "Array(int)", "{2, 65, 2}", "from 1 to 64"},
      {"Relaxation Factor", "double", "0", "positive"},
      {"Relaxation Factor", "double", "2", "below 2"}};
  for (const auto& [name, type, value, advice] : faults) {
    EXPECT_THAT(error_of(block_multigrid_file(name, type, value)),
                AllOf(StartsWith("solver.xml:4: "), HasSubstr(advice)));
  }
}

TEST(SolverFiles, SetSmoothedAggregation) {
  const auto file = [](const char* name, const char* type, const char* value) {
    return replaced(block_multigrid_file(name, type, value), "BlockMG", "SmoothedAggregation");
  };
  EXPECT_EQ(settings_of(file("Strength Threshold", "double", "0.25")).aggregation.strength_threshold, 0.25);
  EXPECT_EQ(settings_of(file("Coarsest Rows", "int", "40")).aggregation.coarsest_rows, 40);
  EXPECT_EQ(settings_of(file("Chebyshev Degree", "int", "3")).smoother.degree, 3);
  EXPECT_EQ(settings_of(file("Eigenvalue Ratio", "int", "9")).smoother.eigenvalue_ratio, 9);
  for (const std::string& text : {file("Strength Threshold", "double", "1"), file("Coarsest Rows", "int", "2000"),
                                  file("Chebyshev Degree", "int", "7"), file("Eigenvalue Ratio", "double", "0.2"),
                                  file("Strength Treshold", "double", "0.1")}) {
    EXPECT_THAT(error_of(text), StartsWith("solver.xml:4: "));
  }
}

TEST(SolverFiles, WithAListForMueLuAloneChooseIt) {
  const std::string unnamed =
      replaced(gmres_file, R"(<Parameter name="Preconditioner Type" type="string" value="MueLu"/>)", "");
  EXPECT_EQ(describe(settings_of(unnamed)), "Belos GMRES with MueLu");
}

TEST(SolverFiles, AreReadWithAnyLineEndsAndAByteOrderMark) {
  const std::string declared = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + std::string(gmres_file);
  for (const std::string& text : {std::string(gmres_file), as_on_windows(gmres_file), as_on_windows(declared)}) {
    const SolverSettings settings = settings_of(text);
    EXPECT_EQ(describe(settings), "Belos GMRES with MueLu");
    EXPECT_EQ(settings.tolerance, 1e-5);
    EXPECT_EQ(
        std::tuple(settings.restart_length, settings.max_iterations, settings.smoother.degree, settings.precision),
        std::tuple(12, 70, 3, Precision::fp64));
  }
}

TEST(SolverFiles, AreFoundInTheListOfAnApplication) {
  const auto named = [](const char* name) {
    return replaced(gmres_file, "<ParameterList>", fmt::format("<ParameterList name=\"{}\">", name));
  };
  const auto application = [](const std::string& lists) {
    return R"(<ParameterList name="App"><Parameter name="Mesh" type="Own" value="x"/><ParameterList name="Flow">)" +
           lists + "</ParameterList></ParameterList>";
  };
  EXPECT_EQ(settings_of(application(named("Solver"))).restart_length, 12);
  EXPECT_EQ(settings_of(application(named("Heat") + replaced(named("Pressure"), "\"12\"", "\"9\""))).restart_length, 9);
  EXPECT_THAT(error_of(application(named("A") + named("B"))), HasSubstr("2 solver lists: 'App/Flow/A', 'App/Flow/B'"));
  EXPECT_THAT(error_of(application(replaced(named("Solver"), "max levels", "max level"))),
              StartsWith("solver.xml:22: "));
  const std::string muelu =
      R"(<ParameterList name="MueLu"><Parameter name="max levels" type="int" value="2"/></ParameterList>)";
  EXPECT_THAT(settings_of(application(muelu)).muelu_list, HasSubstr("max levels"));
}

TEST(SolverFiles, MayGiveAnIntWhereASmootherWantsADouble) {
  const SolverSettings settings = settings_of(R"(<ParameterList name="MueLu">
    <Parameter name="coarse: max size" type="int" value="10"/>
    <Parameter name="smoother: type" type="string" value="ILUT"/>
    <ParameterList name="smoother: params"><Parameter name="fact: ilut level-of-fill" type="int" value="1"/>
    </ParameterList></ParameterList>)");
  const auto device = open_device(DeviceKind::cpu);
  EXPECT_NO_THROW(LinearSolver(*device, Communicator::serial(), {.matrix = Grid{}.laplacian()}, settings));
}

TEST(SolverFiles, FaultsAreNamedWithTheirLine) {
  struct Fault {
    const char* right;
    const char* wrong;
    const char* place;
    const char* advice;
  };
  const Fault faults[] = {
      {"Convergence Tolerance", "Convergence Tolerence", "solver.xml:11: ", "did you mean 'Convergence Tolerance'?"},
      {"Preconditioner Precision", "Preconditioner Precison",
       "solver.xml:19: ", "did you mean 'Preconditioner Precision'?"},
      {"max levels", "max level", "solver.xml:22: ", "did you mean 'max levels'?"},
      {"max levels", "the depth of the hierarchy", "solver.xml:22: ", "user's guide"},
      {"chebyshev: degree", "chebyshev: degre", "solver.xml:25: ", "did you mean 'chebyshev: degree'?"},
      {R"(value="MueLu")", R"(value="Jacoby")", "solver.xml:18: ", "did you mean 'Jacobi'?"},
      {R"(value="Block GMRES")", R"(value="BiCGStab")", "solver.xml:5: ", "choose from: Block CG"},
      {R"(value="V")", R"(value="F")", "solver.xml:23: ", "'cycle type' cannot be 'F'"},
      {R"(value="12")", R"(value="0")", "solver.xml:12: ", "must be a positive number"},
      {R"(value="1e-5")", R"(value="-1")", "solver.xml:11: ", "must be a positive number"},
      {R"(type="int" value="5")", R"(type="double" value="5")", "solver.xml:22: ", "must be of type int"},
      {R"(value="70"/>)", R"(value="70/>)", "solver.xml:13: ", "not a Teuchos parameter list"},
      {R"(value="70")", R"(value="70" value="80")", "solver.xml:13: ", "'value' is given twice"},
      {R"(value="70")", R"(value="70.5")", "solver.xml:13: ", "'70.5' is not a number of type int"},
      {R"(value="1e-5")", R"(value="nan")", "solver.xml:11: ", "'nan' is not a number of type double"},
      {"\n</ParameterList>", "\n</ParameterList>\n<ParameterList/>", "solver.xml:30: ", "outside the outermost list"},
  };
  for (const Fault& fault : faults) {
    const std::string text = replaced(gmres_file, fault.right, fault.wrong);
    EXPECT_THAT(error_of(text), AllOf(StartsWith(fault.place), HasSubstr(fault.advice)));
    EXPECT_EQ(error_of(as_on_windows(text)), error_of(text));
  }
}

TEST(SolverFiles, ThatAreNoParameterListAreRefused) {
  for (const std::string_view text :
       {{}, std::string_view("solver PCG;"), std::string_view("<html></html>"), gmres_file.substr(0, 300)}) {
    EXPECT_THAT(error_of(text), HasSubstr("not a Teuchos parameter list"));
  }
  EXPECT_THROW(read_solver_settings(Scratch().path() / "absent.xml"), InputError);
}

TEST(SolverFiles, WithAOneSidedCycleGetGmresOnTheHost) {
  const SolverSettings settings = settings_of(R"(<ParameterList name="MueLu">
    <Parameter name="smoother: pre or post" type="string" value="pre"/></ParameterList>)");
  EXPECT_EQ(describe(settings), "Belos GMRES with MueLu, cycled on the host");
}

TEST(SolverFiles, ThatMueLuRefusesAreBadInput) {
  const SolverSettings settings = settings_of(R"(<ParameterList name="MueLu">
    <Parameter name="verbosity" type="string" value="loud"/></ParameterList>)");
  const auto device = open_device(DeviceKind::cpu);
  EXPECT_THAT([&] { LinearSolver(*device, Communicator::serial(), {.matrix = Grid{}.laplacian()}, settings); },
              testing::ThrowsMessage<InputError>(HasSubstr("verbosity")));
}

TEST(SolverFilesOnRanks, OfOtherProjectsSolveWithAndWithoutCoordinates) {
  const std::filesystem::path folder = shared_folder() / "inputs/xml";
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "there is no " << folder;
  const Grid grid{.nx = 30, .ny = 28, .nz = 26};  // Large enough for a level that is repartitioned.
  const Range own = own_share(grid.cells(), Split::even);
  LinearSystem system{.matrix = part_of(grid.laplacian(), own)};
  for (Index cell = own.begin; cell < own.end; ++cell) {
    for (const int x : {cell % grid.nx, cell / grid.nx % grid.ny, cell / (grid.nx * grid.ny)})
      system.coordinates.push_back(x);
  }
  const auto device = open_device(DeviceKind::cpu);
  for (const char* name : {"mg-gpu.xml", "milestone.xml", "s2_adv_b.xml", "vof_resolved.xml"}) {
    for (const int dimension : {0, 3}) {
      system.dimension = dimension;
      LinearSolver solver(*device, Communicator::world(), system, read_solver_settings(folder / name));
      Array<Real> b(*device, Numbers(own.size(), 1));
      Array<Real> x(*device, solver.vector_size());
      const SolveReport report = solver.solve(b.view(), 1e-6, x.view());
      EXPECT_EQ(report.failure, "") << name;
      EXPECT_LE(report.iterations, 25) << name;
    }
  }
}

}  // namespace
}  // namespace eddyline
