#include "meshes/unstructured/topology/polyhedron.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "meshes/unstructured/topology/fingerprint.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {
namespace {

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

}  // namespace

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

bool orient_alike(Ragged<Index>& faces) {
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

}  // namespace eddyline
