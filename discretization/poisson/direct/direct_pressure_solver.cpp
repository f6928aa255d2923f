#include "discretization/poisson/direct/direct_pressure_solver.hpp"

#include <algorithm>
#include <limits>

#include "core/log.hpp"
#include "discretization/grids/blocks/block_geometry.hpp"
#include "discretization/grids/unstructured/mesh_geometry.hpp"
#include "discretization/poisson/direct/grid_box.hpp"
#include "discretization/poisson/direct/residual_kernel.hpp"
#include "discretization/poisson/pressure_settings.hpp"
#include "kernels/direct/axis_modes.hpp"
#include "kernels/direct/box_solver.hpp"
#include "kernels/krylov/collective_allocate.hpp"

namespace eddyline {
namespace {

/// The norm of the residual that errors of one, with random signs, leave: that of the diagonal, from a sample of rows.
Real gain_of(const GridBox& box, const Communicator& communicator) {
  const BoxSystem& system = box.system;
  const Index stride = system.rows() / 20'000 | 1;
  Real sum = 0;
  for (Offset row = 0; row < system.rows(); row += stride) {
    Real volume = 1;
    Real per_volume = 0;
    for (Index axis = 0, within = row % system.brick_cells(); axis < 3; within /= system.brick[axis++]) {
      const Index i =
          system.places[row / system.brick_cells()][axis] * system.brick[axis] + within % system.brick[axis];
      const BoxAxis& along = system.axes[axis];
      volume *= along.widths[i];
      per_volume += (along.links[i] + along.links[i + 1]) / along.widths[i];
    }
    sum += stride * square((box.norm_weights.empty() ? 1 : box.norm_weights[row]) * volume * per_volume);
  }
  return std::sqrt(communicator.sum(sum));
}

/// A bound on those errors, relative to the solution.
template <class T>
Real noise_of(const BoxAxes& axes, const BoxPlan& plan) {
  constexpr Real epsilon = std::numeric_limits<T>::epsilon();
  constexpr Real of_geometry = 1e-11;  // The grid is a tensor product only to its own round-off.
  Real squares = square(3 * epsilon) + square(of_geometry);
  for (int k = 0; k < 3; ++k) {
    const BoxAxis& axis = axes[plan.order[k]];
    if (is_uniform(axis)) squares += square(unevenness(axis));
    if (plan.methods[k] != AxisMethod::dense) continue;
    const auto [thinnest, widest] = std::ranges::minmax(axis.widths);
    const Real of_modes = std::numeric_limits<Real>::epsilon() * square(widest / thinnest);
    squares += square(0.3 * epsilon) * axis.size() + square(of_modes);
  }
  return std::sqrt(squares);
}

/// It keeps nothing from one solve to the next.
template <class Faces, class T = typename Faces::Value>
class DirectPressureSolver final : public PressureSolver<T> {
 public:
  using Grid = typename Faces::Geometry;

  DirectPressureSolver(Grid& grid, const GridBox& box, const BoxPlan& plan)
      : grid_(grid),
        faces_(grid.template faces<T, Faces::dimension>(Variable::pressure)),
        residual_bound_(noise_of<T>(box.system.axes, plan) * gain_of(box, grid.communicator())),
        solver_(grid.device(), grid.communicator(), box.system, plan),
        weights_(grid.device(), box.norm_weights) {}

  NormWeights norm_weights() const override { return {weights_.view()}; }
  std::vector<Real> residual() const override {
    return converted<Real>(solver_.spare().download(0, grid_.cells().count()));
  }

  SolveReport solve(View<T> b, Real target, FirstGuess /*guess*/, View<T> q) override {
    const auto [net, magnitude] = solver_.solve(b, q);
    SolveReport report{.iterations = 1, .residual = residual_bound_ * magnitude, .incompatibility = std::abs(net)};
    if (!(report.residual <= target)) refine(b, net / grid_.cells().total_volume(), target, q, report);
    return report;
  }

 private:
  /// In single precision, no q may be able to meet the target. The residual of one that is merely rounded then does.
  void refine(View<const T> b, Real mean, Real target, View<T> q, SolveReport& report) {
    constexpr Real rounding = std::is_same_v<T, float> ? 0.4 * std::numeric_limits<float>::epsilon() : 0;
    const PoissonResidual<Faces> kernel{faces_, norm_weights(), b, static_cast<T>(mean), q, solver_.spare().view()};
    for (Real before = std::numeric_limits<Real>::infinity();; before = report.residual, ++report.iterations) {
      grid_.boundaries().pressure().apply(q);
      Totals<2> squares = grid_.run(FieldView<T>{q.data}, CoarseFine::slope, kernel);
      grid_.communicator().sum(squares.values);
      report.residual = std::sqrt(squares.sum(0));
      const Real of_rounding = rounding * std::sqrt(squares.sum(1));
      if (!std::isfinite(report.residual)) {
        report.failure = "the residual is not finite";
      } else if (report.residual > std::max(target, of_rounding)) {
        if (report.residual < 0.9 * before) {
          solver_.correct(q);
          continue;
        }
        if (report.residual > 4 * of_rounding) report.failure = "the residual no longer falls";
      }
      return;
    }
  }

  Grid& grid_;
  Faces faces_;
  Real residual_bound_;  ///< For a solution whose root mean square is one.
  BoxSolver<T> solver_;
  Array<float> weights_;
};

}  // namespace

template <class Faces>
std::unique_ptr<PressureSolver<typename Faces::Value>> make_direct_pressure_solver(typename Faces::Geometry& grid,
                                                                                   const SolverSettings& settings) {
  if (settings.direct == DirectChoice::never) return nullptr;
  const bool is_demanded = settings.direct == DirectChoice::always;
  GridBox box = find_box(grid);
  const std::optional<BoxPlan> plan = box.obstacle.empty() ? plan_box(box.system.axes, sizeof(typename Faces::Value),
                                                                      grid.device().kind(), grid.communicator().size())
                                                           : std::nullopt;
  if (plan && (is_demanded || plan->beats_multigrid)) {
    return collective_allocate(grid.communicator(),
                               [&] { return std::make_unique<DirectPressureSolver<Faces>>(grid, box, *plan); });
  }
  if (box.obstacle.empty() && !plan) box.obstacle = "all axes but one to have fewer cells";
  if (is_demanded) throw unsuited_to_direct_solver({settings.file}, box.obstacle);
  log::info("The pressure is solved by {}: the direct solver {}", describe(settings),
            plan ? "would be slower here" : "needs " + box.obstacle);
  return nullptr;
}

#define DIRECT_SOLVER_OF(...)                                                                            \
  template std::unique_ptr<PressureSolver<__VA_ARGS__::Value>> make_direct_pressure_solver<__VA_ARGS__>( \
      __VA_ARGS__::Geometry&, const SolverSettings&)
DIRECT_SOLVER_OF(blocks::BlockFaces<float, 2>);
DIRECT_SOLVER_OF(blocks::BlockFaces<float, 3>);
DIRECT_SOLVER_OF(blocks::BlockFaces<double, 2>);
DIRECT_SOLVER_OF(blocks::BlockFaces<double, 3>);
DIRECT_SOLVER_OF(MeshFaces<float, 2>);
DIRECT_SOLVER_OF(MeshFaces<float, 3>);
DIRECT_SOLVER_OF(MeshFaces<double, 2>);
DIRECT_SOLVER_OF(MeshFaces<double, 3>);
#undef DIRECT_SOLVER_OF

}  // namespace eddyline
