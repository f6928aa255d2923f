#include "drivers/case/grid_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "core/spelling.hpp"
#include "meshes/forest/forest.hpp"

namespace eddyline {
namespace {

Box read_box(const Section& mesh, const Transcript& transcript) {
  mesh.refuse("periodic_tolerance", "applies to a mesh file, not to a box");
  Box box{.lower = mesh.vector("lower"), .upper = mesh.vector("upper")};
  const Vec3 cells = mesh.vector("cells");
  box.dimension = transcript.vectors.back().length;
  const Vec3 grading = mesh.has("grading") ? mesh.vector("grading") : Vec3{1, 1, 1};
  for (int axis = 0; axis < box.dimension; ++axis) {
    box.cells[axis] = static_cast<Index>(cells[axis]);
    box.grading[axis] = grading[axis];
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
  if (solid.has_list("rotate") != (dimension == 3)) {
    solid.refuse("rotate", dimension == 3 ? "must be three angles in 3D: about x, y and z"
                                          : "must be one number in 2D: the angle about z");
  }
  if (solid.has("rotate")) {
    placement.rotation = dimension == 3 ? solid.vector("rotate") : Vec3{0, 0, solid.number("rotate")};
  }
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

MeshSource read_mesh_source(const Section& mesh, const Transcript& transcript) {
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
    if (source.is_blocks) {
      mesh.refuse("grading", "does not apply to blocks, whose cells are uniform on each level",
                  "make cells finer with [refine.NAME], or use kind = \"box\"");
    }
    source.box = read_box(mesh, transcript);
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
  SolidEntry entry{.name = solid.own_name(), .place = solid.place_of(solid.has("inside") ? "inside" : "file")};
  const std::string& name = entry.name.text;
  if (name == BoundaryEntry::default_name || find_side(name, mesh.box->dimension) != no_index) {
    throw InputError(entry.name.place, fmt::format("a solid cannot be named '{}'", name),
                     "its name is that of its boundary, so the box's sides and 'default' are taken");
  }
  if (solid.has("inside")) {
    solid.refuse("file", fmt::format("contradicts solid.{}.inside", name), "keep one of the two");
    for (const char* key : {"scale", "rotate", "translate"}) solid.refuse(key, "applies to a file, not to a formula");
    entry.inside = solid.formula("inside");
  } else if (solid.has("file")) {
    entry.file = solid.path("file");
    entry.placement = read_placement(solid, mesh.box->dimension);
  } else {
    throw InputError(entry.place, fmt::format("[solid.{}] needs the key 'file' or 'inside'", name),
                     "an STL file, or a formula that is negative inside the solid");
  }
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
  if (!definition.flow.phases) adapt.refuse("interface", "applies to two phases only");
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
