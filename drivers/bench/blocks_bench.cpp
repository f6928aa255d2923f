#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/spelling.hpp"
#include "core/stopwatch.hpp"
#include "discretization/grids/blocks/cut_cells.hpp"
#include "discretization/input/placing.hpp"
#include "discretization/poisson/blocks/block_solver.hpp"
#include "discretization/poisson/blocks/block_system.hpp"
#include "discretization/poisson/direct/grid_box.hpp"
#include "drivers/bench/benchmarks.hpp"
#include "drivers/bench/host_reference.hpp"
#include "drivers/bench/timed_work.hpp"
#include "kernels/direct/box_solver.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {
namespace {

/// The bundle's lengths, over its width of 104 mm.
constexpr Real pin_pitch = 13.0 / 104;
constexpr Real pin_radius = 4.5 / 104;
constexpr Real bubble_radius = 3.0 / 104;

Real from_multiple(Real x, Real period) { return x - period * std::rint(x / period); }

Real distance_to_pins(const Vec3& x) {
  return norm({from_multiple(x[0] - pin_pitch / 2, pin_pitch), from_multiple(x[1] - pin_pitch / 2, pin_pitch), 0}) -
         pin_radius;
}

Real density_in_bundle(Vec3 x) {
  const Vec3 from_bubble{from_multiple(x[0], pin_pitch), from_multiple(x[1], pin_pitch),
                         from_multiple(x[2] - pin_pitch, 2 * pin_pitch)};
  return norm(from_bubble) < bubble_radius ? 0.001 : 1;
}

/// "P" has coefficients of one and zero on all sides. "J" has 64 bubbles of density 0.001 in it, and "long" cells
/// four times longer than wide. "sphere" has three levels around a solid, and zero on one side only. "bundle" is
/// three times as high as wide, with the pins, the bubbles and the open top of examples/bundle.toml. Its right-hand
/// side is the bubbles' buoyancy.
BlockGrid grid_of(const std::string& name, int n, const Communicator& communicator) {
  const std::vector<std::string> names{"P", "J", "long", "sphere", "bundle"};
  if (std::ranges::count(names, name) == 0) {
    throw InputError({"--problem"}, fmt::format("there is no problem '{}'", name), spelling_hint(name, names));
  }
  const int height = name == "bundle" ? 3 : 1;
  const Box box{.upper = {name == "long" ? 4.0 : 1.0, 1, 1.0 * height}, .cells = {n, n, height * n}};
  std::vector<NamedSolid> solids;
  std::vector<Refinement> refinements;
  if (name == "bundle") solids.push_back({"pins", {}, solid_where_negative(distance_to_pins)});
  if (name == "sphere") {
    solids.push_back({name, {}, solid_where_negative([](const Vec3& x) {
                        return norm(x - Vec3{0.4, 0.5, 0.5}) - 0.1;
                      })});
    refinements.push_back({3, Refinement::NearSolid{}});
  }
  return with_place({"--size"}, [&] { return make_block_grid(box, solids, refinements, communicator); });
}

/// The bubbles have a radius of 0.08, and their centres lie at 0.125 + 0.25 i along each axis.
Real density_in_lattice(Vec3 x) {
  for (Real& coordinate : x.component) coordinate -= 0.125 + 0.25 * std::floor(4 * coordinate);
  return dot(x, x) < square(0.08) ? 0.001 : 1;
}

/// The Poisson equations of the benchmark, in the unit cube with n cells along each edge.
/// The right-hand side is one in each cell of level 0, and in proportion to its fluid in any other.
struct BlockProblem {
  /// Collective. Throws `InputError`.
  BlockProblem(const std::string& name, int n, const Communicator& communicator);
  BlockProblem(const BlockProblem&) = delete;
  BlockProblem& operator=(const BlockProblem&) = delete;

  void add_solids(int open_side);
  void add_bubbles(Real (*density_at)(Vec3));

