#include "drivers/case/phase_tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "core/math/random.hpp"

namespace eddyline {
namespace {

constexpr std::string_view needs_phases = "applies to two phases only";
constexpr const char* phases_hint = "give [liquid] and [gas] in the place of [fluid]";

Phase read_phase(const Section& phase) { return {phase.number("density"), phase.number("viscosity")}; }

/// A comparison is negative nowhere. It shows by being 0 at some of many points, and 1 at the others.
MovingRegion region_of(const Formula& formula, const MeshSource& mesh) {
  std::set<Real> values;
  for (int sample = 0; sample < 1000 && formula.varies_in_space(); ++sample) {
    Vec3 x{};
    for (int axis = 0; axis < mesh.box->dimension; ++axis)
      x[axis] =
          mesh.scale * std::lerp(mesh.box->lower[axis], mesh.box->upper[axis], std::abs(random_number(axis, sample)));
    const Real value = formula(x);
    values.insert(value == 0 || value == 1 ? value : 2);
  }
  if (values.contains(0) && !values.contains(2)) {
    throw InputError(
        formula.place(),
        fmt::format("\"{}\" gives only 0 or 1, as a comparison does, so it is negative nowhere", formula.text()),
        "the liquid is where its formula is negative: for \"y < 0.5\" write \"y - 0.5\"");
  }
  return {formula, formula.varies_in_time()};
}

}  // namespace

void read_phases(const Tables& tables, Case& definition) {
  constexpr std::array names{"liquid", "gas", "interface"};
  const auto given = std::ranges::find_if(names, [&](const char* name) { return tables.has(name); });
  if (given == names.end()) return tables.one("initial").refuse("liquid", needs_phases, phases_hint);
  if (tables.has("fluid")) {
    throw InputError(tables.one(*given).place_of("density"), fmt::format("[fluid] contradicts [{}]", *given),
                     "a case has either one fluid or two phases");
  }
  if (!definition.mesh.is_blocks) {
    throw InputError(definition.mesh.place, "two phases need a block grid", "set mesh.kind = \"blocks\"");
  }
  tables.one("time").refuse("scheme", "does not apply to two phases, which have a scheme of their own");
  if (tables.one("time").optional_number("cfl") > 0.5)
    tables.one("time").refuse("cfl", "must be at most 0.5 with two phases, or the fraction leaves its bounds");
  tables.one("pressure").refuse("damping_time", "does not apply to two phases, where it is the step");

  TwoPhaseSettings& phases = definition.flow.phases.emplace();
  phases.liquid = read_phase(tables.one("liquid"));
  phases.gas = read_phase(tables.one("gas"));
  const Section interface = tables.one("interface");
  phases.surface_tension = interface.number("surface_tension");
  if (interface.has("gravity")) phases.gravity = interface.vector("gravity");
  definition.gravity_place = interface.place_of("gravity");
  phases.initial_liquid = region_of(tables.one("initial").formula("liquid"), definition.mesh);
}

void read_wetting(const Tables& tables, Case& definition) {
  const auto is_wall = [](const BoundaryEntry& entry) {
    return !entry.partner && (entry.type == BoundaryType::wall || entry.type == BoundaryType::slip);
  };
  const Real common_angle = definition.flow.phases ? tables.one("interface").number("contact_angle") : 90;
  for (BoundaryEntry& entry : definition.boundaries) {
    if (!entry.partner && entry.type == BoundaryType::wall) entry.contact_angle = common_angle;
  }
  for (const Section& boundary : tables.all("boundary")) {
    if (!definition.flow.phases) {
      for (const char* key : {"liquid", "contact_angle"}) boundary.refuse(key, needs_phases, phases_hint);
      continue;
    }
    BoundaryEntry& entry = definition.boundary_named(boundary.own_name().text);
    if (!is_wall(entry)) boundary.refuse("contact_angle", "applies to a wall or a slip boundary only");
    entry.contact_angle = boundary.optional_number("contact_angle").value_or(entry.contact_angle);
    if (entry.type != BoundaryType::inflow) {
      boundary.refuse("liquid", "applies to an inflow only");
    } else {
      entry.liquid = region_of(boundary.formula("liquid", Variables::space_and_time), definition.mesh);
    }
  }
}

}  // namespace eddyline
