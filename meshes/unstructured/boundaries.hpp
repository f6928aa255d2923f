/// Changes to the boundaries of a finished mesh.
#pragma once

#include <functional>
#include <string>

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

}  // namespace eddyline
