/// Finds which cells share a face. A *side* is a face as one cell sees it; sides are numbered cell by cell.
#pragma once

#include <vector>

#include "meshes/unstructured/assemble.hpp"
#include "meshes/unstructured/topology/shapes.hpp"

namespace eddyline {

/// The sides of the cells of some parts, which must outlive them.
class Sides {
 public:
  explicit Sides(const MeshParts& parts);

  Index cell_count() const { return parts_.cell_points.size(); }

  /// Calls `visit(points)` for each side of a cell.
  template <class Visit>
  void of(Index cell, Visit&& visit) const {
    if (parts_.cell_shape[cell] != CellShape::polyhedron)
      return for_each_face(parts_.cell_shape[cell], parts_.cell_points[cell], visit);
    for (Index face = polyhedra_[cell].begin; face < polyhedra_[cell].end; ++face) visit(parts_.polyhedron_faces[face]);
  }

 private:
  const MeshParts& parts_;
  std::vector<Range> polyhedra_;  ///< For each cell, if any is a polyhedron.
};

struct FaceMatches {
  Ragged<Index> opposite;         ///< For each side of each cell, the neighbour's side of that face, or `no_index`.
  std::vector<Index> named_side;  ///< For each named face, a side with its points, or `no_index`.
};

/// The cells must have positive volumes. Two that lie on the same side of a face are an InputError.
FaceMatches match_faces(const MeshParts& parts);

}  // namespace eddyline
