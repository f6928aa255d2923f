#include <fmt/core.h>

#include <utility>

#include "meshes/io/cell_order.hpp"
#include "meshes/io/formats.hpp"
#include "meshes/io/gmsh/msh_file.hpp"
#include "meshes/unstructured/boundaries.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

void add_cells(const MshElements& cells, MeshParts& parts) {
  Index curved = 0;
  std::vector<Index> corners;
  parts.cell_numbers.reserve(cells.list.size());
  parts.cell_points.start.reserve(cells.corners.start.size());
  parts.cell_points.values.reserve(cells.corners.values.size());
  for (Index k = 0; k < cells.corners.size(); ++k) {
    const MshElement& cell = cells.list[k];
    const bool is_in_another_group =
        k > 0 && cell.group != cells.list[k - 1].group && std::ranges::equal(cells.corners[k], cells.corners[k - 1]);
    if (is_in_another_group) continue;
    corners.assign(cells.corners[k].begin(), cells.corners[k].end());
    if (cell.shape == CellShape::prism) mirror(cell.shape, corners);  // Gmsh's base faces inwards, VTK's outwards.
    parts.add_cell(cell.shape, corners);
    parts.cell_numbers.push_back(cell.tag);
    curved += cell.is_curved;
  }
  report_curved_cells(curved);
}

/// A group without a name goes by its number, or by "#number" if another group has that as its name.
std::string group_name(const MshFile& file, int dimension, int group) {
  const auto named = file.group_names.find({dimension, group});
  if (named != file.group_names.end()) return as_utf8(named->second);
  const std::string number = std::to_string(group);
  const bool is_taken = std::ranges::any_of(
      file.group_names, [&](const auto& entry) { return entry.first.first == dimension && entry.second == number; });
  return is_taken ? "#" + number : number;
}

void add_boundaries(const MshFile& file, MeshParts& parts) {
  const MshElements& faces = file.elements[parts.dimension - 1];
  std::map<int, Index> boundary_of_group;
  for (const MshElement& face : faces.list) {
    if (face.group != 0) boundary_of_group.try_emplace(face.group);
  }
  for (auto& [group, boundary] : boundary_of_group)
    boundary = parts.add_boundary(group_name(file, parts.dimension - 1, group), group);
  for (Index k = 0; k < faces.corners.size(); ++k) {
    if (faces.list[k].group != 0) parts.name_face(boundary_of_group[faces.list[k].group], faces.corners[k]);
  }
}

/// The faces among `open` that lie on the link's entity. Its elements are in the file only if it is in a group, and
/// the link may leave out nodes, so both are asked.
std::vector<Index> faces_of_copy(const MshFile& file, const MshPeriodicLink& link, const Mesh& mesh,
                                 std::span<const Index> open) {
  std::vector<bool> on_copy(mesh.points.size());
  for (const auto& pair : link.nodes) on_copy[pair[0]] = true;
  const MshElements& elements = file.elements[link.dimension];
  for (Index k = 0; k < elements.corners.size(); ++k) {
    if (elements.list[k].entity != link.entity) continue;
    for (const Index point : elements.corners[k]) on_copy[point] = true;
  }
  std::vector<Index> faces;
  for (const Index face : open) {
    const bool is_on_copy = std::ranges::all_of(mesh.face_points[face], [&](Index point) { return on_copy[point]; });
    if (is_on_copy && mesh.twin[face] == no_index) faces.push_back(face);
  }
  return faces;
}

/// The nodes are trusted before the transform, which Gmsh does not scale with the mesh.
Vec3 shift_to_master(const MshPeriodicLink& link, const Mesh& mesh) {
  const std::vector<Real>& A = link.transform;
  for (std::size_t k = 0; k < A.size(); ++k) {
    if (k % 4 == 3 || std::abs(A[k] - (k % 5 == 0 ? 1 : 0)) < 1e-8) continue;
    throw InputError(
        {},
        fmt::format("entity {} is rotated or mirrored against its master, and only translations are supported",
                    link.entity),
        "remove the $Periodic section if the two sides are not meant to be joined");
  }
  if (!link.nodes.empty()) return mesh.points[link.nodes[0][1]] - mesh.points[link.nodes[0][0]];
  if (A.empty()) throw InputError({}, fmt::format("periodic entity {} has neither nodes nor a transform", link.entity));
  return {-A[3], -A[7], -A[11]};
}

void apply_periodic_links(const MshFile& file, Real tolerance, Mesh& mesh) {
  std::vector<Index> open;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] == no_index) open.push_back(face);
  }
  std::vector<Index> masters;
  for (const MshPeriodicLink& link : file.periodic_links) {
    if (link.dimension != mesh.dimension - 1) continue;
    const std::vector<Index> faces = faces_of_copy(file, link, mesh, open);
    if (faces.empty()) continue;
    try {
      pair_faces(faces, open, shift_to_master(link, mesh), tolerance, mesh);
    } catch (const InputError& error) {
      throw InputError(link.place, error.what(), error.hint());
    }
    for (const Index face : faces) masters.push_back(mesh.twin[face]);
  }
  snap_twins(masters, tolerance, mesh);
}

}  // namespace

Mesh read_gmsh(Scanner in, Real periodic_tolerance) {
  MshFile msh = parse_msh(std::move(in));
  MeshParts parts{.dimension = msh.has_volumes || !msh.elements[3].list.empty() ? 3 : 2,
                  .points = std::move(msh.points)};
  add_cells(std::exchange(msh.elements[parts.dimension], {}), parts);
  require_volume_or_plane(
      "Gmsh saves only what is in a physical group: add a Physical Volume and mesh with -3, "
      "or a Physical Surface for a 2D mesh",
      parts);
  add_boundaries(msh, parts);
  Mesh mesh = assemble_in_spatial_order(std::move(parts));
  apply_periodic_links(msh, periodic_tolerance, mesh);
  return mesh;
}

}  // namespace eddyline
