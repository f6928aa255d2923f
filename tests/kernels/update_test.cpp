#include <gmock/gmock.h>

#include "kernels/solvers/linear_solver.hpp"
#include "kernels/solvers/rebuild_rule.hpp"
#include "tests/kernels/matrices.hpp"
#include "tests/support/devices.hpp"

namespace eddyline {
namespace {

/// The grid's matrix with the couplings 1000 times as strong between the cells of a sphere, and zero at `wall`.
CsrMatrix with_bubble(const Grid& grid, Real centre, int wall = -1) {
  const auto is_inside = [&](Index cell) {
    const Index y = cell / grid.nx % grid.ny;
    const Index z = cell / (grid.nx * grid.ny);
    return std::hypot(cell % grid.nx - centre, y - grid.ny / 2.0, z - grid.nz / 2.0) < 4;
  };
  CsrMatrix A = grid.laplacian();
  for (Index row = 0; row < A.rows(); ++row) {
    const Offset diagonal = A.row_start[row + 1] - 1;
    for (Offset k = A.row_start[row]; k < diagonal; ++k) {
      Real factor = is_inside(row) && is_inside(A.column[k]) ? 1000 : 1;
      if ((row % grid.nx < wall) != (A.column[k] % grid.nx < wall)) factor = 0;
      A.value[diagonal] -= (factor - 1) * A.value[k];
      A.value[k] *= factor;
    }
  }
  return A;
}

class UpdateOnRanks : public OnDevices {
 protected:
  static constexpr const char* three_levels = R"(<ParameterList name="MueLu">
    <Parameter name="coarse: max size" type="int" value="60"/>
    <Parameter name="aggregation: drop tol" type="double" value="0.02"/>
    <Parameter name="sa: use filtered matrix" type="bool" value="false"/></ParameterList>)";

  SolverSettings settings{.muelu_list = three_levels, .aggregation = {.coarsest_rows = 60}, .takes_new_values = true};
  Split split = Split::even;

  Range share(const CsrMatrix& A) const { return own_share(A.rows(), split); }

  std::unique_ptr<LinearSolver> set_up(const CsrMatrix& A) {
    return std::make_unique<LinearSolver>(device(), Communicator::world(), LinearSystem{part_of(A, share(A))},
                                          settings);
  }

  void update(const CsrMatrix& A, LinearSolver& solver) {
    const Array<Real> values(device(), part_of(A, share(A)).value);
    solver.update_operator(values.view());
    solver.update_preconditioner();
  }

  /// The iterations and the solution.
  std::pair<int, Numbers> solve(const CsrMatrix& A, LinearSolver& solver) {
    const Numbers b = times(A, random_numbers(A.rows(), 1));
    Array<Real> own_b(device(), part_of(b, share(A)));
    Array<Real> x(device(), solver.vector_size());
    const int iterations = solver.solve(own_b.view(), 1e-10 * length(b), x.view()).iterations;
    const Numbers solution = joined(x.download(0, share(A).size()));
    EXPECT_LE(distance(times(A, solution), b), 1.01e-10 * length(b));
    return {iterations, solution};
  }

