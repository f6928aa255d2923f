#include <fmt/core.h>

#include <set>

#include "core/log.hpp"
#include "meshes/io/cell_order.hpp"
#include "meshes/io/fluent/fluent_file.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/unstructured/boundaries.hpp"

namespace eddyline {
namespace {

/// Solid and dead zones are left out, unless there are no others. Renumbers the cells of the faces, and gives `parts`
/// the file's number of each cell that stays.
void keep_fluid_cells(FluentFile& file, MeshParts& parts) {
  std::set<int> solids;
  for (const auto& [number, zone] : file.zones) {
    if (zone.type == "solid" || zone.type == "dead") solids.insert(number);
  }
  for (const Index cell : file.face_cells) {
    if (cell >= std::ssize(file.cell_zone)) file.cell_zone.resize(cell + 1);
  }
  if (std::ranges::all_of(file.cell_zone, [&](int zone) { return solids.contains(zone); })) solids.clear();
  for (const int zone : solids)
    log::info("The {} zone '{}' is left out.", file.zones[zone].type, file.zones[zone].name);

  std::vector<Index> kept(file.cell_zone.size(), no_index);
  for (Index cell = 0; cell < std::ssize(kept); ++cell) {
    if (solids.contains(file.cell_zone[cell])) continue;
    kept[cell] = static_cast<Index>(parts.cell_numbers.size());
    parts.cell_numbers.push_back(cell + 1);
  }
  for (Index& cell : file.face_cells) {
    if (cell != no_index) cell = kept[cell];
  }
}

void require_supported_zone(const FluentZone& zone) {
  if (zone.type != "interface" && zone.type != "axis") return;
  throw InputError({}, fmt::format("zone '{}' has the type '{}', which is not supported", zone.name, zone.type),
                   zone.type == "axis"
                       ? "2D flow is planar, and not axisymmetric; if that is meant, make the zone a symmetry"
                       : "fuse the two sides in Fluent, or make the mesh conforming");
}

/// A wall between two cells is a baffle. Any other zone is open to the flow there.
void name_zone_faces(const FluentFile& file, MeshParts& parts) {
  std::vector<Index> reversed;
  for (Index face = 0, end = 0; face < file.faces.size(); face = end) {
    const int number = file.face_zone[face];
    const FluentZone& zone = file.zones.at(number);
    Index boundary = no_index;
    Index open = 0;
    for (; end < file.faces.size() && file.face_zone[end] == number; ++end) {
      const auto cells = 2 - std::ranges::count(std::span(file.face_cells).subspan(2 * Offset{end}, 2), no_index);
      const bool is_open = cells == 2 && zone.type != "wall";
      open += is_open ? 1 : 0;
      if (cells == 0 || is_open) continue;
      if (boundary == no_index) {
        require_supported_zone(zone);
        boundary = parts.add_boundary(zone.name, number);
      }
      parts.name_face(boundary, file.faces[end]);
      reversed.assign(file.faces[end].rbegin(), file.faces[end].rend());
      if (cells == 2) parts.name_face(boundary, reversed);
    }
    if (open > 0 && zone.type != "interior" && zone.type != "internal")
      log::warning("{} faces of the {} '{}' lie between cells and stay open to the flow", open, zone.type, zone.name);
  }
}

void join_periodic_zones(const std::vector<std::array<int, 2>>& pairs, Real tolerance, Mesh& mesh) {
  for (const auto& [zone, shadow] : pairs) {
    const auto boundary_of = [&](int number) {
      return static_cast<Index>(std::ranges::find(mesh.boundary_numbers, number) - mesh.boundary_numbers.begin());
    };
    const auto count = std::ssize(mesh.boundary_numbers);
    if (boundary_of(zone) == count && boundary_of(shadow) == count) continue;  // Of a solid.
    if (boundary_of(zone) == count || boundary_of(shadow) == count)
      throw InputError({}, fmt::format("one of the periodic zones {} and {} has no faces", zone, shadow));
    make_periodic(mesh, boundary_of(zone), boundary_of(shadow), tolerance);
  }
}

}  // namespace

Mesh read_fluent(Scanner in, Real periodic_tolerance) {
  FluentFile file = parse_fluent(std::move(in));
  MeshParts parts{
      .dimension = file.dimension, .points = std::move(file.points), .inner_faces = MeshParts::InnerFaces::are_baffles};
  keep_fluid_cells(file, parts);
  add_cells_by_faces(file.faces, file.face_cells, static_cast<Index>(parts.cell_numbers.size()), parts);
  require_volume_or_plane("export the volume mesh, and not only its surface", parts);
  name_zone_faces(file, parts);
  Mesh mesh = assemble_in_spatial_order(std::move(parts));
  join_periodic_zones(file.periodic_zones, periodic_tolerance, mesh);
  return mesh;
}

}  // namespace eddyline
