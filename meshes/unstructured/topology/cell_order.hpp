#pragma once

#include "meshes/unstructured/assemble.hpp"

namespace eddyline {

/// Mesh generators list tetrahedra in an order that jumps about in space, so that every pass over a large mesh would
/// wait for memory. This puts such cells in the order of a Morton curve, and notes their `file_positions`. It leaves an
/// excerpt as it is, since all ranks must have the cells that they share in the same order.
void order_scattered_cells(MeshParts& parts);

}  // namespace eddyline
