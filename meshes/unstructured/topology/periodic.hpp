/// Pairs periodic faces by position. Tolerances are shares of a face's extent.
#pragma once

#include <span>
#include <vector>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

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
