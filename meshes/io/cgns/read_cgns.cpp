#include <fmt/core.h>

#include <map>
#include <unordered_map>

#include "core/error.hpp"
#include "core/parallel/exchange.hpp"
#include "meshes/io/cell_order.hpp"
#include "meshes/io/cgns/cgns_zone.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/io/touching_cells.hpp"
#include "meshes/unstructured/boundaries.hpp"
#include "meshes/unstructured/topology/match_faces.hpp"

namespace eddyline {
namespace {

/// A boundary that the file gives by its vertices.
struct VertexPatch {
  Index boundary;
  std::vector<Index> points;
};

/// One side of a periodic pair.
struct PeriodicPatch {
  CgnsNode node;
  std::vector<Index> points;  ///< Sorted.
  Vec3 translation{};
};

bool has_all(const std::vector<Index>& sorted, std::span<const Index> face) {
  return std::ranges::all_of(face, [&](Index point) { return std::ranges::binary_search(sorted, point); });
}

/// The first of those with the most dimensions.
CgnsNode main_base(const CgnsNode& root) {
  std::vector<CgnsNode> bases = root.children("CGNSBase_t");
  std::erase_if(bases, [](const CgnsNode& base) { return base.children("Zone_t").empty(); });
  if (bases.empty()) root.fail("the file has no zone");
  return std::ranges::max(bases, {}, [](const CgnsNode& base) { return base.integers(1)[0]; });
}

/// That of its family, if it has one. Gmsh makes a family of each surface, and puts that in the family of its physical
/// group.
std::string condition_name(const CgnsNode& condition, const std::map<std::string, std::string>& family_groups) {
  std::string family = condition.text_of("FamilyName", "");
  if (family.empty() || family == "Unspecified") return condition.name();
  return family_groups.contains(family) ? family_groups.at(family) : family;
}

std::map<std::string, std::string> groups_of_families(const CgnsNode& base) {
  std::map<std::string, std::string> groups;
  for (const CgnsNode& family : base.children("Family_t")) {
    for (const CgnsNode& group : family.children("FamilyName_t")) {
      if (std::string name = group.text(); !name.empty()) groups.try_emplace(family.name(), std::move(name));
    }
  }
  return groups;
}

void add_periodic_patches(const CgnsNode& node, const CgnsZone& zone, std::vector<PeriodicPatch>& patches) {
  for (const CgnsNode& connections : node.children("ZoneGridConnectivity_t")) {
    for (const char* label : {"GridConnectivity1to1_t", "GridConnectivity_t"}) {
      for (const CgnsNode& connection : connections.children(label)) {
        if (connection.text_of("GridConnectivityType", "") == "Overset")
          connection.fail("overset grids are not supported");
        const std::optional<CgnsNode> property = connection.find("GridConnectivityProperty");
        const std::optional<CgnsNode> periodic = property ? property->find("Periodic") : std::nullopt;
        if (!periodic) continue;
        if (std::ranges::any_of(periodic->child("RotationAngle").reals(), [](Real angle) { return angle != 0; }))
          connection.fail("it is rotational, and only translations are supported");
        std::vector<Real> shift = periodic->child("Translation").reals();
        shift.resize(3);
        auto [faces, points] = zone.patch(connection);
        points.insert(points.end(), faces.values.begin(), faces.values.end());
        sort_and_drop_repeats(points);
        patches.push_back({connection, std::move(points), {shift[0], shift[1], shift[2]}});
      }
    }
  }
}

/// Names each face of only one cell whose points are all in a patch. A triangle in a corner may have all its points on
/// the walls around it too, so the patch with the fewest points gets it.
void name_faces_by_vertices(std::vector<VertexPatch> patches, MeshParts& parts) {
  if (patches.empty()) return;
  std::vector<bool> is_listed(parts.points.size());
  std::unordered_map<Index, std::vector<const VertexPatch*>> patches_at;
  for (VertexPatch& patch : patches) sort_and_drop_repeats(patch.points);
  std::ranges::stable_sort(patches, {}, [](const VertexPatch& patch) { return patch.points.size(); });
  for (const VertexPatch& patch : patches) {
    for (const Index point : patch.points) {
      is_listed[point] = true;
      patches_at[point].push_back(&patch);
    }
  }
  Ragged<Index> faces;
  std::unordered_map<std::uint64_t, int> uses;
  const auto count_use = [&](std::span<const Index> face) {
    if (!std::ranges::all_of(face, [&](Index point) { return is_listed[point]; })) return;
    faces.append(face);
    ++uses[fingerprint(face)];
  };
  const Sides sides(parts);
  for (Index cell = 0; cell < sides.cell_count(); ++cell) sides.of(cell, count_use);
  for (Index face = 0; face < faces.size(); ++face) {
    if (uses[fingerprint(faces[face])] > 1) continue;
    for (const VertexPatch* patch : patches_at[faces[face].front()]) {
      if (!has_all(patch->points, faces[face])) continue;
      parts.name_face(patch->boundary, faces[face]);
      break;
    }
  }
}

/// Programs differ in the sign of a translation, so the one that leads from the faces into the mesh is taken.
void join_periodic_patches(const std::vector<PeriodicPatch>& patches, Real tolerance, Mesh& mesh) {
  std::vector<Index> open;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] == no_index) open.push_back(face);
  }
  std::vector<Index> paired;
  for (const PeriodicPatch& patch : patches) {
    std::vector<Index> faces;
    Real outwards = 0;
    for (const Index face : open) {
      if (mesh.twin[face] != no_index || !has_all(patch.points, mesh.face_points[face])) continue;
      faces.push_back(face);
      outwards += dot(mesh.face_area[face], patch.translation);
    }
    if (faces.empty()) continue;
    try {
      pair_faces(faces, open, outwards > 0 ? -patch.translation : patch.translation, tolerance, mesh);
    } catch (const InputError& error) {
      patch.node.fail(error.what(), error.hint());
    }
    paired.insert(paired.end(), faces.begin(), faces.end());
  }
  snap_twins(paired, tolerance, mesh);
}

}  // namespace

