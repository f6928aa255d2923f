#include <gmock/gmock.h>

#include "core/math/random.hpp"
#include "discretization/time/equations.hpp"
#include "meshes/unstructured/refine.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/flows.hpp"

namespace eddyline {
namespace {

constexpr Real unlimited = std::numeric_limits<Real>::infinity();

/// Walls, but for outflows on these sides.
template <class Grid>
FlowSettings direct_settings(const Grid& grid, const std::vector<int>& open_sides) {
  FlowSettings settings = walled(grid, 0.01);
  for (const int side : open_sides) settings.boundaries[side] = Outflow::condition();
  settings.pressure.solver.direct = DirectChoice::always;
  return settings;
}

/// Projects a gradient, and measures what the grid's own operators leave of its divergence.
template <class T>
class GradientProjection {
 public:
  template <class Grid>
  GradientProjection(Device& device, const Grid& grid, const FlowSettings& settings)
      : device_(device), made_(discretize<T>(device, Communicator::world(), grid, settings)) {}

  struct Result {
    SolveReport report;
    Real left;  ///< Relative to the divergence before.
  };

  /// The pressure is noise plus a wave of this amplitude. `source` is added to b, for each unit of volume.
  Result project(Real tolerance, Real wave = 0, Real source = 0) {
    const Cells& cells = made_.geometry->cells();
    const Layout layout = made_.operators->layout();
    std::vector<T> p(layout.cells_and_ghosts);
    for (Index row = 0; row < cells.count(); ++row) {
      const Vec3 x = cells.label_of(row).centre;
      p[row] =
          static_cast<T>(random_number(cells.communicator().rank(), row) + wave * std::cos(x[0] + 2 * x[1] + x[2]));
    }
    Array<T> q(device_, p);
    Array<T> f(device_, layout.fluxes);
    Array<T> predicted(device_, layout.fluxes);
    Array<T> b(device_, layout.cells);
    made_.operators->subtract_face_gradient(1, q.view(), f.view(), predicted.view(), b.view());
    const Real before = norm_of(b);
    std::vector<T> with_source = b.download();
    for (Index row = 0; row < cells.count(); ++row) with_source[row] += static_cast<T>(source * cells.volume_of(row));
    Array<T> given(device_, with_source);
    SolveReport report = made_.pressure_solver->solve(given.view(), tolerance * before, FirstGuess::zero, q.view());
    made_.operators->subtract_face_gradient(1, q.view(), predicted.view(), f.view(), b.view());
    report.residual /= before;
    return {report, norm_of(b) / before};
  }

  /// One pass inverts the operator, to the round-off of some tens of operations on each number, and of the widths,
  /// which are differences of coordinates.
  void expect_exact() {
    constexpr Real geometric_round_off = 1e-12;
    const Result result = project(unlimited, 3);
    EXPECT_EQ(result.report.iterations, 1);
    EXPECT_LT(result.left, 100 * std::numeric_limits<T>::epsilon() + geometric_round_off);
    EXPECT_LT(result.left, result.report.residual) << "the bound holds";
  }

 private:
  Real norm_of(const Array<T>& r) const {
    const NormWeights weights = made_.pressure_solver->norm_weights();
    std::vector<float> w(r.size(), 1);
    if (weights.w) device_.copy(weights.w.data, w.size() * sizeof(float), w.data(), Stream::main);
    Real sum = 0;
    for (std::size_t row = 0; const Real value : r.download()) sum += square(w[row++] * value);
    return std::sqrt(Communicator::world().sum(sum));
  }

