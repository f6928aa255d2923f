#include "drivers/case/case.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/log.hpp"
#include "core/text_file.hpp"
#include "discretization/input/tables.hpp"
#include "drivers/case/grid_tables.hpp"

namespace eddyline {
namespace {

// clang-format off
std::vector<TableKeys> schedule_keys() {
  using enum KeyType;
  return {{.name = "time", .keys = {
    {.name = "end", .unit = "s", .limits = positive, .meaning = "The time at which the run ends."},
    {.name = "step", .unit = "s", .otherwise = "automatic", .limits = positive, .meaning = "A fixed time step."},
    {.name = "max_steps", .type = integer, .otherwise = "no limit", .limits = {0, 1e15},
     .meaning = "Stops the run at this step, counted from t = 0."}}},
  {.name = "output", .keys = {
    {.name = "every", .unit = "s", .otherwise = "the last state only", .limits = positive,
     .meaning = "Writes the fields at t = 0 and at the multiples of this time."},
    {.name = "fields", .type = flag, .preset = "true", .meaning = "Whether fields are written at all."},
    {.name = "precision", .type = choice, .preset = "\"single\"", .choices = {{"single", false}, {"double", true}},
     .meaning = "Of the values in `fields.pvd`. Checkpoints lose no digit either way."},
    {.name = "unstructured", .type = flag, .preset = "false",
     .meaning = "On blocks, whether the fields are one connected mesh, at 60 more bytes a cell, and not a set of images."},
    {.name = "checkpoint_every", .unit = "s", .otherwise = "none", .limits = positive,
     .meaning = "Writes a checkpoint at the multiples of this time."},
    {.name = "checkpoint_minutes", .preset = "15", .limits = positive,
     .meaning = "Also writes one when this much wall time has passed without any."},
    {.name = "checkpoint", .type = flag, .preset = "true",
     .meaning = "Whether checkpoints are written. A run that a signal or the wall limit stops writes one anyway."}}},
  {.name = "output", .physics = Physics::one_phase, .keys = {
    {.name = "walls", .type = flag, .otherwise = "true with `[statistics]`",
     .meaning = "Whether the pressure, the shear and y+ on each wall are written."}}}};
}

/// Those that place a part of the case on its grid.
std::vector<TableKeys> placement_keys() {
  using enum KeyType;
  return {{.name = "initial", .physics = Physics::one_phase, .keys = {
    {.name = "checkpoint", .type = path, .otherwise = "none",
     .meaning = "A checkpoint of any mesh of the same region, whose fields take the place of `velocity` and `scalar`."}}},
  {.name = "boundary", .is_named = true, .keys = {
    {.name = "partner", .type = name, .otherwise = "required if periodic",
     .meaning = "The boundary that a periodic one is joined to."},
    {.name = "tolerance", .otherwise = "`mesh.periodic_tolerance`", .limits = share_of_a_face,
     .meaning = "How far the faces of a periodic pair may be from matching, as a share of their size."},
    {.name = "where", .type = condition, .otherwise = "the mesh's boundary NAME",
     .meaning = "Gives this boundary the boundary faces at whose centres the condition holds."}}},
  {.name = "plane", .is_named = true, .keys = {
    {.name = "point", .type = vector, .unit = "m", .meaning = "Any point of the plane."},
    {.name = "normal", .type = vector, .meaning = "Of any length but zero."}}}};
}
// clang-format on

BoundaryEntry read_boundary(const Section& boundary, const Case& definition) {
  const MeshSource& mesh = definition.mesh;
  BoundaryEntry entry{.name = boundary.own_name(), .velocity_place = boundary.place_of("velocity")};
  const std::optional<BoundaryCondition> condition = definition.flow.read_boundary(boundary, mesh.kind());
  if (find_solid(definition, entry.name.text) != no_index) {
    boundary.refuse("where", "cannot be used: this boundary is a solid", "give the selected faces another name");
    if (!condition) boundary.refuse("type", "cannot be periodic, since this boundary is a solid");
  }
  if (entry.is_default()) boundary.refuse("where", "cannot be used: the default covers all faces that are left");
  if (boundary.has("where")) entry.where = boundary.formula("where");

  if (condition) {
    for (const char* key : {"partner", "tolerance"}) boundary.refuse(key, "applies to a periodic boundary only");
    entry.condition = *condition;
    return entry;
  }
  if (entry.is_default()) boundary.refuse("type", "cannot be periodic", "name one boundary of each pair");
  if (mesh.is_blocks) boundary.refuse("where", "cannot be used: on blocks only whole sides are periodic");
  entry.partner = boundary.name("partner");
  entry.tolerance = boundary.optional_number("tolerance").value_or(mesh.periodic_tolerance);
  return entry;
}

/// A solid is a wall at rest, unless a table of its own says otherwise.
std::vector<BoundaryEntry> read_boundaries(const Tables& tables, const Case& definition) {
  std::vector<BoundaryEntry> entries;
  for (const SolidEntry& solid : definition.solids)
    entries.push_back({.name = solid.name, .condition = definition.flow.wall_at_rest()});
  for (const Section& boundary : tables.all("boundary")) {
    const Index solid = find_solid(definition, boundary.own_name().text);
    (solid == no_index ? entries.emplace_back() : entries[solid]) = read_boundary(boundary, definition);
  }
  return entries;
}

EarlierRun read_earlier_run(const Section& initial) {
  initial.refuse("velocity", "contradicts initial.checkpoint",
                 "keep one of the two; --set 'initial={checkpoint=\"FILE\"}' replaces the whole table");
  return {initial.unchecked_path("checkpoint"), initial.place_of("checkpoint")};
}

TimeSettings read_time(const Section& time) {
  if (time.has("step")) {
    time.refuse("cfl", "contradicts time.step",
                "keep one of the two; --set 'time={end=2, step=0.01}' replaces the whole table");
  }
  TimeSettings settings{.end = time.number("end"), .step = time.optional_number("step")};
  if (!settings.step) time.note("step", "automatic");
  if (time.has("max_steps")) settings.max_steps = static_cast<long>(time.number("max_steps"));
  return settings;
}

OutputSettings read_output(const Section& output, const FlowSettings& flow) {
  return {.every = output.optional_number("every"),
          .checkpoint_every = output.optional_number("checkpoint_every"),
          .checkpoint_minutes = output.number("checkpoint_minutes"),
          .fields = output.flag("fields"),
          .double_precision = output.choice<bool>("precision"),
          .unstructured = output.flag("unstructured"),
          .checkpoint = output.flag("checkpoint"),
          .walls = output.has("walls") ? output.flag("walls") : flow.statistics.has_value()};
}

/// A slip in an exponent would otherwise run for ever, or fill the disk.
void require_reachable_end(const Case& definition, const Tables& tables) {
  const TimeSettings& time = definition.time;
  if (time.max_steps) return;
  const auto limit = [&](const char* table, const char* key, const std::optional<Real>& interval) {
    if (!interval || time.end / *interval <= TimeSettings::most_steps) return;
    tables.one(table).refuse(key, fmt::format("makes {:.3g} steps to time.end", time.end / *interval),
                             "raise it, or give time.max_steps");
  };
  limit("time", "step", time.step);
  if (time.step) return;  // Only an automatic step is cut short for output.
  limit("output", "every", definition.output.every);
  limit("output", "checkpoint_every", definition.output.checkpoint_every);
}

void warn_unless_even(const RefineEntry& entry, const Box& box, int axis) {
  const auto* region = std::get_if<Bounds>(&entry.region);
  if (region != nullptr && region->lower[axis] <= box.lower[axis] && region->upper[axis] >= box.upper[axis]) return;
  log::warning(
      "{}: unless this refinement is the same all along {}, each level is averaged over its own part of that "
      "homogeneous axis",
      to_string(entry.name.place), "xyz"[axis]);
}

void check_statistics(const Case& definition, const Place& place) {
  if (definition.adapt) {
    throw InputError(place, "[statistics] needs a grid that stays the same, and contradicts [adapt]",
                     "refine with [refine.NAME]");
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (!definition.flow.statistics->homogeneous[axis]) continue;
    for (const RefineEntry& entry : definition.refinements) warn_unless_even(entry, *definition.mesh.kind().box, axis);
  }
  if (definition.flow.statistics->start >= definition.time.end) {
    log::warning("{}: the statistics do not start before time.end, so the last state stands in for their means",
                 to_string(place));
  }
}

}  // namespace

const Declarations& case_tables() {
  static const Declarations tables = [] {
    Declarations all;
    for (const auto part : {grid_keys, schedule_keys, FlowSettings::keys, placement_keys}) all.add(part());
    return all;
  }();
  return tables;
}

Case parse_case(std::string_view toml, const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  Value document = parse_document(toml, file);
  for (const std::string& assignment : overrides) apply_override(assignment, document);

  Case definition{.file = file};
  Tables tables(std::move(document), case_tables(), definition.transcript);
  definition.mesh = read_mesh_source(tables.one("mesh"));
  for (const Section& solid : tables.all("solid"))
    definition.solids.push_back(read_solid_entry(solid, definition.mesh));
  for (const Section& refine : tables.all("refine")) {
    definition.refinements.push_back(read_refine_entry(refine, definition));
  }
  definition.flow = FlowSettings::read(tables, definition.mesh.kind());
  if (tables.has("adapt")) definition.adapt = read_adapt(tables.one("adapt"), definition);
  if (tables.one("initial").has("checkpoint")) definition.earlier_run = read_earlier_run(tables.one("initial"));
  definition.boundaries = read_boundaries(tables, definition);
  definition.time = read_time(tables.one("time"));
  for (const Section& plane : tables.all("plane"))
    definition.planes.push_back({plane.own_name(), plane.vector("point"), plane.direction("normal")});
  definition.output = read_output(tables.one("output"), definition.flow);
  if (definition.flow.statistics) check_statistics(definition, tables.one("statistics").place_of("start"));
  if (tables.one("statistics").has("start")) definition.statistics_start = definition.flow.statistics->start;
  require_reachable_end(definition, tables);

  if (const std::optional<Box>& box = definition.mesh.box) {
    require_dimension(definition, box->dimension);
    require_extents(definition, tables);
  }
  return definition;
}

Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  const SizeLimit limit{4 << 20, "this file is too large for a case", "a mesh is named in a case, as mesh.file"};
  return parse_case(read_text_file(file, limit), file, overrides);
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
  const auto shortened = [](const std::string& setting) {
    constexpr std::size_t longest = 1000;
    return setting.size() > longest ? setting.substr(0, setting.find_last_of(" +-", longest / 5)) + " ..." : setting;
  };
  std::string text = "Case " + definition.file.string();
  const std::vector<Transcript::Setting>& settings = definition.transcript.settings;
  for (auto first = settings.begin(); first != settings.end(); ++first) {
    if (std::ranges::find(settings, first->table, &Transcript::Setting::table) != first) continue;
    text += fmt::format("\n  [{}] {}", first->table, shortened(first->text));
    for (auto next = first + 1; next != settings.end(); ++next)
      text += next->table == first->table ? ", " + shortened(next->text) : "";
  }
  return text;
}

}  // namespace eddyline
