/// The geometry of a face as one of its two cells, P, sees it. N is the other.
#pragma once

#include <vector>

#include "discretization/boundaries/boundary_condition.hpp"
#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// Behind a boundary face N is a ghost, at the point reflection of P's centre, so the face lies halfway.
/// The two links of a face agree to the last bit, through a periodic pair too.
struct Link {
  Index other = no_index;  ///< N; `no_index` if it is a ghost.
  Index face = no_index;   ///< The face, or the first of a periodic pair.
  Vec3 S{};                ///< The area vector, out of P.
  Vec3 d{};                ///< x_N - x_P
  Real a = 0;              ///< The area over the normal distance of the centres.
  Real bias = 0;           ///< P's weight in the map to faces, less one half. The larger cell weighs more.
  Vec3 skew{};             ///< From the weighted mean of the centres to the face's centre.

  bool is_boundary() const { return other == no_index; }
  /// The part of S that the difference between P and N does not measure.
  Vec3 non_orthogonal() const { return is_boundary() ? Vec3{} : S - a * d; }
};

Link link_of(const Mesh& mesh, Index cell, Index face);

/// The place in `mesh.cell_faces.values` of the link back from the other cell.
Offset reverse_entry(const Mesh& mesh, Index cell, Index face);

/// Whether any face is skewed or not orthogonal, or lies between cells of different size, by more than round-off.
bool is_irregular(const Mesh& mesh);

/// The largest second difference along a uniform flow, 2 sum |f| d / sum |f|, that a field of unit gradient can have in
/// a cell. It is zero where the neighbours lie in opposite pairs.
Real lopsidedness_of(const Mesh& mesh, Index cell);

/// The area of all the cell's faces.
Real surface_of(const Mesh& mesh, Index cell);

/// The conditions of the links that are boundary faces.
class LinkConditions {
 public:
  LinkConditions(const Mesh& mesh, const std::vector<BoundaryCondition>& conditions)
      : mesh_(mesh), conditions_(conditions) {}

  const BoundaryCondition& of(const Link& link) const { return conditions_[mesh_.face_boundary[link.face]]; }

  /// Whether the flux through the face is prescribed, so that the pressure has no part in it.
  bool is_sealed(const Link& link) const { return link.is_boundary() && !of(link).is_open(); }

 private:
  const Mesh& mesh_;
  const std::vector<BoundaryCondition>& conditions_;
};

}  // namespace eddyline
