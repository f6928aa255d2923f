#include "discretization/physics/two_phase/phase_settings.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "core/math/random.hpp"
#include "discretization/input/tables.hpp"

namespace eddyline {
namespace {

Phase read_phase(const Section& phase) { return {phase.number("density"), phase.number("viscosity")}; }

/// A comparison is negative nowhere. It shows by being 0 at some of many points, and 1 at the others.
UnsteadyFunction region_of(const Formula& formula, const Box& box) {
  std::set<Real> values;
  for (int sample = 0; sample < 1000 && formula.varies_in_space(); ++sample) {
    Vec3 x{};
    for (int axis = 0; axis < box.dimension; ++axis)
      x[axis] = std::lerp(box.lower[axis], box.upper[axis], std::abs(random_number(axis, sample)));
    const Real value = formula(x);
    values.insert(value == 0 || value == 1 ? value : 2);
  }
  if (values.contains(0) && !values.contains(2)) {
    throw InputError(
        formula.place(),
        fmt::format("{} gives only 0 or 1, as a comparison does, so it is negative nowhere", formula.quoted()),
        "the liquid is where its formula is negative: for \"y < 0.5\" write \"y - 0.5\"");
  }
  return {formula, formula.varies_in_time()};
}

}  // namespace

// clang-format off
std::vector<TableKeys> TwoPhaseSettings::keys() {
  constexpr Limits angle{.lowest = 0, .highest = 180};
  constexpr Physics physics = Physics::two_phases;
  const std::vector<Key> phase{
      {.name = "density", .unit = "kg/m³", .limits = positive, .meaning = "The phase's density."},
      {.name = "viscosity", .unit = "m²/s", .limits = not_negative, .meaning = "Its kinematic viscosity."}};
  return {{.name = "liquid", .physics = physics, .keys = phase},
          {.name = "gas", .physics = physics, .keys = phase},
          {.name = "interface", .physics = physics, .keys = {
            {.name = "surface_tension", .unit = "N/m", .preset = "0", .limits = not_negative,
             .meaning = "Between the liquid and the gas."},
            {.name = "gravity", .type = KeyType::vector, .unit = "m/s²", .otherwise = "zero",
             .meaning = "It has no part along a periodic axis."},
            {.name = "contact_angle", .unit = "degrees", .preset = "90", .limits = angle,
             .meaning = "Of the walls that give none of their own, measured through the liquid."}}},
          {.name = "initial", .physics = physics, .keys = {
            {.name = "liquid", .type = KeyType::formula, .otherwise = "required with two phases",
             .meaning = "Negative in the liquid at t = 0, and positive in the gas."}}},
          {.name = "boundary", .is_named = true, .physics = physics, .keys = {
            {.name = "liquid", .type = KeyType::formula, .otherwise = "required for an inflow with two phases",
             .meaning = "Negative where the inflow brings liquid, and positive where it brings gas. It may depend on `t`."},
            {.name = "level", .unit = "m", .otherwise = "with an inflow, where the initial surface meets the outflow",
             .meaning = "Of the liquid beyond an outflow: the height of its surface above the origin, against gravity."},
            {.name = "contact_angle", .unit = "degrees", .otherwise = "`interface.contact_angle`", .limits = angle,
             .meaning = "Of a wall or a slip boundary."}}}};
}
// clang-format on

TwoPhaseSettings TwoPhaseSettings::read(const Tables& tables, const GridKind& grid) {
  const Section time = tables.one("time");
  if (time.optional_number("cfl") > 0.5)
    time.refuse("cfl", "must be at most 0.5 with two phases, or the fraction leaves its bounds");

  TwoPhaseSettings phases{read_phase(tables.one("liquid")), read_phase(tables.one("gas"))};
  const Section interface = tables.one("interface");
  phases.surface_tension = interface.number("surface_tension");
  if (interface.has("gravity")) phases.gravity = interface.vector("gravity");
  phases.gravity_place = interface.place_of("gravity");
  phases.contact_angle = interface.number("contact_angle");
  phases.initial_liquid = region_of(tables.one("initial").formula("liquid"), *grid.box);
  return phases;
}

void TwoPhaseSettings::read_boundary(const Section& boundary, const GridKind& grid,
                                     std::optional<BoundaryCondition>& condition) const {
  if (!condition || !condition->is_closed())
    boundary.refuse("contact_angle", "applies to a wall or a slip boundary only");
  if (!condition || !condition->is_inflow()) boundary.refuse("liquid", "applies to an inflow only");
  if (!condition || !condition->is_open()) boundary.refuse("level", "applies to an outflow only");
  if (norm(gravity) == 0) boundary.refuse("level", "needs interface.gravity");
  if (!condition) return;
  condition->level = boundary.optional_number("level");
  condition->contact_angle =
      boundary.optional_number("contact_angle").value_or(condition->is_wall() ? contact_angle : 90);
  if (condition->is_inflow())
    condition->liquid = region_of(boundary.formula("liquid", Variables::space_and_time), *grid.box);
}

}  // namespace eddyline
