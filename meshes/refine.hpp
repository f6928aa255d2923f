/// Uniform refinement. New points lie on the old edges and faces, so curved walls keep their facets.
#pragma once

#include "meshes/mesh.hpp"

namespace eddyline {

/// Halves every edge: a cell becomes 4 in 2D and 8 in 3D, but a pyramid 6 pyramids and 4 tetrahedra. A cell's children
/// are numbered together. Boundaries and periodic pairs carry over.
Mesh refine(const Mesh& mesh);

/// Throws an InputError at once if the mesh has polygons or polyhedra, or would outgrow 32-bit numbers when refined
/// that many times.
void require_refinable(const Mesh& mesh, int times);

}  // namespace eddyline
