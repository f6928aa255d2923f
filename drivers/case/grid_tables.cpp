#include "drivers/case/grid_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/spelling.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {
namespace {

enum class MeshKind { box, blocks };

Box read_box(const Section& mesh) {
  mesh.refuse("periodic_tolerance", "applies to a mesh file, not to a box");
  Box box{.lower = mesh.vector("lower"), .upper = mesh.vector("upper")};
  const Vec3 cells = mesh.vector("cells");
  box.dimension = mesh.transcript().vectors.back().length;
  const Vec3 grading = mesh.has("grading") ? mesh.vector("grading") : Vec3{1, 1, 1};
  for (int axis = 0; axis < box.dimension; ++axis) {
    box.cells[axis] = static_cast<Index>(cells[axis]);
    box.grading[axis] = grading[axis];
    if (grading[axis] > 1e5 || grading[axis] < 1e-5) {
      mesh.refuse("grading",
                  "must lie between 1e-5 and 1e5: thinner cells leave the pressure solve too few digits, and need too "
                  "many steps",
                  "use a milder grading");
    }
  }
  for (const int axis : mesh.choices("periodic")) {
    if (axis >= box.dimension) throw InputError(mesh.place_of("periodic"), "a 2D box cannot be periodic along z");
    box.periodic[axis] = true;
  }
  return box;
}

void require_whole_leaves(const Box& box, const Section& mesh) {
  const std::vector<Index> given(box.cells.begin(), box.cells.begin() + box.dimension);
  std::vector<Index> nearest = given;
  for (Index& cells : nearest) cells = std::max(leaf_width, round_up(cells - leaf_width / 2, leaf_width));
  if (nearest == given) return;
  throw InputError(
      mesh.place_of("cells"),
      fmt::format("mesh.cells must be multiples of {} on blocks, but is [{}]", leaf_width, fmt::join(given, ", ")),
      fmt::format("the nearest are [{}]", fmt::join(nearest, ", ")));
}

void require_blocks(const Section& section, std::string_view table, const MeshSource& mesh) {
  if (mesh.is_blocks) return;
  const Name name = section.own_name();
  throw InputError(name.place, fmt::format("[{}.{}] applies to a block grid only", table, name.text),
                   "set mesh.kind = \"blocks\", with lower, upper and cells");
}

Placement read_placement(const Section& solid, int dimension) {
  Placement placement{.scale = solid.number("scale")};
  if (solid.has_list("rotate")) {
    placement.rotation = solid.vector("rotate");
    std::vector<Transcript::Vector>& vectors = solid.transcript().vectors;
    if (vectors.back().length != 3)
      solid.refuse("rotate", "must be three angles, about x, y and z, or one number in 2D");
    vectors.pop_back();  // It does not have the grid's dimension.
  } else if (solid.has("rotate")) {
    if (dimension == 3) solid.refuse("rotate", "must be three angles in 3D: about x, y and z");
    placement.rotation[2] = solid.number("rotate");
  }
  if (dimension == 3) solid.refuse("section", "applies to a 2D case only");
  placement.section = solid.optional_number("section");
  if (solid.has("translate")) placement.translation = solid.vector("translate");
  return placement;
}

RefineEntry::NearSolid read_near_solid(const Section& refine, const Case& definition) {
  const Name name = refine.name("solid");
  const Index solid = find_solid(definition, name.text);
  if (solid != no_index) return {solid, refine.number("distance")};
  std::vector<std::string> known(definition.solids.size());
  std::ranges::transform(definition.solids, known.begin(), [](const SolidEntry& entry) { return entry.name.text; });
  throw InputError(name.place, fmt::format("the case has no solid '{}'", name.text),
                   known.empty() ? "a solid is a table [solid.NAME]" : spelling_hint(name.text, known));
}

void require_extent(const Bounds& box, int dimension, const std::string& title, const Place& place) {
  for (int axis = 0; axis < dimension; ++axis) {
    if (box.upper[axis] > box.lower[axis]) continue;
    throw InputError(place, fmt::format("{0}.upper must be above {0}.lower along {1}", title, "xyz"[axis]));
  }
}

}  // namespace

