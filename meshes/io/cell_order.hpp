#pragma once

#include "meshes/unstructured/assemble.hpp"

namespace eddyline {

/// As `assemble`, for the cells of a file. Mesh generators list tetrahedra in an order that jumps about in space, so
/// that every pass over a large mesh would wait for memory. Such cells are first put in the order of a Morton curve,
/// and the mesh keeps their `file_positions`.
Mesh assemble_in_spatial_order(MeshParts parts);

}  // namespace eddyline