Mesh read_cgns(const std::filesystem::path& file, Real periodic_tolerance) {
  const CgnsNode base = main_base(CgnsNode(file));
  const std::map<std::string, std::string> family_groups = groups_of_families(base);
  const std::vector<CgnsNode> zones = base.children("Zone_t");
  MeshParts parts{.dimension = base.integers(1)[0] == 3 ? 3 : 2};
  std::vector<VertexPatch> vertex_patches;
  std::vector<PeriodicPatch> periodic;
  Index curved = 0;
  for (const CgnsNode& node : zones) {
    CgnsZone zone(node, parts);
    curved += zone.curved_cells();
    add_periodic_patches(node, zone, periodic);
    const std::optional<CgnsNode> all_conditions = node.find("ZoneBC");
    const std::vector<CgnsNode> conditions =
        all_conditions ? all_conditions->children("BC_t") : std::vector<CgnsNode>();
    for (const CgnsNode& condition : conditions) {
      const Index boundary = parts.add_boundary(condition_name(condition, family_groups));
      auto [faces, points] = zone.patch(condition);
      for (Index face = 0; face < faces.size(); ++face) parts.name_face(boundary, faces[face]);
      if (!points.empty()) vertex_patches.push_back({boundary, std::move(points)});
    }
    if (conditions.empty() && zones.size() == 1) zone.name_sections();
  }
  require_volume_or_plane("export the volume mesh, and not only its surface", parts);
  report_curved_cells(curved);
  name_faces_by_vertices(std::move(vertex_patches), parts);
  Mesh mesh = assemble_in_spatial_order(std::move(parts));
  join_periodic_patches(periodic, periodic_tolerance, mesh);
  join_touching_cells(Joints::everywhere, mesh);
  return mesh;
}

}  // namespace eddyline
