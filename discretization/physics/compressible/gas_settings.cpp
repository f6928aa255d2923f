#include "discretization/physics/compressible/gas_settings.hpp"

#include "discretization/boundaries/boundary_condition.hpp"
#include "discretization/input/tables.hpp"
#include "discretization/physics/compressible/initial_gas.hpp"

namespace eddyline {
namespace {

void read_initial_gas(const Section& initial, GasSettings& gas) {
  const Formula density = initial.value("density");
  const Formula pressure = initial.value("pressure");
  const VectorFormula velocity = initial.has("velocity") ? initial.field("velocity") : VectorFormula{};
  gas.initial = compressible::InitialGasFormulas{density, velocity, pressure};
  for (const auto& [key, function] :
       {std::pair("magnetic_field", &gas.magnetic_field), {"vector_potential", &gas.vector_potential}}) {
    if (initial.has(key)) *function = ComponentFormulas{initial.field(key, Variables::space)};
  }
}

void read_gas_scheme(const Section& section, GasSettings& gas) {
  gas.scheme = section.choice<GasScheme>("scheme");
  if (gas.scheme == GasScheme::mood) {
    if (gas.is_magnetic()) section.refuse("scheme", "must be \"muscl\" with a magnetic field");
    gas.degree = static_cast<int>(section.number("degree"));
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

// clang-format off
std::vector<TableKeys> GasSettings::keys() {
  constexpr Physics physics = Physics::compressible;
  return {{.name = "compressible", .physics = physics, .keys = {
            {.name = "gamma", .preset = "1.4", .limits = {.lowest = 1, .is_open = true},
             .meaning = "The ratio of the specific heats."},
            {.name = "scheme", .type = KeyType::choice, .preset = "\"muscl\"",
             .choices = {{"muscl", GasScheme::muscl}, {"mood", GasScheme::mood}},
             .meaning = "MUSCL-Hancock, of second order; or MOOD, of its degree plus one."},
            {.name = "degree", .type = KeyType::integer, .preset = "2", .limits = {1, 4},
             .meaning = "Of MOOD's polynomials."},
            {.name = "limiter", .type = KeyType::choice, .preset = "\"mc\"",
             .choices = {{"mc", Limiter::mc}, {"minmod", Limiter::minmod}},
             .meaning = "Monotonised central, or the more dissipative minmod. MOOD has it in troubled cells."},
            {.name = "flux", .type = KeyType::choice, .otherwise = "`hllc`, or with MHD `hlld`",
             .choices = {{"hllc", RiemannSolver::hllc}, {"hlld", RiemannSolver::hlld}, {"hll", RiemannSolver::hll},
                         {"rusanov", RiemannSolver::rusanov}},
             .meaning = "The Riemann solver. The last two smear contacts."},
            {.name = "gravity", .type = KeyType::vector, .unit = "m/s²", .otherwise = "zero",
             .meaning = "A uniform acceleration."}}},
          {.name = "initial", .physics = physics, .keys = {
            {.name = "density", .type = KeyType::value, .unit = "kg/m³", .otherwise = "required if compressible",
             .meaning = "The gas's density at t = 0."},
            {.name = "pressure", .type = KeyType::value, .unit = "Pa", .otherwise = "required if compressible",
             .meaning = "Its absolute pressure."},
            {.name = "magnetic_field", .type = KeyType::field, .unit = "√Pa", .otherwise = "none",
             .meaning = "Makes a compressible flow MHD. This and the velocity may then have three components in 2D."},
            {.name = "vector_potential", .type = KeyType::field, .unit = "√Pa m", .otherwise = "none",
             .meaning = "Likewise, and adds its curl to that field."}}},
          {.name = "boundary", .is_named = true, .physics = physics, .keys = {
            {.name = "density", .type = KeyType::value, .unit = "kg/m³", .otherwise = "required for a compressible inflow",
             .meaning = "Of the gas that it brings. This and the next two may depend on `t`."},
            {.name = "pressure", .type = KeyType::value, .unit = "Pa", .otherwise = "required for a compressible inflow",
             .meaning = "Likewise."},
            {.name = "magnetic_field", .type = KeyType::field, .unit = "√Pa", .otherwise = "required for an inflow with MHD",
             .meaning = "Likewise."}}}};
}
// clang-format on

GasSettings GasSettings::read(const Tables& tables, const GridKind& /*grid*/) {
  const Section time = tables.one("time");
  if (time.optional_number("cfl") > 1) time.refuse("cfl", "must be at most 1 for a compressible flow");
  GasSettings gas;
  read_initial_gas(tables.one("initial"), gas);
  const Section section = tables.one("compressible");
  gas.gamma = section.number("gamma");
  read_gas_scheme(section, gas);
  if (section.has("gravity")) gas.gravity = section.vector("gravity");
  if (gas.is_magnetic()) allow_three_components(section.transcript());
  return gas;
}

void GasSettings::read_boundary(const Section& boundary, std::optional<BoundaryCondition>& condition) const {
  if (!condition || !condition->is_inflow()) {
    for (const char* key : {"density", "pressure", "magnetic_field"}) boundary.refuse(key, "applies to an inflow only");
    return boundary.refuse("velocity",
                           "has no effect: a compressible flow has no viscosity, and slips along its walls");
  }
  if (!is_magnetic()) boundary.refuse("magnetic_field", "needs initial.magnetic_field, which may be zero");
  const Formula density = boundary.value("density", Variables::space_and_time);
  const Formula pressure = boundary.value("pressure", Variables::space_and_time);
  condition->density = {density, density.varies_in_time()};
  condition->absolute_pressure = {pressure, pressure.varies_in_time()};
  if (!is_magnetic()) return;
  condition->magnetic_field = to_function(boundary.field("magnetic_field"));
  allow_three_components(boundary.transcript());
}

}  // namespace eddyline