  BlockGrid grid;
  blocks::LeafTopology topology;
  blocks::BlockSystem system;
  std::vector<Real> b;
};

BlockProblem::BlockProblem(const std::string& name, int n, const Communicator& communicator)
    : grid(grid_of(name, n, communicator)),
      topology(communicator, grid.forest, grid.part, leaf_width),
      system{blocks::FaceCoefficients(topology), [](Index /*row*/, int /*side*/) { return true; }},
      b(topology.rows().owned(), 1) {
  if (name == "J") add_bubbles(density_in_lattice);
  if (name == "sphere") add_solids(1);
  if (name != "bundle") return;
  add_solids(5);
  add_bubbles(density_in_bundle);
  // The divergence of (1 / rho - 1) g. With ones, round-off alone would leave a residual above 1e-8 in so long a duct.
  for (Index row = 0; row < std::ssize(b); ++row)
    b[row] = system.coefficients.at(row, 5) - system.coefficients.at(row, 4);
}

/// A face's coefficient is its aperture times 2 / (rho_1 + rho_2), or on a side of the box 1 / rho.
void BlockProblem::add_bubbles(Real (*density_at)(Vec3)) {
  constexpr blocks::LeafShape shape;
  constexpr blocks::LeafShape padded{.width = leaf_width + 2};
  const std::array<Index, 3>& n = grid.forest.box().cells;
  std::vector<Real> density(padded.cells());
  for (Index leaf = 0; leaf < topology.leaf_count(); ++leaf) {
    for (int i = 0; i < padded.cells(); ++i) {
      const Coordinates position = leaf_width * topology.leaf(leaf).position + padded.place_of(i);
      Vec3 centre{};
      for (int axis = 0; axis < 3; ++axis) centre[axis] = (std::clamp(position[axis], 1, n[axis]) - 0.5) / n[0];
      density[i] = density_at(centre);
    }
    if (std::ranges::min(density) == 1) continue;
    const std::span<Real> faces = system.coefficients.of_leaf(leaf);
    for (int i = 0; i < shape.cells(); ++i) {
      const Coordinates place = shape.place_of(i) + Coordinates{1, 1, 1};
      for (int side = 0; side < shape.sides(); ++side) {
        if (is_upper(side) && shape.place_of(i)[axis_of(side)] != shape.end_at(side)) continue;
        const Real sum = density[padded.cell_at(place)] + density[padded.cell_at(place + direction_of(side))];
        faces[shape.face_at(shape.place_of(i), side)] *= 2 / sum;
      }
    }
  }
}

void BlockProblem::add_solids(int open_side) {
  const blocks::CutCells cuts(topology, grid);
  system = {cuts.apertures, [=](Index /*row*/, int side) { return side == open_side; }};
  for (Index row = 0; row < std::ssize(b); ++row)
    b[row] = std::ldexp(cuts.fluid_share(row), -3 * topology.level_of(row));
}

using Smoother = BlockMultigridSettings::Smoother;

/// Beyond it, MueLu takes minutes to set up, and Jacobi to solve on the CPU.
constexpr GlobalIndex most_algebraic_rows = 1 << 24;

/// The default comes last, so that its kernels are shown.
std::vector<SolverSettings> solvers_for(const BenchOptions& options, GlobalIndex rows, DeviceKind device) {
  const bool is_plain = options.problem.value_or("P") == "P" || options.problem == "long";
  if (!options.solver_file.empty()) {
    const SolverSettings chosen = read_solver_settings(options.solver_file, PreconditionerType::block_multigrid);
    if (chosen.direct == DirectChoice::always && !is_plain)
      throw InputError({"--solver"}, "the direct solver needs the problem P or long");
    return {chosen};
  }
  std::vector<SolverSettings> solvers;
  if (rows <= most_algebraic_rows || device == DeviceKind::gpu) {
    solvers.push_back({.max_iterations = 100000, .preconditioner = PreconditionerType::jacobi});
  }
  if (rows <= most_algebraic_rows) {
    for (const auto type : {PreconditionerType::muelu, PreconditionerType::aggregation})
      solvers.push_back({.preconditioner = type});
  }
  for (const Smoother smoother : {Smoother::red_black, Smoother::cache_reuse}) {
    solvers.push_back({.preconditioner = PreconditionerType::block_multigrid, .block_multigrid = {smoother}});
  }
  if (is_plain) solvers.push_back({.direct = DirectChoice::always});
  return solvers;
}

/// The residual is found afterwards, with the operator of `checker`.
ProfiledSolve time_direct_solve(Device& device, const BlockProblem& problem, LinearSolver& checker) {
  const Distribution& rows = problem.topology.rows();
  const Communicator& communicator = rows.communicator();
  const Stopwatch setup;
  const BoxSystem system = system_of_leaves(problem.topology, {true, true, true, true, true, true});
  const std::optional<BoxPlan> plan = plan_box(system.axes, sizeof(Real), device.kind(), communicator.size());
  if (!plan) throw InputError({"--size"}, "the box is too large for the direct solver");
  BoxSolver<Real> solver(device, communicator, system, *plan);
  ProfiledSolve result{{.iterations = 1, .seconds_setup = communicator.max(setup.seconds())}};

  Array<Real> b(device, problem.b);
  Array<Real> x(device, checker.vector_size());
  const auto solve = [&] { solver.solve(b.view(), x.view()); };
  result.seconds_solve = best_seconds_of(device, communicator, 6, solve);
  result.table = profile_of(device, communicator, rows.total(), solve);
  result.x = x.download(0, rows.owned());
  result.residual = checker.solve(b.view(), std::numeric_limits<Real>::infinity(), x.view()).residual /
                    std::sqrt(host_dot(problem.b, problem.b, communicator));
  return result;
}

}  // namespace

