#include "discretization/poisson/pressure_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/log.hpp"
#include "discretization/input/tables.hpp"
#include "discretization/poisson/aspect_ratio.hpp"

namespace eddyline {
namespace {

/// BlockMG coarsens along all axes alike, and its smoothers make up for cells this long at most.
bool has_long_cells(const Box& box) {
  constexpr Real longest_ratio = 16;
  std::vector<Real> sizes(box.dimension);
  for (int axis = 0; axis < box.dimension; ++axis) sizes[axis] = (box.upper[axis] - box.lower[axis]) / box.cells[axis];
  return std::ranges::max(sizes) > longest_ratio * std::ranges::min(sizes);
}

/// Beyond this, smoothed aggregation is the faster on graded blocks.
bool has_long_graded_cells(const Box& box) { return box.is_graded() && aspect_ratio_of(box) > 4; }

/// Single precision then cannot hold the links along the thinnest cells beside those across them.
bool is_steeply_graded(const Box& box) {
  return std::ranges::any_of(box.grading, [](Real grading) { return std::max(grading, 1 / grading) > 1000; });
}

/// What the direct solver needs and the case's tables deny it. Empty if nothing.
std::string unmet_need(const Tables& tables) {
  if (tables.physics() != Physics::one_phase) return "one phase";
  if (!tables.all("solid").empty()) return "a grid without solids";
  return !tables.all("refine").empty() || tables.has("adapt") ? "a grid of one level" : "";
}

}  // namespace

InputError unsuited_to_direct_solver(const Place& place, const std::string& need) {
  return {place, "the direct solver needs " + need, "leave out pressure.solver, or choose Belos in its file"};
}

SolverSettings choose_solver(const GridKind& grid, const std::string& file, const Place& place) {
  const bool is_stretched = grid.box && (has_long_cells(*grid.box) || is_steeply_graded(*grid.box));
  const bool suits_blocks = grid.is_blocks && !is_stretched && !(grid.box && has_long_graded_cells(*grid.box));
  const PreconditionerType fastest =
      suits_blocks ? PreconditionerType::block_multigrid : PreconditionerType::aggregation;
  // The smallest eigenvalues of a long domain drown in the round-off of single precision.
  if (file.empty()) {
    return {.preconditioner = fastest,
            .precision = is_stretched ? Precision::fp64 : Precision::fp32,
            .direct = grid.box ? DirectChoice::where_faster : DirectChoice::never};
  }
  SolverSettings settings = read_solver_settings(file, fastest);
  if (settings.direct == DirectChoice::always) {
    if (!grid.box) throw unsuited_to_direct_solver(place, "mesh.kind = \"box\" or \"blocks\"");
    return settings;
  }
  if (settings.preconditioner == PreconditionerType::block_multigrid && !grid.is_blocks) {
    throw InputError(place, fmt::format("'{}' chooses BlockMG, which needs a block grid", file),
                     "choose SmoothedAggregation, or mesh.kind = \"blocks\"");
  }
  if (settings.preconditioner == PreconditionerType::block_multigrid &&
      (is_stretched || (grid.box && aspect_ratio_of(*grid.box) > 16)))
    log::warning("{}: BlockMG converges slowly or not at all on cells this long: choose SmoothedAggregation", file);
  if (is_stretched && settings.has_algebraic_multigrid() && settings.precision == Precision::fp32)
    log::warning("{}: on cells this long, multigrid may need a 'Preconditioner Precision' of double", file);
  if (settings.stopping_rule) log::info("{}: a run stops each solve by [pressure] tolerance, not by AmgX's rule", file);
  return settings;
}

// clang-format off
std::vector<TableKeys> PressureSettings::keys() {
  return {{.name = "pressure", .physics = Physics::incompressible, .keys = {
            {.name = "solver", .type = KeyType::path, .otherwise = "the direct solver in a plain box; else CG with smoothed aggregation, or on blocks with BlockMG",
             .meaning = "A Stratimikos list or a bare MueLu list, as Teuchos XML, or AmgX settings."},
            {.name = "tolerance", .otherwise = fmt::format("the solver file's, or else {}", PressureSettings().tolerance),
             .limits = {.lowest = 0, .highest = 1, .is_open = true},
             .meaning = "A solve ends when the cells' net outflow is this share of the flow through them (root mean squares)."}}},
          {.name = "pressure", .physics = Physics::one_phase, .keys = {
            {.name = "damping_time", .unit = "s", .otherwise = "up to a quarter of the step", .limits = not_negative,
             .meaning = "The time scale of the Rhie-Chow interpolation, which prevents pressure checkerboarding; 0 turns it off."}}}};
}
// clang-format on

PressureSettings PressureSettings::read(const Tables& tables, const GridKind& grid) {
  const Section pressure = tables.one("pressure");
  const std::string file = pressure.has("solver") ? pressure.path("solver").string() : "";
  PressureSettings settings{choose_solver(grid, file, pressure.place_of("solver"))};
  DirectChoice& direct = settings.solver.direct;
  if (const std::string need = unmet_need(tables); !need.empty()) {
    if (direct == DirectChoice::always) throw unsuited_to_direct_solver(pressure.place_of("solver"), need);
    direct = DirectChoice::never;
  }
  const char* first_choice = direct == DirectChoice::where_faster ? "the direct solver where it suits, or else " : "";
  pressure.note("method", first_choice + describe(settings.solver));
  if (pressure.has("tolerance")) {
    settings.tolerance = pressure.number("tolerance");
  } else {
    settings.tolerance = settings.solver.tolerance.value_or(settings.tolerance);
    pressure.note("tolerance", fmt::format("{}", settings.tolerance));
  }
  pressure.note("norm", "the cells' net outflow over the flow through them, as root mean squares");
  settings.damping_time = pressure.optional_number("damping_time");
  return settings;
}

}  // namespace eddyline
