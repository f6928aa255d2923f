#include "meshes/io/touching_cells.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/log.hpp"
#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/box_tree.hpp"
#include "meshes/unstructured/facts.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"

namespace eddyline {
namespace {

/// The largest gap that counts as none. It is well below the width of a thin face too.
Real contact_distance(const Mesh& mesh, Index face) {
  const Real length = bounds_of(mesh.points, mesh.face_points[face]).longest_side();
  return std::min(1e-4 * length, mesh.dimension == 2 ? length : 1e-2 * norm(mesh.face_area[face]) / length);
}

/// Whether the centre of `other` lies on `face`, and the two look at each other.
bool covers_centre(const Mesh& mesh, Index face, Index other, Real distance) {
  const Vec3 n = mesh.face_area[face] / norm(mesh.face_area[face]);
  const Vec3& centre = mesh.face_centre[other];
  if (dot(n, mesh.face_area[other]) > -0.9999 * norm(mesh.face_area[other]) ||
      std::abs(dot(n, centre - mesh.face_centre[face])) > distance) {
    return false;
  }
  const Polygon polygon{mesh.points, mesh.face_points[face]};
  if (mesh.dimension == 2) return dot(polygon[0] - centre, polygon[1] - centre) <= 0;
  bool is_inside = false;
  polygon.for_each_triangle(centre, [&](const Vec3& a, const Vec3& b, const Vec3& c) {
    const auto is_left = [&](const Vec3& p, const Vec3& q) { return dot(cross(p, q), n) >= -distance * norm(q - p); };
    is_inside = is_inside || (is_left(a, b) && is_left(b, c) && is_left(c, a));
  });
  return is_inside;
}

/// For each point of `face`, that of `other` in its place. Empty if the faces differ.
std::vector<Index> coincident_points(const Mesh& mesh, Index face, Index other, Real distance) {
  std::vector<Index> images;
  if (mesh.face_points.length(face) != mesh.face_points.length(other)) return images;
  for (const Index point : mesh.face_points[face]) {
    const auto gap = [&](Index image) { return norm(mesh.points[image] - mesh.points[point]); };
    images.push_back(std::ranges::min(mesh.face_points[other], {}, gap));
    if (gap(images.back()) > distance) return {};
  }
  return images;
}

bool share_a_point(std::span<const Index> a, std::span<const Index> b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

/// The same cells on the merged points. All faces keep their boundary and their twin, but for those that are joined.
Mesh with_merged_points(const Mesh& mesh, DisjointSets& points, const std::vector<bool>& is_joined) {
  const auto merged = [&](std::span<const Index> list) {
    std::vector<Index> result(list.size());
    std::ranges::transform(list, result.begin(), [&](Index point) { return points.of(point); });
    return result;
  };
  MeshParts parts = parts_like(mesh);
  parts.is_excerpt = false;
  parts.points = mesh.points;
  parts.file_positions = mesh.file_positions;
  parts.cell_numbers.assign(mesh.file_positions.begin(), mesh.file_positions.end());
  for (Index cell = 0; cell < mesh.cell_count(); ++cell) {
    if (mesh.cell_shape[cell] != CellShape::polyhedron) {
      parts.add_cell(mesh.cell_shape[cell], merged(mesh.cell_points[cell]));
      continue;
    }
    Ragged<Index> faces;
    for (const Index face : mesh.cell_faces[cell]) faces.append(merged(mesh.face_points[face]));
    parts.add_polyhedron(faces);
  }
  std::vector<Index> named(mesh.face_count(), no_index);
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.neighbour[face] != no_index || is_joined[face]) continue;
    named[face] = parts.named_faces.size();
    parts.name_face(mesh.face_boundary[face], merged(mesh.face_points[face]));
    if (mesh.twin[face] != no_index && mesh.twin[face] < face)
      parts.twins.push_back({named[mesh.twin[face]], named[face]});
  }
  const log::Quiet quiet;  // The first assembly has said all.
  return assemble(std::move(parts));
}

}  // namespace

void join_touching_cells(Joints joints, Mesh& mesh) {
  const auto unnamed = std::ranges::find(mesh.boundary_names, unnamed_boundary) - mesh.boundary_names.begin();
  std::vector<Index> faces;
  for (Index face = 0; face < mesh.face_count(); ++face) {
    if (mesh.face_boundary[face] == unnamed && mesh.twin[face] == no_index) faces.push_back(face);
  }
  if (faces.empty()) return;

  std::vector<Bounds> centres(faces.size());
  for (std::size_t k = 0; k < faces.size(); ++k) centres[k].include(mesh.face_centre[faces[k]]);
  const BoxTree tree(centres);
  std::optional<DisjointSets> parts;
  DisjointSets points(static_cast<Index>(mesh.points.size()));
  std::vector<bool> is_joined(mesh.face_count());
  Index slit = no_index;
  for (const Index face : faces) {
    const Real distance = contact_distance(mesh, face);
    const Bounds box = bounds_of(mesh.points, mesh.face_points[face]);
    const Vec3 margin{distance, distance, distance};
    tree.for_each_meeting({box.lower - margin, box.upper + margin}, [&](Index near) {
      const Index other = faces[near];
      if (mesh.owner[other] == mesh.owner[face] || !covers_centre(mesh, face, other, distance)) return;
      if (!parts) parts = connected_parts(mesh, PeriodicPairs::ignored);
      const std::vector<Index> images = coincident_points(mesh, face, other, distance);
      const bool hangs = images.empty() && share_a_point(mesh.face_points[face], mesh.face_points[other]);
      if (joints == Joints::between_parts && !hangs && parts->of(mesh.owner[face]) == parts->of(mesh.owner[other])) {
        slit = face;
        return;
      }
      if (images.empty()) {
        throw InputError(
            {},
            fmt::format("cells touch at {} with faces that do not match",
                        position_text(mesh.face_centre[other], mesh.dimension)),
            "make the mesh conforming there, as with Gmsh's BooleanFragments; if a wall is meant, name its faces");
      }
      for (std::size_t k = 0; k < images.size(); ++k) points.join(mesh.face_points[face][k], images[k]);
      is_joined[face] = is_joined[other] = true;
    });
  }
  if (slit != no_index) {
    log::warning("the mesh has a slit without a name at {}, which is a boundary on both sides",
                 position_text(mesh.face_centre[slit], mesh.dimension));
  }
  const auto joined = std::count(is_joined.begin(), is_joined.end(), true);
  if (joined == 0) return;
  log::info("Joined the cells at {} faces whose points the file has twice.", joined / 2);
  mesh = with_merged_points(mesh, points, is_joined);
}

}  // namespace eddyline
