#pragma once

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// What messages say of a cell. Any rank can use it, whichever holds the cell.
struct CellLabel {
  GlobalIndex number = no_index;  ///< In the whole grid.
  CellShape shape{};
  Vec3 centre{};
  int level = no_index;  ///< On blocks.
};

}  // namespace eddyline
