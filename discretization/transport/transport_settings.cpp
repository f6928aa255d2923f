#include "discretization/transport/transport_settings.hpp"

#include <fmt/core.h>

#include "discretization/input/tables.hpp"

namespace eddyline {
namespace {

constexpr std::string_view needs_scalar = "needs a table [scalar]";

}  // namespace

// clang-format off
std::vector<TableKeys> ConvectionSettings::keys() {
  return {{.name = "turbulence", .physics = Physics::one_phase, .keys = {
            {.name = "filter", .preset = fmt::format("{}", ConvectionSettings().filter), .limits = {0, 1},
             .meaning = "The strength of the fourth-difference filter of two-cell waves; 0 turns it off."},
            {.name = "upwind", .preset = "0", .limits = {0, 1},
             .meaning = "The share of upwind differences in convection at an extremum; less where a field is smooth."}}}};
}

std::vector<TableKeys> ScalarSettings::keys() {
  using enum KeyType;
  return {{.name = "scalar", .physics = Physics::one_phase, .keys = {
            {.name = "diffusivity", .unit = "m²/s", .limits = positive, .meaning = "The molecular diffusivity."},
            {.name = "turbulent_prandtl", .preset = fmt::format("{}", ScalarSettings().turbulent_prandtl), .limits = positive,
             .meaning = "The eddy viscosity over the eddy diffusivity."},
            {.name = "source", .type = value, .unit = "per s", .otherwise = "zero", .meaning = "What the fluid itself gains."},
            {.name = "buoyancy", .type = vector, .unit = "m/s² per unit", .otherwise = "zero",
             .meaning = "The acceleration for each unit above `reference`: gravity times minus the expansion coefficient."},
            {.name = "reference", .preset = "0", .meaning = "The value that has no buoyancy."}}},
          {.name = "initial", .physics = Physics::one_phase, .keys = {
            {.name = "scalar", .type = value, .otherwise = "the checkpoint's, or `scalar.reference`",
             .meaning = "The scalar at t = 0."}}},
          {.name = "boundary", .is_named = true, .physics = Physics::one_phase, .keys = {
            {.name = "scalar", .type = value, .otherwise = "required for an inflow with `[scalar]`",
             .meaning = "The scalar's value, on any boundary but an outflow."},
            {.name = "scalar_flux", .type = value, .unit = "units times m/s", .otherwise = "zero",
             .meaning = "Or its flux into the fluid, on a wall or a slip boundary. For heat, W/m² over ρ c_p."}}}};
}
// clang-format on

ConvectionSettings ConvectionSettings::read(const Tables& tables) {
  const Section turbulence = tables.one("turbulence");
  return {turbulence.optional_number("filter").value_or(ConvectionSettings().filter),
          turbulence.optional_number("upwind").value_or(0)};
}

std::optional<ScalarSettings> ScalarSettings::read(const Tables& tables) {
  const Section initial = tables.one("initial");
  if (!tables.has("scalar")) {
    initial.refuse("scalar", needs_scalar);
    return {};
  }
  const Section scalar = tables.one("scalar");
  ScalarSettings settings{scalar.number("diffusivity"), scalar.number("turbulent_prandtl")};
  if (scalar.has("source")) settings.source = scalar.value("source");
  if (scalar.has("buoyancy")) settings.buoyancy = scalar.vector("buoyancy");
  settings.reference = scalar.number("reference");
  if (initial.has("scalar")) settings.initial = initial.value("scalar");
  return settings;
}

void ScalarSettings::read_boundary(const Section& boundary, bool has_scalar,
                                   std::optional<BoundaryCondition>& condition) {
  for (const char* key : {"scalar", "scalar_flux"}) {
    if (!has_scalar) boundary.refuse(key, needs_scalar);
    if (!condition || condition->is_open()) boundary.refuse(key, "does not apply to an outflow or a periodic boundary");
  }
  if (!condition) return;
  if (boundary.has("scalar") || (has_scalar && condition->is_inflow())) {
    condition->scalar = {Robin::dirichlet(), boundary.value("scalar")};
    boundary.refuse("scalar_flux", "cannot be given where the scalar's value is");
  }
  if (boundary.has("scalar_flux")) condition->scalar.flux = boundary.value("scalar_flux");
}

}  // namespace eddyline
