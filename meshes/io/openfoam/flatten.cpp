#include "core/log.hpp"
#include "meshes/io/openfoam/polymesh.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"

namespace eddyline {
namespace {

/// How far a point may be from the front or the back, as a share of the thickness.
constexpr Real plane_tolerance = 1e-3;

[[noreturn]] void refuse(const FoamPatch& patch, const std::string& cause) {
  throw InputError(patch.place, fmt::format("patch '{}' is 'empty', but {}", patch.name, cause),
                   "a 2D mesh is one cell thick between two planes of constant x, y or z, and only those are 'empty'; "
                   "give other patches another type");
}

/// The space between the back, at the lower coordinate, and the front.
struct Slab {
  int axis;
  Real back;
  Real thickness;

  /// Whether the two other axes, in order, turn anticlockwise seen from the front.
  bool keeps_orientation() const { return axis != 1; }
  bool is_at_back(const Vec3& point) const { return point[axis] - back < thickness / 2; }
  Vec3 project(const Vec3& point) const { return {point[axis == 0 ? 1 : 0], point[axis == 2 ? 1 : 2], 0}; }
};

Slab slab_of(const PolyMesh& mesh, const FoamPatch& empty) {
  const Vec3 S = Polygon{mesh.points, mesh.faces[empty.start]}.area();
  const int axis = std::max({0, 1, 2}, [&](int a, int b) { return std::abs(S[a]) < std::abs(S[b]); });
  const Bounds bounds = bounds_of(mesh.points, mesh.faces.values);
  const Slab slab{axis, bounds.lower[axis], bounds.upper[axis] - bounds.lower[axis]};
  for (const Index point : mesh.faces.values) {
    const Real depth = mesh.points[point][axis] - slab.back;
    if (std::min(depth, slab.thickness - depth) < plane_tolerance * slab.thickness) continue;
    refuse(empty,
           fmt::format("the point {} is on neither the front nor the back", position_text(mesh.points[point], 3)));
  }
  return slab;
}

std::size_t points_at_back(const PolyMesh& mesh, const Slab& slab, Index face) {
  return std::ranges::count_if(mesh.faces[face], [&](Index point) { return slab.is_at_back(mesh.points[point]); });
}

/// Each cell becomes its face on the back.
void add_cells(const PolyMesh& mesh, const Slab& slab, const FoamPatch& first_empty, MeshParts& parts) {
  std::vector<Index> back_face(mesh.cell_count, no_index);
  for (const FoamPatch& patch : mesh.patches) {
    if (patch.type != "empty") continue;
    for (Index face = patch.start; face < patch.faces().end; ++face) {
      const std::size_t at_back = points_at_back(mesh, slab, face);
      if (at_back == 0) continue;
      if (at_back < mesh.faces[face].size()) refuse(patch, "the empty faces look in more than one direction");
      if (back_face[mesh.owner[face]] != no_index)
        refuse(patch, fmt::format("cell {} has two faces on the back", mesh.owner[face]));
      back_face[mesh.owner[face]] = face;
    }
  }
  std::vector<Index> corners;
  for (Index cell = 0; cell < mesh.cell_count; ++cell) {
    if (back_face[cell] == no_index) refuse(first_empty, fmt::format("cell {} has no empty face on the back", cell));
    corners.assign(mesh.faces[back_face[cell]].begin(), mesh.faces[back_face[cell]].end());
    if (slab.keeps_orientation()) std::reverse(corners.begin(), corners.end());
    parts.add_cell(CellShape::polygon, corners);
  }
}

/// Each face becomes its edge on the back, with the cell on its left.
void add_boundary(const PolyMesh& mesh, const Slab& slab, const FoamPatch& patch, MeshParts& parts) {
  const Index boundary = parts.add_boundary(patch.name);
  for (Index face = patch.start; face < patch.faces().end; ++face) {
    const std::size_t at_back = points_at_back(mesh, slab, face);
    if (at_back == 0 || at_back == mesh.faces[face].size()) {
      throw InputError(patch.place, fmt::format("patch '{}' lies on the front or back of a 2D mesh, but is not 'empty'",
                                                patch.name));
    }
    Index from = mesh.faces[face].back();
    for (const Index to : mesh.faces[face]) {
      if (slab.is_at_back(mesh.points[from]) && slab.is_at_back(mesh.points[to])) {
        parts.name_face(boundary, slab.keeps_orientation() ? std::array{from, to} : std::array{to, from});
      }
      from = to;
    }
  }
}

}  // namespace

Flattening flatten(const PolyMesh& mesh, MeshParts& parts) {
  const FoamPatch& first_empty = *std::ranges::find(mesh.patches, "empty", &FoamPatch::type);
  const Slab slab = slab_of(mesh, first_empty);
  parts.dimension = 2;
  for (const Vec3& point : mesh.points) parts.points.push_back(slab.project(point));
  add_cells(mesh, slab, first_empty, parts);

  Flattening removed{.thickness = slab.thickness};
  for (const FoamPatch& patch : mesh.patches) {
    if (patch.type == "empty") {
      removed.patches.push_back({patch.name, patch.size});
    } else {
      add_boundary(mesh, slab, patch, parts);
    }
  }
  if (slab.axis != 2) {
    log::info("The mesh is one cell thick along {}: its {} and z become x and y of a 2D mesh.", "xy"[slab.axis],
              "yx"[slab.axis]);
  }
  return removed;
}

}  // namespace eddyline