// clang-format off
std::vector<TableKeys> grid_keys() {
  using enum KeyType;
  return {{.name = "mesh", .keys = {
    {.name = "file", .type = path, .otherwise = "none: give `kind`",
     .meaning = "A Gmsh, Fluent, CGNS, SU2, UNV or VTK file, an OpenFOAM polyMesh or case, or a partitioned mesh."},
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
                "On blocks it excludes solids and `[adapt]`."},
    {.name = "periodic_tolerance", .preset = fmt::format("{}", default_periodic_tolerance), .limits = share_of_a_face,
     .meaning = "How far the periodic faces of a file may be from matching, as a share of their size."},
    {.name = "scale", .preset = "1", .limits = positive,
     .meaning = "Multiplies the mesh's coordinates. Formulas, solids and probes use the scaled ones."},
    {.name = "refine", .type = integer, .preset = "0", .limits = {0, 15},
     .meaning = "Halves every edge that many times. New points do not follow curved walls."}}},
  {.name = "solid", .is_named = true, .physics = Physics::incompressible, .keys = {
    {.name = "file", .type = path, .otherwise = "none: give `inside`",
     .meaning = "An STL or OBJ file, which may be compressed with gzip."},
    {.name = "scale", .preset = "1", .limits = positive, .meaning = "Multiplies the file's coordinates."},
    {.name = "rotate", .type = angles, .unit = "degrees", .otherwise = "zero",
     .meaning = "Then turns it about the x, the y and the z axis, in that order. One number turns it about z."},
    {.name = "translate", .type = vector, .unit = "m", .otherwise = "zero", .meaning = "Then moves it."},
    {.name = "section", .unit = "m", .otherwise = "halfway up", .meaning = "A 2D case then cuts it at this z."},
    {.name = "inside", .type = formula, .otherwise = "none: give `file`",
     .meaning = "Negative inside the solid, and positive in the fluid."},
    {.name = "fluid", .type = choice, .preset = "\"outside\"",
     .choices = {{"outside", FluidSide::outside}, {"inside", FluidSide::inside}, {"both", FluidSide::both}},
     .meaning = "On which side of the surface the fluid is. With `both`, a file is a sheet and encloses nothing."},
    {.name = "refine_gaps", .type = flag, .preset = "true",
     .meaning = "Whether the grid is refined where a [gap](blocks.md#gaps) at this solid is too narrow for it."}}},
  {.name = "refine", .is_named = true, .physics = Physics::incompressible, .keys = {
    {.name = "level", .type = integer, .limits = {1, 15}, .meaning = "How often the box's cells are halved."},
    {.name = "lower", .type = vector, .unit = "m", .otherwise = "none",
     .meaning = "The region is a box, and this its corner with the least coordinates."},
    {.name = "upper", .type = vector, .unit = "m", .otherwise = "required with `lower`",
     .meaning = "Its corner with the greatest coordinates."},
    {.name = "where", .type = condition, .otherwise = "none",
     .meaning = "The region is the cells at whose centres the condition holds."},
    {.name = "solid", .type = name, .otherwise = "none", .meaning = "The region lies around this solid's surface."},
    {.name = "distance", .unit = "m", .preset = "0", .limits = not_negative,
     .meaning = "How far it reaches from that surface."}}},
  {.name = "adapt", .physics = Physics::incompressible, .keys = {
    {.name = "level", .type = integer, .limits = {1, 15}, .meaning = "How often the box's cells are halved at most."},
    {.name = "vorticity", .unit = "m/s", .otherwise = "none; required with one phase", .limits = positive,
     .meaning = "Cells are split where the vorticity times their size is above this, and merged below a third of it."},
    {.name = "every", .type = integer, .preset = "4", .limits = {1, 1e9},
     .meaning = "The steps between two checks of the refinement criteria."}}},
  {.name = "adapt", .physics = Physics::two_phases, .keys = {
    {.name = "interface", .type = flag, .otherwise = "true",
     .meaning = "Whether the cells around the interface have that level."}}}};
}
// clang-format on

GridKind MeshSource::kind() const {
  GridKind grid{box, is_blocks, place};
  if (!box) return grid;
  grid.box->lower *= scale;
  grid.box->upper *= scale;
  return grid;
}

MeshSource read_mesh_source(const Section& mesh) {
  MeshSource source;
  if (mesh.has("file")) {
    mesh.refuse("kind", "contradicts mesh.file",
                "keep one of the two; --set 'mesh={file=\"a.msh\"}' replaces the whole table");
    for (const char* key : {"lower", "upper", "cells", "periodic", "grading"}) {
      mesh.refuse(key, "applies to a box, not to a mesh file");
    }
    source.file = mesh.path("file");
    source.periodic_tolerance = mesh.number("periodic_tolerance");
  } else if (mesh.has("kind")) {
    source.is_blocks = mesh.choice<MeshKind>("kind") == MeshKind::blocks;
    source.box = read_box(mesh);
    if (source.is_blocks) require_whole_leaves(*source.box, mesh);
  } else {
    throw InputError(mesh.place_of("file"), "[mesh] needs the key 'file', or kind = \"box\" or \"blocks\"");
  }
  source.scale = mesh.number("scale");
  source.refine = static_cast<int>(mesh.number("refine"));
  source.place = mesh.place_of(source.box ? "cells" : "file");
  source.refine_place = mesh.place_of("refine");
  return source;
}

