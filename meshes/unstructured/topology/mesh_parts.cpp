/// Checks the cells and faces that `MeshParts` is given, and recognises the standard cells among polyhedra.
#include <fmt/core.h>

#include <utility>

#include "core/error.hpp"
#include "core/parallel/exchange.hpp"
#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

void require_known_points(const MeshParts& parts, std::span<const Index> points) {
  for (const Index point : points) {
    if (point >= 0 && static_cast<std::size_t>(point) < parts.points.size()) continue;
    throw InputError({}, fmt::format("point {} is used, but the mesh has {} points", point, parts.points.size()));
  }
}

/// What messages call the cell that is being added.
std::int64_t next_cell(const MeshParts& parts) {
  const std::size_t cell = parts.cell_shape.size();
  return cell < parts.cell_numbers.size() ? parts.cell_numbers[cell] : static_cast<std::int64_t>(cell);
}

struct StandardCell {
  CellShape shape;
  std::array<Index, 8> corners;  ///< As many as the shape has. The cell is mirrored if the faces point inwards.
};

CellShape shape_by_face_sizes(const Ragged<Index>& faces) {
  int triangles = 0;
  for (Index face = 0; face < faces.size(); ++face) {
    if (faces.length(face) != 3 && faces.length(face) != 4) return CellShape::polyhedron;
    triangles += faces.length(face) == 3;
  }
  if (faces.size() == 4 && triangles == 4) return CellShape::tetrahedron;
  if (faces.size() == 5 && triangles == 4) return CellShape::pyramid;
  if (faces.size() == 5 && triangles == 2) return CellShape::prism;
  return faces.size() == 6 && triangles == 0 ? CellShape::hexahedron : CellShape::polyhedron;
}

/// The far end of an edge that leaves the base at `corner`; `no_index` if there is none.
Index point_above(const Ragged<Index>& faces, std::span<const Index> base, Index corner) {
  for (Index face = 0; face < faces.size(); ++face) {
    Index previous = faces[face].back();
    for (const Index point : faces[face]) {
      const Index other = point == corner ? previous : previous == corner ? point : corner;
      if (std::find(base.begin(), base.end(), other) == base.end()) return other;
      previous = point;
    }
  }
  return no_index;
}

bool has_faces(const StandardCell& cell, const Ragged<Index>& faces) {
  std::array<std::uint64_t, 6> given{};
  std::array<std::uint64_t, 6> expected{};
  for (Index face = 0; face < faces.size(); ++face) given[face] = fingerprint(faces[face]);
  int count = 0;
  for_each_face(cell.shape, cell.corners, [&](std::span<const Index> face) { expected[count++] = fingerprint(face); });
  return std::is_permutation(given.begin(), given.end(), expected.begin());
}

struct FaceEdge {
  std::pair<Index, Index> ends;  ///< The smaller first.
  Index face;
  bool ascends;  ///< Whether the face runs from the smaller end to the larger.
};

std::vector<FaceEdge> sorted_edges(const Ragged<Index>& faces) {
  std::vector<FaceEdge> edges;
  edges.reserve(faces.values.size());
  for (Index face = 0; face < faces.size(); ++face) {
    Index previous = faces[face].back();
    for (const Index point : faces[face]) {
      edges.push_back({std::minmax(previous, point), face, previous < point});
      previous = point;
    }
  }
  std::sort(edges.begin(), edges.end(), [](const FaceEdge& a, const FaceEdge& b) { return a.ends < b.ends; });
  return edges;
}

/// Calls `visit(uses)` for each edge. It has two uses, or four where a concave cell touches itself.
template <class Visit>
void for_each_edge(std::span<const FaceEdge> edges, Visit&& visit) {
  for (std::size_t first = 0, last = 0; first < edges.size(); first = last) {
    while (last < edges.size() && edges[last].ends == edges[first].ends) ++last;
    visit(edges.subspan(first, last - first));
  }
}

/// Whether the faces run through every edge as often in one direction as in the other.
bool is_closed(std::span<const FaceEdge> edges) {
  bool closed = true;
  for_each_edge(edges, [&](std::span<const FaceEdge> uses) {
    closed = closed && 2 * std::ranges::count(uses, true, &FaceEdge::ascends) == std::ssize(uses);
  });
  return closed;
}

/// The tetrahedron, pyramid, prism or hexahedron that has exactly these faces, if there is one.
std::optional<StandardCell> as_standard_cell(const Ragged<Index>& faces) {
  StandardCell cell{shape_by_face_sizes(faces), {}};
  if (cell.shape == CellShape::polyhedron) return std::nullopt;

  const LocalFace& bottom = local_faces(cell.shape).front();
  Index base = 0;
  while (faces[base].size() != bottom.size) ++base;
  const int n = faces.length(base);
  std::copy_n(faces[base].begin(), n, cell.corners.begin());
  // Only a prism lists its base as seen from outside.
  if (cell.shape != CellShape::prism) std::reverse(cell.corners.begin(), cell.corners.begin() + n);
  for (int k = n; k < corner_count(cell.shape); ++k)
    cell.corners[k] = point_above(faces, faces[base], cell.corners[k - n]);
  return has_faces(cell, faces) ? std::optional(cell) : std::nullopt;
}

