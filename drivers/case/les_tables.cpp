#include "drivers/case/les_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/log.hpp"

namespace eddyline {
namespace {

constexpr std::string_view needs_scalar = "needs a table [scalar]";

/// The eddies that belong to the key `size`, if that is given.
std::optional<Eddies> read_eddies(const Section& section, const std::string& size) {
  const std::string length = size + "_length";
  if (section.has(size)) return Eddies{section.number(length), static_cast<std::uint64_t>(section.number("seed"))};
  for (const std::string& key : {length, std::string("seed")}) section.refuse(key, "has no effect without " + size);
  return {};
}

void refuse_what_needs_one_density(const Tables& tables) {
  constexpr std::string_view reason = "applies to one incompressible phase only";
  for (const char* table : {"scalar", "statistics", "line"}) tables.refuse(table, reason);
  const Section turbulence = tables.one("turbulence");
  if (turbulence.says("model", "dynamic")) turbulence.refuse("model", "cannot be dynamic with two phases");
  turbulence.refuse("upwind", reason);
  for (const char* key : {"scalar", "checkpoint"}) tables.one("initial").refuse(key, reason);
  for (const char* key : {"walls", "budget"}) tables.one("output").refuse(key, reason);
  for (const Section& boundary : tables.all("boundary")) {
    for (const char* key : {"wall_model", "fluctuation", "fluctuation_length", "seed", "scalar", "scalar_flux"})
      boundary.refuse(key, reason);
  }
}

ScalarSettings read_scalar(const Section& scalar) {
  ScalarSettings settings{scalar.number("diffusivity"), scalar.number("turbulent_prandtl")};
  if (scalar.has("source")) settings.source = scalar.value("source");
  if (scalar.has("buoyancy")) settings.buoyancy = scalar.vector("buoyancy");
  settings.reference = scalar.number("reference");
  return settings;
}

void read_start(const Section& initial, Case& definition) {
  if (initial.has("checkpoint")) {
    initial.refuse("velocity", "contradicts initial.checkpoint",
                   "keep one of the two; --set 'initial={checkpoint=\"FILE\"}' replaces the whole table");
    definition.earlier_run = {initial.unchecked_path("checkpoint"), initial.place_of("checkpoint")};
  }
  std::optional<ScalarSettings>& scalar = definition.flow.scalar;
  if (!scalar) return initial.refuse("scalar", needs_scalar);
  if (initial.has("scalar")) scalar->initial = initial.value("scalar");
}

void read_boundary_scalar(const Section& boundary, bool has_scalar, BoundaryEntry& entry) {
  const bool is_inflow = !entry.partner && entry.type == BoundaryType::inflow;
  for (const char* key : {"scalar", "scalar_flux"}) {
    if (!has_scalar) boundary.refuse(key, needs_scalar);
    if (entry.partner || entry.type == BoundaryType::outflow)
      boundary.refuse(key, "does not apply to an outflow or a periodic boundary");
  }
  if (boundary.has("scalar") || (has_scalar && is_inflow)) {
    entry.options.scalar = boundary.value("scalar");
    boundary.refuse("scalar_flux", "cannot be given where the scalar's value is");
  }
  if (boundary.has("scalar_flux")) entry.options.scalar_flux = boundary.value("scalar_flux");
}

void read_boundary_options(const Section& boundary, const FlowSettings& flow, BoundaryEntry& entry) {
  if (boundary.has("wall_model") && boundary.flag("wall_model")) {
    if (entry.partner || entry.type != BoundaryType::wall) boundary.refuse("wall_model", "applies to a wall only");
    if (flow.viscosity == 0) boundary.refuse("wall_model", "needs a fluid with viscosity");
    entry.options.has_wall_model = true;
  }
  if (entry.partner || entry.type != BoundaryType::inflow) boundary.refuse("fluctuation", "applies to an inflow only");
  if (const std::optional<Eddies> eddies = read_eddies(boundary, "fluctuation")) {
    entry.options.fluctuation = {to_function(boundary.field("fluctuation", Variables::space)), *eddies};
  }
  read_boundary_scalar(boundary, flow.scalar.has_value(), entry);
}

void warn_unless_even(const RefineEntry& entry, const MeshSource& mesh, int axis) {
  const auto* region = std::get_if<Bounds>(&entry.region);
  if (region != nullptr && region->lower[axis] <= mesh.scale * mesh.box->lower[axis] &&
      region->upper[axis] >= mesh.scale * mesh.box->upper[axis])
    return;
  log::warning(
      "{}: unless this refinement is the same all along {}, each level is averaged over its own part of that "
      "homogeneous axis",
      to_string(entry.name.place), "xyz"[axis]);
}

StatisticsSettings read_statistics(const Section& statistics, const Case& definition) {
  if (definition.adapt) {
    throw InputError(statistics.place_of("start"),
                     "[statistics] needs a grid that stays the same, and contradicts [adapt]",
                     "refine with [refine.NAME]");
  }
  StatisticsSettings settings{statistics.number("start"), static_cast<long>(statistics.number("every"))};
  for (const int axis : statistics.choices("homogeneous")) {
    settings.homogeneous[axis] = true;
    for (const RefineEntry& entry : definition.refinements) warn_unless_even(entry, definition.mesh, axis);
  }
  if (settings.start >= definition.time.end) {
    log::warning("{}: the statistics do not start before time.end, so the last state stands in for their means",
                 to_string(statistics.place_of("start")));
  }
  return settings;
}

Line read_line(const Section& section) {
  const Name name = section.own_name();
  if (name.text == "mean") {
    throw InputError(name.place, "a line cannot be named 'mean'", "that is the profile of statistics.homogeneous");
  }
  Line line{name.text, section.vector("from"), section.vector("to"), static_cast<int>(section.number("points"))};
  if (norm(line.to - line.from) == 0) section.refuse("to", "is the same point as its 'from'");
  return line;
}

}  // namespace

void read_les(const Tables& tables, Case& definition) {
  FlowSettings& flow = definition.flow;
  const Section initial = tables.one("initial");
  if (const std::optional<Eddies> eddies = read_eddies(initial, "perturbation")) {
    flow.perturbation = {initial.value("perturbation"), *eddies};
  }
  for (const Section& plane : tables.all("plane")) {
    definition.planes.push_back({plane.own_name(), plane.vector("point"), plane.direction("normal")});
  }
  if (flow.phases || flow.compressible) return refuse_what_needs_one_density(tables);

  if (const Section fluid = tables.one("fluid"); fluid.has("bulk_velocity")) {
    flow.bulk_velocity = fluid.vector("bulk_velocity");
    if (norm(*flow.bulk_velocity) == 0) fluid.refuse("bulk_velocity", "cannot be zero, which has no direction");
  }
  flow.upwind = tables.one("turbulence").optional_number("upwind").value_or(0);
  if (tables.has("scalar")) flow.scalar = read_scalar(tables.one("scalar"));
  read_start(initial, definition);
  for (const Section& boundary : tables.all("boundary")) {
    read_boundary_options(boundary, flow, definition.boundary_named(boundary.own_name().text));
  }

  if (tables.has("statistics")) flow.statistics = read_statistics(tables.one("statistics"), definition);
  for (const Section& line : tables.all("line")) flow.lines.push_back(read_line(line));
  const Section output = tables.one("output");
  definition.output.walls = output.has("walls") ? output.flag("walls") : flow.statistics.has_value();
  flow.has_budget = output.has("budget") && output.flag("budget");
}

}  // namespace eddyline
