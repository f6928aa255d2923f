/// Finds which cells share a face. A *side* is a face as one cell sees it; sides are numbered cell by cell.
#pragma once

#include <vector>

#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {

/// Calls `visit(cell, points)` for all sides in order.
template <class Visit>
void for_each_side(const MeshParts& parts, Visit&& visit) {
  auto polyhedron = parts.polyhedra.begin();
  for (Index cell = 0; cell < parts.cell_points.size(); ++cell) {
    if (parts.cell_shape[cell] == CellShape::polyhedron) {
      for (Index face = polyhedron->begin; face < polyhedron->end; ++face) visit(cell, parts.polyhedron_faces[face]);
      ++polyhedron;
    } else {
      for_each_face(parts.cell_shape[cell], parts.cell_points[cell],
                    [&](std::span<const Index> face) { visit(cell, face); });
    }
  }
}

struct FaceMatches {
  Ragged<Index> opposite;         ///< For each side of each cell, the neighbour's side of that face, or `no_index`.
  std::vector<Index> named_side;  ///< For each named face, a side with its points, or `no_index`.
};

/// The cells must have positive volumes. Two that lie on the same side of a face are an InputError.
FaceMatches match_faces(const MeshParts& parts);

}  // namespace eddyline
