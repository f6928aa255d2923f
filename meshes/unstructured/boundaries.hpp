/// Changes to the boundaries of a finished mesh.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// How far the points of periodic faces may be from their partners, as a share of the face's extent.
constexpr Real default_periodic_tolerance = 1e-4;

/// Makes twins of the faces of two boundaries that are translates of each other, and moves the partner's points so that
/// this holds to round-off. Does nothing if they are twins already. Any other pair is an InputError.
void make_periodic(Mesh& mesh, Index boundary, Index partner, Real tolerance = default_periodic_tolerance);

/// Moves the boundary faces that `where` selects, except periodic ones, to the boundary `name`, which is made if it is
/// new. Returns their number. Other boundaries keep their numbers and names, even if no face is left.
Index select_boundary(Mesh& mesh, const std::string& name, const std::function<bool(const Vec3& face_centre)>& where);

// The steps of `make_periodic`, for files that state their own pairs. Faces are paired by position.

/// Makes each of `faces` the twin of the candidate that lies at `shift` from it. One without a match is an InputError,
/// and leaves the mesh as it was.
void pair_faces(std::span<const Index> faces, std::span<const Index> candidates, const Vec3& shift, Real tolerance,
                Mesh& mesh);

/// Pairs all faces of two boundaries. Returns those of the first, or none if the two were twins already.
std::vector<Index> pair_boundaries(Index boundary, Index partner, Real tolerance, Mesh& mesh);

/// After `paired` got their twins, moves points until all twins of the mesh are exact translates, and updates the
/// geometry. The points of `paired` stay where they are, as far as other periodic directions allow.
void snap_twins(std::span<const Index> paired, Real tolerance, Mesh& mesh);

}  // namespace eddyline
