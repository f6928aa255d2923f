/// Uniform refinement. New points lie on the old edges and faces, so curved walls keep their facets.
#pragma once

#include <span>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// How many cells one of this shape becomes: 4 in 2D and 8 in 3D, but a pyramid 6 pyramids and 4 tetrahedra.
int child_count(CellShape shape);

/// Halves every edge. A cell's children are numbered together. Boundaries and periodic pairs carry over.
/// `child_numbers` is what messages call the new cells; without it they count from 0.
Mesh refine(const Mesh& mesh, std::span<const GlobalIndex> child_numbers = {});

/// Throws an InputError if the cell, which messages call `number`, is a polygon or a polyhedron.
void require_refinable(const Mesh& mesh, Index cell, GlobalIndex number);

/// Throws an InputError at once if the mesh would outgrow 32-bit numbers when refined that many times.
void require_room_to_refine(const Mesh& mesh, int times);

}  // namespace eddyline