/// Reverses faces until all turn like the first. Returns false if they are not a closed surface.
[[nodiscard]] bool orient_alike(Ragged<Index>& faces) {
  const std::vector<FaceEdge> edges = sorted_edges(faces);
  if (is_closed(edges)) return true;

  // Two faces turn alike if they run through their common edge in opposite directions.
  std::vector<int> sense(faces.size(), 0);
  sense[0] = 1;
  for (bool spreading = true; spreading;) {
    spreading = false;
    for_each_edge(edges, [&](std::span<const FaceEdge> uses) {
      if (uses.size() != 2) return;
      const FaceEdge& a = uses[0];
      const FaceEdge& b = uses[1];
      if ((sense[a.face] == 0) == (sense[b.face] == 0)) return;
      const int known = sense[a.face] + sense[b.face];
      sense[sense[a.face] == 0 ? a.face : b.face] = a.ascends == b.ascends ? -known : known;
      spreading = true;
    });
  }
  for (Index face = 0; face < faces.size(); ++face) {
    if (sense[face] == 0) return false;
    if (sense[face] < 0) std::reverse(faces[face].begin(), faces[face].end());
  }
  return is_closed(sorted_edges(faces));
}

bool point_inwards(const std::vector<Vec3>& points, const Ragged<Index>& faces) {
  const Vec3& origin = points[faces.values.front()];
  Real three_volumes = 0;
  for (Index face = 0; face < faces.size(); ++face) {
    const Polygon polygon{points, faces[face]};
    three_volumes += dot(polygon.mean_from(origin), polygon.area());
  }
  return three_volumes < 0;
}

}  // namespace

void MeshParts::add_cell(CellShape shape, std::span<const Index> corners) {
  const auto count = static_cast<int>(corners.size());
  const bool fits = count >= 3 && (shape == CellShape::polygon || count == corner_count(shape));
  if (!fits || dimension_of(shape) != dimension) {
    throw InputError({}, fmt::format("cell {} is a {} with {} points, which a {}D mesh cannot have", next_cell(*this),
                                     name_of(shape), count, dimension));
  }
  require_known_points(*this, corners);
  cell_shape.push_back(shape == CellShape::polygon ? polygon_shape(corners.size()) : shape);
  cell_points.append(corners);
}

void MeshParts::add_polyhedron(const Ragged<Index>& faces) {
  require_known_points(*this, faces.values);
  bool has_volume = faces.size() >= 4;
  for (Index face = 0; face < faces.size(); ++face) has_volume = has_volume && faces.length(face) >= 3;
  if (!has_volume) {
    throw InputError({}, fmt::format("cell {} needs at least four faces of at least three points", next_cell(*this)));
  }
  if (const auto cell = as_standard_cell(faces)) {
    return add_cell(cell->shape, std::span(cell->corners).first(corner_count(cell->shape)));
  }

  std::vector<Index> corners = faces.values;
  sort_and_drop_repeats(corners);
  cell_shape.push_back(CellShape::polyhedron);
  cell_points.append(corners);

  Ragged<Index> outward = faces;
  if (!orient_alike(outward)) {
    throw InputError({}, fmt::format("the faces of {} do not close", describe_cell(cell_points.size() - 1)));
  }
  const bool inwards = point_inwards(points, outward);
  polyhedra.push_back({polyhedron_faces.size(), polyhedron_faces.size() + outward.size()});
  for (Index face = 0; face < outward.size(); ++face) {
    if (inwards) std::reverse(outward[face].begin(), outward[face].end());
    polyhedron_faces.append(outward[face]);
  }
}

Index MeshParts::add_boundary(const std::string& name, int number) {
  const auto boundary = static_cast<Index>(std::ranges::find(boundary_names, name) - boundary_names.begin());
  if (boundary == std::ssize(boundary_names)) {
    boundary_names.push_back(name);
    boundary_numbers.push_back(number);
  }
  return boundary;
}

void MeshParts::name_face(Index boundary, std::span<const Index> face) {
  if (dimension == 2 ? face.size() != 2 : face.size() < 3) {
    throw InputError({}, fmt::format("a face of '{}' has {} points", boundary_names[boundary], face.size()));
  }
  require_known_points(*this, face);
  named_faces.append(face);
  named_face_boundary.push_back(boundary);
}

std::string MeshParts::describe_cell(Index cell) const {
  return cell_text(cell_numbers.empty() ? cell : cell_numbers[cell], cell_shape[cell],
                   Polygon{points, cell_points[cell]}.mean());
}

MeshParts parts_like(const Mesh& mesh) {
  return {.dimension = mesh.dimension,
          .boundary_names = mesh.boundary_names,
          .boundary_numbers = mesh.boundary_numbers,
          .inner_faces = MeshParts::InnerFaces::are_baffles,
          .is_excerpt = true};
}

}  // namespace eddyline