SolidEntry read_solid_entry(const Section& solid, const MeshSource& mesh) {
  require_blocks(solid, "solid", mesh);
  if (mesh.box->is_graded()) {
    throw InputError(solid.own_name().place, "a solid cannot cut graded blocks",
                     "remove mesh.grading, and make cells finer with [refine.NAME]");
  }
  SolidEntry entry{.name = solid.own_name(), .place = solid.place_of(solid.has("inside") ? "inside" : "file")};
  const std::string& name = entry.name.text;
  if (name == BoundaryEntry::default_name || find_side(name, mesh.box->dimension) != no_index) {
    throw InputError(entry.name.place, fmt::format("a solid cannot be named '{}'", name),
                     "its name is that of its boundary, so the box's sides and 'default' are taken");
  }
  if (solid.has("inside")) {
    solid.refuse("file", fmt::format("contradicts solid.{}.inside", name), "keep one of the two");
    for (const char* key : {"scale", "rotate", "translate", "section"})
      solid.refuse(key, "applies to a file, not to a formula");
    entry.inside = solid.formula("inside");
  } else if (solid.has("file")) {
    entry.file = solid.path("file");
    entry.placement = read_placement(solid, mesh.box->dimension);
  } else {
    throw InputError(entry.place, fmt::format("[solid.{}] needs the key 'file' or 'inside'", name),
                     "an STL or OBJ file, or a formula that is negative inside the solid");
  }
  entry.fluid = solid.choice<FluidSide>("fluid");
  if (entry.inside && entry.fluid == FluidSide::both) {
    solid.refuse("fluid", "cannot be \"both\" for a formula",
                 "give a sheet a small thickness, as in \"abs(y) - 0.001\"");
  }
  entry.refines_gaps = solid.flag("refine_gaps");
  return entry;
}

RefineEntry read_refine_entry(const Section& refine, const Case& definition) {
  require_blocks(refine, "refine", definition.mesh);
  RefineEntry entry{.name = refine.own_name(), .level = static_cast<int>(refine.number("level"))};
  const auto refuse_beside = [&](const char* region, const char* key) {
    refine.refuse(key, fmt::format("contradicts refine.{}.{}", entry.name.text, region),
                  "give each region a [refine.NAME] of its own");
  };
  if (!refine.has("solid")) refine.refuse("distance", "applies only with the key 'solid'");
  if (refine.has("solid")) {
    for (const char* key : {"where", "lower", "upper"}) refuse_beside("solid", key);
    entry.region = read_near_solid(refine, definition);
  } else if (refine.has("where")) {
    for (const char* key : {"lower", "upper"}) refuse_beside("where", key);
    entry.region = refine.formula("where");
  } else if (refine.has("lower") || refine.has("upper")) {
    entry.region = Bounds{refine.vector("lower"), refine.vector("upper")};
  } else {
    throw InputError(entry.name.place, fmt::format("[refine.{}] needs a region", entry.name.text),
                     "give 'lower' and 'upper', or 'where', or 'solid'");
  }
  return entry;
}

AdaptSettings read_adapt(const Section& adapt, const Case& definition) {
  if (!definition.mesh.is_blocks)
    throw InputError(adapt.place_of("level"), "[adapt] needs a block grid", "set mesh.kind = \"blocks\"");
  if (definition.mesh.box->is_graded()) {
    throw InputError(adapt.place_of("level"), "[adapt] needs blocks that are not graded",
                     "remove mesh.grading, or refine fixed regions with [refine.NAME]");
  }
  AdaptSettings settings{
      .level = static_cast<int>(adapt.number("level")),
      .follows_interface = adapt.has("interface") ? adapt.flag("interface") : definition.flow.phases.has_value(),
      .vorticity = adapt.optional_number("vorticity"),
      .every = static_cast<long>(adapt.number("every")),
      .place = adapt.place_of("level")};
  if (!settings.follows_interface && !settings.vorticity) {
    throw InputError(adapt.place_of("vorticity"), "[adapt] has nothing to follow",
                     "give 'vorticity', such as a tenth of the flow's speed");
  }
  return settings;
}

void require_extents(const Case& definition, const Tables& tables) {
  const Box& box = *definition.mesh.box;
  require_extent({box.lower, box.upper}, box.dimension, "mesh", tables.one("mesh").place_of("upper"));
  for (int i = 0; const Section& refine : tables.all("refine")) {
    const RefineEntry& entry = definition.refinements[i++];
    if (const Bounds* region = std::get_if<Bounds>(&entry.region)) {
      require_extent(*region, box.dimension, "refine." + entry.name.text, refine.place_of("upper"));
    }
  }
}

Index find_solid(const Case& definition, std::string_view name) {
  const std::vector<SolidEntry>& solids = definition.solids;
  const auto found = std::ranges::find_if(solids, [&](const SolidEntry& solid) { return solid.name.text == name; });
  return found == solids.end() ? no_index : static_cast<Index>(found - solids.begin());
}

Index find_side(std::string_view name, int dimension) {
  constexpr std::array<std::string_view, 6> sides{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
  const auto side = static_cast<Index>(std::ranges::find(sides, name) - sides.begin());
  return side < 2 * dimension ? side : no_index;
}

}  // namespace eddyline
