#pragma once

#include "meshes/unstructured/geometry.hpp"

namespace eddyline {

/// Beyond this, `nearest_cell` takes no point to be the cell's.
Bounds reach_of_cell(const Mesh& mesh, Index cell);

}  // namespace eddyline
