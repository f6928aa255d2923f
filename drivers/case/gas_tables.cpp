#include "drivers/case/gas_tables.hpp"

#include <algorithm>

namespace eddyline {
namespace {

constexpr std::string_view needs_gas = "applies to a compressible flow only";
constexpr const char* gas_hint = "give [compressible] in the place of [fluid]";
constexpr std::string_view not_for_gas = "does not apply to a compressible flow";

void refuse_what_a_gas_lacks(const Tables& tables, const Case& definition) {
  for (const char* table : {"fluid", "liquid", "gas", "interface"})
    tables.refuse(table, "contradicts [compressible]", "a case has one fluid, two phases, or a compressible gas");
  if (!definition.mesh.is_blocks) {
    throw InputError(definition.mesh.place, "a compressible flow needs a block grid", "set mesh.kind = \"blocks\"");
  }
  for (const char* table : {"refine", "adapt"})
    tables.refuse(table, "cannot be used: a compressible flow needs a grid of one level", "raise mesh.cells");
  tables.refuse("solid", "cannot be used: a compressible flow needs a grid without solids");
  for (const char* table : {"turbulence", "pressure", "forces"}) tables.refuse(table, not_for_gas);
  tables.one("initial").refuse("perturbation", not_for_gas);
  const Section time = tables.one("time");
  time.refuse("scheme", not_for_gas, "choose with compressible.scheme");
  if (time.optional_number("cfl") > 1) time.refuse("cfl", "must be at most 1 for a compressible flow");
}

GasFunction gas_function(const Formula& density, const VectorFormula& velocity, const Formula& pressure,
                         const VectorFormula& field) {
  const VectorFunction u = to_function(velocity);
  const VectorFunction B = to_function(field);
  return {[=](const Vec3& x, Real t) {
            return GasValues{density(x, t), u.at(x, t), pressure(x, t), B.at(x, t)};
          },
          density.varies_in_time() || u.varies_in_time || pressure.varies_in_time() || B.varies_in_time};
}

void read_scheme(const Section& section, GasSettings& gas) {
  gas.scheme = section.choice<GasScheme>("scheme");
  if (gas.scheme == GasScheme::mood) {
    if (gas.is_magnetic()) section.refuse("scheme", "must be \"muscl\" with a magnetic field");
    gas.degree = static_cast<int>(section.number("degree"));
    if (gas.degree == 1) section.refuse("limiter", "has no effect: degree 1 falls back to first order at once");
  } else {
    section.refuse("degree", "applies to the scheme \"mood\" only");
  }
  gas.limiter = section.choice<Limiter>("limiter");
  gas.flux = gas.is_magnetic() ? RiemannSolver::hlld : RiemannSolver::hllc;
  if (!section.has("flux")) return section.note("flux", gas.is_magnetic() ? "\"hlld\"" : "\"hllc\"");
  if (section.says("flux", gas.is_magnetic() ? "hllc" : "hlld")) {
    section.refuse("flux", gas.is_magnetic() ? "knows no magnetic field" : "needs a magnetic field",
                   "leave it out, to get HLLD with a field and HLLC without");
  }
  gas.flux = section.choice<RiemannSolver>("flux");
}

/// In MHD, a flow in a plane has components across it.
void allow_three_components(Transcript& transcript) {
  std::erase_if(transcript.vectors, [](const Transcript::Vector& vector) {
    const std::string& key = vector.key.text;
    return vector.length == 3 && !key.starts_with("probes.") &&
           (key.ends_with(".velocity") || key.ends_with(".magnetic_field") || key.ends_with(".vector_potential"));
  });
}

}  // namespace

void read_gas(const Tables& tables, Case& definition) {
  const Section initial = tables.one("initial");
  if (!tables.has("compressible")) {
    for (const char* key : {"density", "pressure", "magnetic_field", "vector_potential"})
      initial.refuse(key, needs_gas, gas_hint);
    return;
  }
  refuse_what_a_gas_lacks(tables, definition);
  GasSettings& gas = definition.flow.compressible.emplace();
  const Formula density = initial.value("density");
  const Formula pressure = initial.value("pressure");
  gas.initial =
      gas_function(density, initial.has("velocity") ? initial.field("velocity") : VectorFormula{}, pressure, {});
  for (const auto& [key, function] :
       {std::pair("magnetic_field", &gas.magnetic_field), {"vector_potential", &gas.vector_potential}}) {
    if (initial.has(key))
      *function = [at = to_function(initial.field(key, Variables::space)).at](const Vec3& x) { return at(x, 0); };
  }

  const Section section = tables.one("compressible");
  gas.gamma = section.number("gamma");
  read_scheme(section, gas);
  if (section.has("gravity")) gas.gravity = section.vector("gravity");
}

void read_gas_boundaries(const Tables& tables, Case& definition) {
  const std::optional<GasSettings>& gas = definition.flow.compressible;
  for (const Section& boundary : tables.all("boundary")) {
    BoundaryEntry& entry = definition.boundary_named(boundary.own_name().text);
    const bool is_inflow = !entry.partner && entry.type == BoundaryType::inflow;
    for (const char* key : {"density", "pressure", "magnetic_field"}) {
      if (!gas) boundary.refuse(key, needs_gas, gas_hint);
      if (!is_inflow) boundary.refuse(key, "applies to an inflow only");
    }
    if (!gas) continue;
    if (!is_inflow) {
      boundary.refuse("velocity", "has no effect: a compressible flow has no viscosity, and slips along its walls");
      continue;
    }
    if (!gas->is_magnetic()) boundary.refuse("magnetic_field", "needs initial.magnetic_field, which may be zero");
    const Formula density = boundary.value("density", Variables::space_and_time);
    const Formula pressure = boundary.value("pressure", Variables::space_and_time);
    entry.options.gas = gas_function(density, entry.velocity, pressure,
                                     gas->is_magnetic() ? boundary.field("magnetic_field") : VectorFormula{});
  }
  if (gas && gas->is_magnetic()) allow_three_components(definition.transcript);
}

}  // namespace eddyline