BenchReport bench_blocks(const BenchOptions& options, Device& device, const Communicator& communicator) {
  if (!options.case_file.empty()) throw InputError({"--case"}, "this benchmark takes no case", "choose with --problem");
  const int n = options.size.value_or(device.kind() == DeviceKind::gpu ? 256 : 64);
  const std::string kind = options.problem.value_or("P");
  require_room_for_cube(n, kind == "bundle" ? 400 : 60, communicator);
  const BlockProblem problem(kind, n, communicator);
  const blocks::BlockSystem& system = problem.system;
  blocks::LeafStencil stencil(device, problem.topology, system.coefficients, 1);
  const blocks::DeviceCoefficients<Real> coefficients(device, system.coefficients);

  const std::string name = fmt::format("{}({})", kind, n);
  const GlobalIndex rows = problem.topology.rows().total();
  BenchReport report{.text = fmt::format("{} on blocks: {} rows, from zero\n\n{:42} {:>10} {:>9} {:>9} {:>10}\n", name,
                                         rows, "", "iterations", "residual", "set-up/s", "solve/ms"),
                     .json = {{"matrix", name}, {"rows", rows}}};
  const Coordinates counts = block_counts(problem.grid.forest.box(), 0);  // A refined grid has more leaves than these.
  const double share_in_solids = 1 - problem.grid.part.total_leaves / (1.0 * counts[0] * counts[1] * counts[2]);
  if (share_in_solids > 0) {
    report.text.insert(report.text.find('\n'),
                       fmt::format(". Solids save {:.1f}% of the leaves", 100 * share_in_solids));
    report.json["share_of_leaves_saved"] = share_in_solids;
  }
  KernelTable table;
  for (const SolverSettings& settings : solvers_for(options, rows, device.kind())) {
    const Stopwatch setup;
    const bool is_direct = settings.direct == DirectChoice::always;
    const auto solver =
        blocks::make_block_solver(stencil, system, coefficients.view(),
                                  is_direct ? SolverSettings{.preconditioner = PreconditionerType::none} : settings);
    const ProfiledSolve timed = is_direct ? time_direct_solve(device, problem, *solver)
                                          : time_solve(device, *solver, communicator.max(setup.seconds()), problem.b,
                                                       settings.tolerance.value_or(bench_tolerance));
    table = timed.table;

    const Real product = host_dot(problem.b, timed.x, communicator);
    report.text += fmt::format("{:42} {:10} {:9.2e} {:9.2f} {:10.2f}\n", describe(settings), timed.iterations,
                               timed.residual, timed.seconds_setup, 1e3 * timed.seconds_solve);
    report.json["solvers"].push_back({{"solver", describe(settings)},
                                      {"iterations", timed.iterations},
                                      {"residual", timed.residual},
                                      {"solution_dot_rhs", product},
                                      {"seconds_setup", timed.seconds_setup},
                                      {"seconds_solve", timed.seconds_solve}});
  }
  add_solve_kernels(device, communicator, table, report);
  return report;
}

}  // namespace eddyline
