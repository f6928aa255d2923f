#include "drivers/case/keys.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "discretization/flow/flow_settings.hpp"
#include "meshes/unstructured/boundaries.hpp"

namespace eddyline {
namespace {

using enum KeyType;

constexpr Limits positive{.lowest = 0, .is_open = true};
constexpr Limits not_negative{.lowest = 0};
constexpr Limits seeds{.lowest = 0, .highest = 1e6};
constexpr Limits angle{.lowest = 0, .highest = 180};
constexpr Limits share_of_a_face{.lowest = 0, .highest = 0.5, .is_open = true};

// clang-format off
TableKeys mesh_keys() {
  return {.name = "mesh", .keys = {
    {.name = "file", .type = path, .otherwise = "none: give `kind`",
     .meaning = "A Gmsh, VTU or legacy VTK file, an OpenFOAM polyMesh or case folder, or a partitioned mesh."},
    {.name = "kind", .type = choice, .otherwise = "none: give `file`",
     .choices = {{"box", MeshKind::box}, {"blocks", MeshKind::blocks}},
     .meaning = "A box as an unstructured mesh, or as a block grid. Its sides are named `xmin` to `zmax`."},
    {.name = "lower", .type = vector, .unit = "m", .otherwise = "required for a box",
     .meaning = "The corner of the box with the least coordinates."},
    {.name = "upper", .type = vector, .unit = "m", .otherwise = "required for a box",
     .meaning = "The corner of the box with the greatest coordinates."},
    {.name = "cells", .type = counts, .otherwise = "required for a box", .limits = {1, 1e9},
     .meaning = "The number of cells along each axis of the box. For blocks, multiples of 8."},
    {.name = "periodic", .type = choices, .preset = "[]", .choices = {{"x", 0}, {"y", 1}, {"z", 2}},
     .meaning = "The axes along which the box is periodic."},
    {.name = "grading", .type = vector, .otherwise = "uniform", .limits = positive,
     .meaning = "Along each axis of the box, the width of the middle cell over that of the two at the ends. "
                "Not for blocks."},
    {.name = "periodic_tolerance", .preset = fmt::format("{}", default_periodic_tolerance), .limits = share_of_a_face,
     .meaning = "How far the periodic faces of a file may be from matching, as a share of their size."},
    {.name = "scale", .preset = "1", .limits = positive,
     .meaning = "Multiplies the mesh's coordinates. Formulas, solids and probes use the scaled ones."},
    {.name = "refine", .type = integer, .preset = "0", .limits = {0, 15},
     .meaning = "Halves every edge that many times. New points do not follow curved walls."}}};
}

TableKeys solid_keys() {
  return {.name = "solid", .is_named = true, .keys = {
    {.name = "file", .type = path, .otherwise = "none: give `inside`",
     .meaning = "An STL file, ASCII or binary. In 2D the solid is its section halfway up along z."},
    {.name = "scale", .preset = "1", .limits = positive, .meaning = "Multiplies the file's coordinates."},
    {.name = "rotate", .type = angles, .unit = "degrees", .otherwise = "zero",
     .meaning = "Then turns it about the x, the y and the z axis, in that order; in 2D about z."},
    {.name = "translate", .type = vector, .unit = "m", .otherwise = "zero", .meaning = "Then moves it."},
    {.name = "inside", .type = formula, .otherwise = "none: give `file`",
     .meaning = "Negative inside the solid, and positive in the fluid."}}};
}

TableKeys refine_keys() {
  return {.name = "refine", .is_named = true, .keys = {
    {.name = "level", .type = integer, .limits = {1, 15}, .meaning = "How often the box's cells are halved."},
    {.name = "lower", .type = vector, .unit = "m", .otherwise = "none",
     .meaning = "The region is a box, and this its corner with the least coordinates."},
    {.name = "upper", .type = vector, .unit = "m", .otherwise = "required with `lower`",
     .meaning = "Its corner with the greatest coordinates."},
    {.name = "where", .type = condition, .otherwise = "none",
     .meaning = "The region is the cells at whose centres the condition holds."},
    {.name = "solid", .type = name, .otherwise = "none", .meaning = "The region lies around this solid's surface."},
    {.name = "distance", .unit = "m", .preset = "0", .limits = not_negative,
     .meaning = "How far it reaches from that surface."}}};
}

TableKeys adapt_keys() {
  return {.name = "adapt", .keys = {
    {.name = "level", .type = integer, .limits = {1, 15}, .meaning = "How often the box's cells are halved at most."},
    {.name = "interface", .type = flag, .otherwise = "true with two phases",
     .meaning = "Whether the cells around the interface have that level."},
    {.name = "vorticity", .unit = "m/s", .otherwise = "none; required with one phase", .limits = positive,
     .meaning = "Cells are split where the vorticity times their size is above this, and merged below a third of it."},
    {.name = "every", .type = integer, .preset = "4", .limits = {1, 1e9},
     .meaning = "The steps between two looks at whether the grid still suits the flow."}}};
}

TableKeys phase_keys(std::string_view phase) {
  return {.name = phase, .keys = {
    {.name = "density", .unit = "kg/m³", .limits = positive, .meaning = "The phase's density."},
    {.name = "viscosity", .unit = "m²/s", .limits = not_negative, .meaning = "Its kinematic viscosity."}}};
}

TableKeys interface_keys() {
  return {.name = "interface", .keys = {
    {.name = "surface_tension", .unit = "N/m", .preset = "0", .limits = not_negative,
     .meaning = "Between the liquid and the gas."},
    {.name = "gravity", .type = vector, .unit = "m/s²", .otherwise = "zero",
     .meaning = "It has no part along a periodic axis."},
    {.name = "contact_angle", .unit = "degrees", .preset = "90", .limits = angle,
     .meaning = "Of the walls that give none of their own, measured through the liquid."}}};
}

TableKeys fluid_keys() {
  return {.name = "fluid", .keys = {
    {.name = "viscosity", .unit = "m²/s", .limits = not_negative, .meaning = "The kinematic viscosity."},
    {.name = "force", .type = field, .unit = "m/s²", .otherwise = "zero", .meaning = "A body force per unit mass."},
    {.name = "bulk_velocity", .type = vector, .unit = "m/s", .otherwise = "none",
     .meaning = "A uniform force along it holds the fluid's mean velocity in that direction."}}};
}

TableKeys scalar_keys() {
  return {.name = "scalar", .keys = {
    {.name = "diffusivity", .unit = "m²/s", .limits = positive, .meaning = "The molecular diffusivity."},
    {.name = "turbulent_prandtl", .preset = fmt::format("{}", ScalarSettings().turbulent_prandtl), .limits = positive,
     .meaning = "The eddy viscosity over the eddy diffusivity."},
    {.name = "source", .type = value, .unit = "per s", .otherwise = "zero", .meaning = "What the fluid itself gains."},
    {.name = "buoyancy", .type = vector, .unit = "m/s² per unit", .otherwise = "zero",
     .meaning = "The acceleration for each unit above `reference`: gravity times minus the expansion coefficient."},
    {.name = "reference", .preset = "0", .meaning = "The value that has no buoyancy."}}};
}

TableKeys compressible_keys() {
  return {.name = "compressible", .keys = {
    {.name = "gamma", .preset = "1.4", .limits = {.lowest = 1, .is_open = true}, .meaning = "The ratio of the specific heats."},
    {.name = "scheme", .type = choice, .preset = "\"muscl\"",
     .choices = {{"muscl", GasScheme::muscl}, {"mood", GasScheme::mood}},
     .meaning = "MUSCL-Hancock, of second order; or MOOD, of its degree plus one."},
    {.name = "degree", .type = integer, .preset = "2", .limits = {1, 4}, .meaning = "Of MOOD's polynomials."},
    {.name = "limiter", .type = choice, .preset = "\"mc\"", .choices = {{"mc", Limiter::mc}, {"minmod", Limiter::minmod}},
     .meaning = "Monotonised central, or the more dissipative minmod. MOOD has it in troubled cells."},
    {.name = "flux", .type = choice, .otherwise = "`hllc`, or with MHD `hlld`",
     .choices = {{"hllc", RiemannSolver::hllc}, {"hlld", RiemannSolver::hlld}, {"hll", RiemannSolver::hll},
                 {"rusanov", RiemannSolver::rusanov}},
     .meaning = "The Riemann solver. The last two smear contacts."},
    {.name = "gravity", .type = vector, .unit = "m/s²", .otherwise = "zero", .meaning = "A uniform acceleration."}}};
}

TableKeys turbulence_keys() {
  return {.name = "turbulence", .keys = {
    {.name = "model", .type = choice, .preset = "\"none\"",
     .choices = {{"none", EddyModel::none}, {"wale", EddyModel::wale}, {"smagorinsky", EddyModel::smagorinsky},
                 {"vreman", EddyModel::vreman}, {"dynamic", EddyModel::dynamic}},
     .meaning = "The eddy viscosity."},
    {.name = "constant",
     .otherwise = fmt::format("{} (WALE), {} (Smagorinsky), {} (Vreman)", default_constant(EddyModel::wale),
                              default_constant(EddyModel::smagorinsky), default_constant(EddyModel::vreman)),
     .limits = not_negative, .meaning = "The model's constant. The dynamic model finds its own."},
    {.name = "upwind", .preset = "0", .limits = {0, 1},
     .meaning = "The share of upwind differences in convection where a field zigzags; less where it is smooth."}}};
}

TableKeys initial_keys() {
  return {.name = "initial", .keys = {
    {.name = "velocity", .type = field, .unit = "m/s", .otherwise = "zero",
     .meaning = "The velocity at t = 0. An incompressible run makes it free of divergence."},
    {.name = "scalar", .type = value, .otherwise = "the checkpoint's, or `scalar.reference`",
     .meaning = "The scalar at t = 0."},
    {.name = "checkpoint", .type = path, .otherwise = "none",
     .meaning = "A checkpoint of any mesh of the same region, whose fields take the place of those two."},
    {.name = "perturbation", .type = value, .unit = "m/s", .otherwise = "none",
     .meaning = "Adds random eddies to the velocity, with this root mean square in each component."},
    {.name = "perturbation_length", .unit = "m", .otherwise = "required with `perturbation`", .limits = positive,
     .meaning = "The wavelength of the largest of them. The smallest have a quarter of it."},
    {.name = "seed", .type = integer, .preset = "0", .limits = seeds, .meaning = "Each seed gives other eddies."},
    {.name = "liquid", .type = formula, .otherwise = "required with two phases",
     .meaning = "Negative in the liquid at t = 0, and positive in the gas."},
    {.name = "density", .type = value, .unit = "kg/m³", .otherwise = "required if compressible",
     .meaning = "The gas's density at t = 0."},
    {.name = "pressure", .type = value, .unit = "Pa", .otherwise = "required if compressible",
     .meaning = "Its absolute pressure."},
    {.name = "magnetic_field", .type = field, .unit = "√Pa", .otherwise = "none",
     .meaning = "Makes a compressible flow MHD. This and the velocity may then have three components in 2D."},
    {.name = "vector_potential", .type = field, .unit = "√Pa m", .otherwise = "none",
     .meaning = "Likewise, and adds its curl to that field."}}};
}

TableKeys boundary_keys() {
  return {.name = "boundary", .is_named = true, .keys = {
    {.name = "type", .type = choice,
     .choices = {{"wall", BoundaryType::wall}, {"slip", BoundaryType::slip}, {"inflow", BoundaryType::inflow},
                 {"outflow", BoundaryType::outflow}, {"periodic", periodic_type}},
     .meaning = "The boundary condition."},
    {.name = "velocity", .type = field, .unit = "m/s", .otherwise = "zero for a wall; required for an inflow",
     .meaning = "The velocity of a wall or an inflow."},
    {.name = "wall_model", .type = flag, .preset = "false",
     .meaning = "Whether a wall's shear follows from the law of the wall."},
    {.name = "fluctuation", .type = field, .unit = "m/s", .otherwise = "none",
     .meaning = "Makes an inflow turbulent, with this root mean square in each component. It cannot depend on `t`."},
    {.name = "fluctuation_length", .unit = "m", .otherwise = "required with `fluctuation`", .limits = positive,
     .meaning = "The wavelength of the largest eddies. The smallest have a quarter of it."},
    {.name = "seed", .type = integer, .preset = "0", .limits = seeds, .meaning = "Each seed gives other eddies."},
    {.name = "scalar", .type = value, .otherwise = "required for an inflow with `[scalar]`",
     .meaning = "The scalar's value, on any boundary but an outflow."},
    {.name = "scalar_flux", .type = value, .unit = "units times m/s", .otherwise = "zero",
     .meaning = "Or its flux into the fluid, on a wall or a slip boundary. For heat, W/m² over ρ c_p."},
    {.name = "density", .type = value, .unit = "kg/m³", .otherwise = "required for a compressible inflow",
     .meaning = "Of the gas that it brings. This and the next two may depend on `t`."},
    {.name = "pressure", .type = value, .unit = "Pa", .otherwise = "required for a compressible inflow",
     .meaning = "Likewise."},
    {.name = "magnetic_field", .type = field, .unit = "√Pa", .otherwise = "required for an inflow with MHD",
     .meaning = "Likewise."},
    {.name = "liquid", .type = formula, .otherwise = "required for an inflow with two phases",
     .meaning = "Negative where the inflow brings liquid, and positive where it brings gas. It may depend on `t`."},
    {.name = "contact_angle", .unit = "degrees", .otherwise = "`interface.contact_angle`", .limits = angle,
     .meaning = "With two phases, of a wall or a slip boundary."},
    {.name = "partner", .type = name, .otherwise = "required if periodic",
     .meaning = "The boundary that a periodic one is joined to."},
    {.name = "tolerance", .otherwise = "`mesh.periodic_tolerance`", .limits = share_of_a_face,
     .meaning = "How far the faces of a periodic pair may be from matching, as a share of their size."},
    {.name = "where", .type = condition, .otherwise = "the mesh's boundary NAME",
     .meaning = "Gives this boundary the boundary faces at whose centres the condition holds."}}};
}

TableKeys time_keys() {
  return {.name = "time", .keys = {
    {.name = "end", .unit = "s", .limits = positive, .meaning = "The time at which the run ends."},
    {.name = "step", .unit = "s", .otherwise = "automatic", .limits = positive, .meaning = "A fixed time step."},
    {.name = "cfl", .otherwise = "the scheme's own", .limits = positive,
     .meaning = "The Courant number of the automatic step."},
    {.name = "max_steps", .type = integer, .otherwise = "no limit", .limits = {0, 1e15},
     .meaning = "Stops the run at this step, counted from t = 0."},
    {.name = "scheme", .type = choice, .preset = "\"rk4\"",
     .choices = {{"rk4", TimeScheme::rk4}, {"rk3", TimeScheme::rk3}, {"ab2", TimeScheme::ab2}},
     .meaning = "Runge-Kutta 4 with one pressure solve a step, Runge-Kutta 3 with three, or Adams-Bashforth 2."}}};
}

TableKeys pressure_keys() {
  return {.name = "pressure", .keys = {
    {.name = "solver", .type = path, .otherwise = "CG with MueLu; on blocks with BlockMG",
     .meaning = "A Stratimikos list or a bare MueLu list, as Teuchos XML, or AmgX settings."},
    {.name = "tolerance", .otherwise = fmt::format("the solver file's, or else {}", default_pressure_tolerance),
     .limits = {.lowest = 0, .highest = 1, .is_open = true},
     .meaning = "A solve ends when the cells' net outflow is this share of the flow through them (root mean squares)."},
    {.name = "damping_time", .unit = "s", .otherwise = "a quarter of the step", .limits = not_negative,
     .meaning = "Couples the face fluxes to the pressure, which damps its checkerboard; 0 turns that off."}}};
}

TableKeys forces_keys() {
  return {.name = "forces", .is_named = true, .keys = {
    {.name = "boundary", .type = names, .meaning = "The boundaries that the force acts on."},
    {.name = "velocity", .unit = "m/s", .limits = positive, .meaning = "The reference speed U."},
    {.name = "area", .unit = "m², or m in 2D", .limits = positive, .meaning = "The reference area A."},
    {.name = "drag_direction", .type = vector, .otherwise = "along x", .meaning = "Of any length but zero."},
    {.name = "lift_direction", .type = vector, .otherwise = "along y", .meaning = "Of any length but zero."}}};
}

TableKeys probes_keys() {
  return {.name = "probes", .keys = {
    {.name = Key::any_name, .type = vector, .unit = "m", .otherwise = "no probes",
     .meaning = "A point at which velocity and pressure are recorded at every step."}}};
}

TableKeys statistics_keys() {
  return {.name = "statistics", .keys = {
    {.name = "start", .unit = "s", .preset = "0", .limits = not_negative, .meaning = "The means are from this time on."},
    {.name = "every", .type = integer, .preset = "4", .limits = {1, 1e9}, .meaning = "The steps between two samples."},
    {.name = "homogeneous", .type = choices, .preset = "[]", .choices = {{"x", 0}, {"y", 1}, {"z", 2}},
     .meaning = "The axes along which the means are taken too."}}};
}

TableKeys line_keys() {
  return {.name = "line", .is_named = true, .keys = {
    {.name = "from", .type = vector, .unit = "m", .meaning = "Its first point."},
    {.name = "to", .type = vector, .unit = "m", .meaning = "Its last."},
    {.name = "points", .type = integer, .preset = "51", .limits = {2, 1e4},
     .meaning = "They are evenly spaced. Those outside the fluid are left out."}}};
}

TableKeys plane_keys() {
  return {.name = "plane", .is_named = true, .keys = {
    {.name = "point", .type = vector, .unit = "m", .meaning = "Any point of the plane."},
    {.name = "normal", .type = vector, .meaning = "Of any length but zero."}}};
}

TableKeys output_keys() {
  return {.name = "output", .keys = {
    {.name = "every", .unit = "s", .otherwise = "the last state only", .limits = positive,
     .meaning = "Writes the fields at t = 0 and at the multiples of this time."},
    {.name = "fields", .type = flag, .preset = "true", .meaning = "Whether fields are written at all."},
    {.name = "walls", .type = flag, .otherwise = "true with `[statistics]`",
     .meaning = "Whether the pressure, the shear and y+ on each wall are written."},
    {.name = "budget", .type = flag, .preset = "false", .meaning = "Whether the history has the energy budget."},
    {.name = "checkpoint_every", .unit = "s", .otherwise = "none", .limits = positive,
     .meaning = "Writes a checkpoint at the multiples of this time."},
    {.name = "checkpoint_minutes", .preset = "15", .limits = positive,
     .meaning = "Also writes one when this much wall time has passed without any."},
    {.name = "checkpoint", .type = flag, .preset = "true",
     .meaning = "Whether checkpoints are written. A run that a signal or the wall limit stops writes one anyway."}}};
}
// clang-format on

}  // namespace

std::string Limits::describe() const {
  if (std::isinf(lowest)) return {};
  if (std::isinf(highest)) return is_open ? fmt::format("above {:g}", lowest) : fmt::format("at least {:g}", lowest);
  return is_open ? fmt::format("above {:g} and below {:g}", lowest, highest)
                 : fmt::format("from {:g} to {:g}", lowest, highest);
}

std::vector<std::string> Key::words() const {
  std::vector<std::string> all(choices.size());
  std::ranges::transform(choices, all.begin(), &Choice::word);
  return all;
}

const Key* TableKeys::find(std::string_view key) const {
  const auto found =
      std::ranges::find_if(keys, [&](const Key& other) { return other.name == key || other.name == Key::any_name; });
  return found == keys.end() ? nullptr : &*found;
}

const std::vector<TableKeys>& case_tables() {
  static const std::vector<TableKeys> tables{
      mesh_keys(),       solid_keys(),         refine_keys(),     adapt_keys(),     fluid_keys(),
      scalar_keys(),     phase_keys("liquid"), phase_keys("gas"), interface_keys(), compressible_keys(),
      turbulence_keys(), initial_keys(),       boundary_keys(),   time_keys(),      pressure_keys(),
      forces_keys(),     probes_keys(),        statistics_keys(), line_keys(),      plane_keys(),
      output_keys()};
  return tables;
}

const TableKeys* find_table(std::string_view table) {
  const auto found = std::ranges::find(case_tables(), table, &TableKeys::name);
  return found == case_tables().end() ? nullptr : &*found;
}

std::string homes_of(std::string_view key) {
  std::string homes;
  for (const TableKeys& table : case_tables()) {
    if (std::ranges::count(table.keys, key, &Key::name) == 0) continue;
    homes += fmt::format("{}[{}{}]", homes.empty() ? "" : " or ", table.name, table.is_named ? ".NAME" : "");
  }
  return homes;
}

}  // namespace eddyline