  Device& device_;
  Discretization<T> made_;
};

struct SidedBox {
  Box box;
  std::vector<int> open_sides;
};

using DirectSolverOnRanks = OnDevices;
ON_ALL_DEVICES(DirectSolverOnRanks);

TEST_P(DirectSolverOnRanks, InvertsTheOperatorOfABoxMesh) {
  const std::vector<SidedBox> boxes{
      {{.cells = {12, 10, 7}, .periodic = {true, true, true}}, {}},
      {{.upper = {6, 2, 3}, .cells = {9, 12, 6}, .periodic = {true, false, true}, .grading = {1, 8, 1}}, {}},
      {{.lower = {-3, 5, 0}, .upper = {1, 6, 1}, .cells = {11, 6, 5}, .grading = {3, 0.4, 5}}, {1, 4}},
      {{.cells = {5, 7, 1}, .periodic = {true, false, false}, .grading = {4, 2, 1}}, {}},
      {{.dimension = 2, .cells = {26, 17}, .grading = {6, 20}}, {}},
      {{.dimension = 2, .cells = {2, 30}, .periodic = {true, false}}, {2, 3}}};
  for (const auto& [box, open_sides] : boxes) {
    SCOPED_TRACE(box.cells[0]);
    const Mesh mesh = box.cells[0] == 5 ? refine(make_box(box)) : make_box(box);
    const CellTable cells(mesh, Communicator::world());
    const FlowSettings settings = direct_settings(mesh, open_sides);
    GradientProjection<float>(device(), *cells.subdomain, settings).expect_exact();
    GradientProjection<double>(device(), *cells.subdomain, settings).expect_exact();
  }
}

TEST_P(DirectSolverOnRanks, InvertsTheOperatorOfBlocks) {
  const std::vector<SidedBox> boxes{{{.upper = {1, 2, 0.1}, .cells = {24, 16, 8}, .periodic = {true, true, true}}, {}},
                                    {{.cells = {88, 8, 8}, .periodic = {false, false, true}}, {1}},
                                    {{.cells = {16, 24, 8}, .periodic = {true, false, true}, .grading = {1, 8, 1}}, {}},
                                    {{.dimension = 2, .cells = {32, 16}, .grading = {0.3, 5}}, {1}},
                                    {{.dimension = 2, .cells = {104, 136}}, {}},
                                    {{.dimension = 2, .upper = {3, 1}, .cells = {40, 56}}, {0, 2, 3}}};
  for (const auto& [box, open_sides] : boxes) {
    SCOPED_TRACE(box.cells[0]);
    const BlockGrid grid = make_block_grid(box, {}, {}, Communicator::world());
    GradientProjection<float>(device(), grid, direct_settings(grid, open_sides)).expect_exact();
    GradientProjection<double>(device(), grid, direct_settings(grid, open_sides)).expect_exact();
  }
}

TEST_P(DirectSolverOnRanks, ReportsTheNetFlowIntoASealedBoxAndSpreadsIt) {
  const Mesh mesh = make_box({.upper = {2, 1, 3}, .cells = {8, 6, 5}, .grading = {1, 3, 1}});
  const CellTable cells(mesh, Communicator::world());
  GradientProjection<double> projection(device(), *cells.subdomain, direct_settings(mesh, {}));
  const auto [report, left] = projection.project(1e-13, 0, -0.5);
  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(report.incompatibility, 3, 1e-12);
  EXPECT_LT(left, 1e-13);
  EXPECT_EQ(projection.project(1e-20).report.failure, "the residual no longer falls");
}

/// The modes of so steep a grading have only a few digits.
TEST_P(DirectSolverOnRanks, RefinesWhereOnePassMissesTheTolerance) {
  const Mesh mesh = make_box({.dimension = 2, .cells = {40, 48}, .grading = {1e5, 1e5}});
  const CellTable cells(mesh, Communicator::world());
  GradientProjection<double> projection(device(), *cells.subdomain, direct_settings(mesh, {}));
  const Real of_one_pass = projection.project(unlimited, 10).left;
  const auto [report, left] = projection.project(1e-14, 10);
  EXPECT_TRUE(report.converged());
  EXPECT_GT(of_one_pass, 1e-14);
  EXPECT_LT(left, 1e-14);

  const auto [rounded, left_in_single] =
      GradientProjection<float>(device(), *cells.subdomain, direct_settings(mesh, {})).project(1e-14);
  EXPECT_TRUE(rounded.converged());
  EXPECT_LT(left_in_single, 1e-6);
}

TEST_P(DirectSolverOnRanks, LeavesASideOfTwoKindsToMultigrid) {
  BlockGrid grid = make_block_grid({.dimension = 2, .cells = {16, 16}}, {}, {}, Communicator::world());
  grid.boundary_at = [](int side, const Vec3& centre) { return side == 1 && centre[1] < 0.5 ? 0 : side; };
  FlowSettings settings = direct_settings(grid, {1});
  EXPECT_THAT([&] { GradientProjection<double>(device(), grid, settings); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("needs an outflow to take all of xmax")));
  settings.pressure.solver.direct = DirectChoice::where_faster;
  const auto [report, left] = GradientProjection<double>(device(), grid, settings).project(1e-8);
  EXPECT_GT(report.iterations, 2);
  EXPECT_LT(left, 1e-8);
}

}  // namespace
}  // namespace eddyline
