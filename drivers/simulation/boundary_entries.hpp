/// Joins the [boundary.NAME] tables of a case to the boundaries of a mesh.
#pragma once

#include <vector>

#include "drivers/case/case.hpp"
#include "meshes/mesh.hpp"

namespace eddyline {

/// The boundary with that name or, failing that, with that group number. Throws `InputError` if there is none.
Index find_boundary(const Mesh& mesh, const Name& name);

/// For each boundary, how many of its faces have no periodic twin.
std::vector<Index> count_open_faces(const Mesh& mesh);

/// Carries out the entries' `where` and periodic pairs. Returns an entry for each boundary that is left with open
/// faces, under the mesh's name for it. Throws `InputError` if an entry has no boundary, or such a boundary no entry.
std::vector<BoundaryEntry> fit_boundaries(const Case& definition, Mesh& mesh);

}  // namespace eddyline
