#include "drivers/case/case.hpp"
#include "core/text_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/log.hpp"
#include "drivers/case/gas_tables.hpp"
#include "drivers/case/grid_tables.hpp"
#include "drivers/case/les_tables.hpp"
#include "drivers/case/phase_tables.hpp"
#include "drivers/case/solver_choice.hpp"
#include "drivers/case/tables.hpp"

namespace eddyline {
namespace {

void read_turbulence(const Section& turbulence, FlowSettings& flow) {
  flow.eddy_model = turbulence.choice<EddyModel>("model");
  if (flow.eddy_model == EddyModel::dynamic)
    return turbulence.refuse("constant", "does not apply to the dynamic model");
  flow.eddy_constant = turbulence.optional_number("constant");
  if (flow.eddy_model == EddyModel::none && flow.eddy_constant) {
    log::warning("{}: turbulence.constant has no effect without a model", to_string(turbulence.place_of("constant")));
  } else if (flow.eddy_model != EddyModel::none && !flow.eddy_constant) {
    turbulence.note("constant", fmt::format("{}", default_constant(flow.eddy_model)));
  }
}

BoundaryEntry read_boundary(const Section& boundary, const MeshSource& mesh) {
  BoundaryEntry entry{.name = boundary.own_name()};
  const int type = boundary.choice<int>("type");
  if (entry.is_default()) boundary.refuse("where", "cannot be used: the default covers all faces that are left");
  if (boundary.has("where")) entry.where = boundary.formula("where");

  if (type == periodic_type) {
    if (entry.is_default()) boundary.refuse("type", "cannot be periodic", "name one boundary of each pair");
    boundary.refuse("velocity", "does not apply to a periodic boundary");
    if (mesh.is_blocks) boundary.refuse("where", "cannot be used: on blocks only whole sides are periodic");
    entry.partner = boundary.name("partner");
    entry.tolerance = boundary.optional_number("tolerance").value_or(mesh.periodic_tolerance);
    return entry;
  }
  for (const char* key : {"partner", "tolerance"}) boundary.refuse(key, "applies to a periodic boundary only");
  entry.type = static_cast<BoundaryType>(type);
  if (entry.type != BoundaryType::wall && entry.type != BoundaryType::inflow) {
    boundary.refuse("velocity", "applies to a wall or an inflow only");
  }
  if (entry.type == BoundaryType::inflow || boundary.has("velocity")) entry.velocity = boundary.field("velocity");
  return entry;
}

/// A solid is a wall at rest, unless a table of its own says otherwise.
void read_boundaries(const Tables& tables, Case& definition) {
  for (const SolidEntry& solid : definition.solids) definition.boundaries.push_back({.name = solid.name});
  for (const Section& boundary : tables.all("boundary")) {
    const Index solid = find_solid(definition, boundary.own_name().text);
    if (solid == no_index) {
      definition.boundaries.push_back(read_boundary(boundary, definition.mesh));
      continue;
    }
    boundary.refuse("where", "cannot be used: this boundary is a solid", "give the selected faces another name");
    if (!boundary.says("type", "wall") && !boundary.says("type", "slip")) {
      boundary.refuse("type", "must be \"wall\" or \"slip\", since this boundary is a solid");
    }
    definition.boundaries[solid] = read_boundary(boundary, definition.mesh);
  }
}

TimeSettings read_time(const Section& time, FlowSettings& flow) {
  if (time.has("step")) {
    time.refuse("cfl", "contradicts time.step",
                "keep one of the two; --set 'time={end=2, step=0.01}' replaces the whole table");
  }
  TimeSettings settings{.end = time.number("end"), .step = time.optional_number("step")};
  if (!settings.step) time.note("step", "automatic");
  flow.cfl = time.optional_number("cfl");
  if (time.has("max_steps")) settings.max_steps = static_cast<long>(time.number("max_steps"));
  if (!flow.phases && !flow.compressible) flow.scheme = time.choice<TimeScheme>("scheme");
  return settings;
}

void read_pressure(const Section& pressure, const MeshSource& mesh, FlowSettings& flow) {
  const std::string file = pressure.has("solver") ? pressure.path("solver").string() : "";
  flow.pressure_solver = choose_solver(mesh, file, pressure.place_of("solver"));
  pressure.note("method", describe(flow.pressure_solver));
  if (pressure.has("tolerance")) {
    flow.pressure_tolerance = pressure.number("tolerance");
  } else {
    flow.pressure_tolerance = flow.pressure_solver.tolerance.value_or(default_pressure_tolerance);
    pressure.note("tolerance", fmt::format("{}", flow.pressure_tolerance));
  }
  pressure.note("norm", "the cells' net outflow over the flow through them, as root mean squares");
  flow.damping_time = pressure.optional_number("damping_time");
}

Force read_force(const Section& section) {
  Force force{section.own_name(), section.names("boundary"), section.number("velocity"), section.number("area")};
  if (section.has("drag_direction")) force.drag_direction = section.direction("drag_direction");
  if (section.has("lift_direction")) force.lift_direction = section.direction("lift_direction");
  return force;
}

OutputSettings read_output(const Section& output) {
  return {.every = output.optional_number("every"),
          .checkpoint_every = output.optional_number("checkpoint_every"),
          .checkpoint_minutes = output.number("checkpoint_minutes"),
          .fields = output.flag("fields"),
          .checkpoint = output.flag("checkpoint")};
}

/// A slip in an exponent would otherwise run for ever, or fill the disk.
void require_reachable_end(const Case& definition, const Tables& tables) {
  constexpr Real most_steps = 1e9;
  const TimeSettings& time = definition.time;
  if (time.max_steps) return;
  const auto limit = [&](const char* table, const char* key, const std::optional<Real>& interval) {
    if (!interval || time.end / *interval <= most_steps) return;
    tables.one(table).refuse(key, fmt::format("makes {:.3g} steps to time.end", time.end / *interval),
                             "raise it, or give time.max_steps");
  };
  limit("time", "step", time.step);
  if (time.step) return;  // Only an automatic step is cut short for output.
  limit("output", "every", definition.output.every);
  limit("output", "checkpoint_every", definition.output.checkpoint_every);
}

void read_fluid(const Tables& tables, Case& definition) {
  read_gas(tables, definition);
  read_phases(tables, definition);
  if (definition.flow.compressible) return;
  if (!definition.flow.phases) {
    const Section fluid = tables.one("fluid");
    definition.flow.viscosity = fluid.number("viscosity");
    if (fluid.has("force")) definition.force = fluid.field("force");
    definition.flow.force = to_function(definition.force);
  }
  read_turbulence(tables.one("turbulence"), definition.flow);

  const Section initial = tables.one("initial");
  if (initial.has("velocity")) definition.initial_velocity = initial.field("velocity");
  definition.flow.initial_velocity = to_function(definition.initial_velocity);
}

}  // namespace

BoundaryEntry& Case::boundary_named(std::string_view name) {
  return *std::ranges::find_if(boundaries, [&](const BoundaryEntry& entry) { return entry.name.text == name; });
}

Case parse_case(std::string_view toml, const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  Value document = parse_document(toml, file);
  for (const std::string& assignment : overrides) apply_override(assignment, document);

  Case definition{.file = file};
  const Tables tables(std::move(document), definition.transcript);
  definition.mesh = read_mesh_source(tables.one("mesh"), definition.transcript);
  for (const Section& solid : tables.all("solid"))
    definition.solids.push_back(read_solid_entry(solid, definition.mesh));
  for (const Section& refine : tables.all("refine")) {
    definition.refinements.push_back(read_refine_entry(refine, definition));
  }
  read_fluid(tables, definition);
  if (tables.has("adapt")) definition.adapt = read_adapt(tables.one("adapt"), definition);
  read_boundaries(tables, definition);
  read_wetting(tables, definition);
  read_gas_boundaries(tables, definition);
  definition.time = read_time(tables.one("time"), definition.flow);
  if (!definition.flow.compressible) read_pressure(tables.one("pressure"), definition.mesh, definition.flow);
  for (const Section& force : tables.all("forces")) definition.forces.push_back(read_force(force));
  const Section probes = tables.one("probes");
  for (const Name& name : probes.given_keys()) definition.probes.push_back({name, probes.vector(name.text)});
  definition.output = read_output(tables.one("output"));
  read_les(tables, definition);
  require_reachable_end(definition, tables);

  if (const std::optional<Box>& box = definition.mesh.box) {
    require_dimension(definition, box->dimension);
    require_extents(definition, tables);
  }
  return definition;
}

Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  constexpr std::uintmax_t largest = 4 << 20;
  if (std::error_code error; std::filesystem::file_size(file, error) > largest && !error) {
    throw InputError({file.string()}, "this file is too large for a case", "a mesh is named in a case, as mesh.file");
  }
  return parse_case(read_text_file(file), file, overrides);
}

void require_dimension(const Case& definition, int dimension) {
  if (dimension == 2 && definition.flow.statistics && definition.flow.statistics->homogeneous[2]) {
    throw InputError({definition.file.string()}, "statistics.homogeneous has \"z\", but the mesh is 2D");
  }
  for (const Transcript::Vector& vector : definition.transcript.vectors) {
    if (vector.length == dimension) continue;
    throw InputError(vector.key.place, fmt::format("{} has {} components, but the mesh is {}D", vector.key.text,
                                                   vector.length, dimension));
  }
}

std::string describe_settings(const Case& definition) {
  std::string text = "Case " + definition.file.string();
  const std::vector<Transcript::Setting>& settings = definition.transcript.settings;
  for (auto first = settings.begin(); first != settings.end(); ++first) {
    if (std::ranges::find(settings, first->table, &Transcript::Setting::table) != first) continue;
    text += fmt::format("\n  [{}] {}", first->table, first->text);
    for (auto next = first + 1; next != settings.end(); ++next)
      text += next->table == first->table ? ", " + next->text : "";
  }
  return text;
}

}  // namespace eddyline