  int iterations_of_plain_set_up(const CsrMatrix& A) {
    settings.takes_new_values = false;
    const auto solver = set_up(A);
    settings.takes_new_values = true;
    return solve(A, *solver).first;
  }
};
ON_ALL_DEVICES(UpdateOnRanks);

TEST_P(UpdateOnRanks, FollowsAMovingBubbleNearlyAsWellAsANewSetUp) {
  for (const Split each : all_splits) {
    split = each;
    settings.preconditioner =
        split == Split::last_rank_empty ? PreconditionerType::muelu : PreconditionerType::aggregation;
    const Grid grid{.nx = 24, .is_open = split == Split::first_rank_empty};
    const CsrMatrix first = with_bubble(grid, 8);
    const auto solver = set_up(first);
    EXPECT_LE(solve(first, *solver).first, iterations_of_plain_set_up(first) + 1);
    for (const Real centre : {9, 14}) {
      const CsrMatrix moved = with_bubble(grid, centre);
      update(moved, *solver);
      EXPECT_LE(solve(moved, *solver).first, 1.5 * iterations_of_plain_set_up(moved)) << centre;
    }
  }
}

TEST_P(UpdateOnRanks, ForgetsEarlierUpdatesAndAllocatesNothing) {
  const CsrMatrix first = with_bubble(Grid{}, 5);
  const CsrMatrix moved = with_bubble(Grid{}, 7);
  for (const auto type : {PreconditionerType::jacobi, PreconditionerType::aggregation, PreconditionerType::muelu}) {
    settings.preconditioner = type;
    const auto solver = set_up(first);
    const Numbers before = solve(first, *solver).second;
    update(moved, *solver);
    const std::size_t bytes = device().bytes_in_use();
    EXPECT_FALSE(solve(moved, *solver).second == before);
    update(first, *solver);
    EXPECT_TRUE(solve(first, *solver).second == before);
    EXPECT_EQ(device().bytes_in_use(), bytes);
  }
}

TEST_P(UpdateOnRanks, ServesEveryPreconditionerAndSize) {
  for (const Grid& grid : {Grid{.nx = 5, .ny = 3, .nz = 2}, Grid{.nx = 10, .ny = 9, .nz = 8}}) {
    const CsrMatrix first = grid.laplacian();
    const CsrMatrix changed = with_bubble(grid, 1);
    for (const SolverSettings& each :
         {SolverSettings{.preconditioner = PreconditionerType::none},
          {.preconditioner = PreconditionerType::jacobi},
          {.precision = Precision::fp64},
          {.preconditioner = PreconditionerType::muelu},
          {.preconditioner = PreconditionerType::muelu, .host_cycle_reason = "it is under test"}}) {
      settings = each;
      const int iterations = iterations_of_plain_set_up(changed);
      const auto solver = set_up(first);
      update(changed, *solver);
      EXPECT_LE(solve(changed, *solver).first, 2 * iterations + 1) << describe(settings);
    }
  }
}

TEST_P(UpdateOnRanks, TakesCouplingsThatWereZero) {
  const CsrMatrix open = with_bubble(Grid{}, 3);
  CsrMatrix divided = with_bubble(Grid{}, 3, 9);
  divided.value[divided.row_start[1] - 1] += 1;  // The closed part must not be singular, since the whole is not.
  const auto solver = set_up(divided);
  update(open, *solver);
  EXPECT_LE(solve(open, *solver).first, 1.5 * iterations_of_plain_set_up(open));
}

TEST_P(UpdateOnRanks, BearsSealedCells) {
  const CsrMatrix chain = Grid{.nx = 600, .ny = 1, .nz = 1, .walls = {1, 3, 299, 301}, .is_open = false}.laplacian();
  EXPECT_LE(solve(chain, *set_up(chain)).first, iterations_of_plain_set_up(chain) + 2);
}

TEST_P(UpdateOnRanks, IsRefusedUnlessTheSettingsAskForIt) {
  settings.takes_new_values = false;
  const CsrMatrix A = Grid{}.laplacian();
  EXPECT_THROW(set_up(A)->update_preconditioner(), std::logic_error);
}

TEST(RebuildRule, WaitsUntilTheDriftHasCostAsMuchAsARebuild) {
  RebuildRule steady(100);
  for (int solve = 0; solve < 10'000; ++solve) {
    steady.count(9 + solve % 3);
    ASSERT_FALSE(steady.pays());
  }

  // With 10 + n / 10 iterations in solve n, the mean cost is least after sqrt(2000) = 45 solves.
  RebuildRule drifting(100);
  int solves = 0;
  for (; !drifting.pays(); ++solves) drifting.count(10 + solves / 10);
  EXPECT_THAT(solves, testing::AllOf(testing::Ge(45), testing::Le(90)));

  steady.restore(drifting.save());
  EXPECT_TRUE(steady.pays());
  steady.reset();
  EXPECT_FALSE(steady.pays());
}

}  // namespace
}  // namespace eddyline
