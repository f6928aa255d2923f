#pragma once

#include <string>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// What messages say of a cell. Any rank can use it, whichever holds the cell.
struct CellLabel {
  GlobalIndex number = no_index;  ///< In the whole grid.
  CellShape shape{};
  Vec3 centre{};
  int level = no_index;  ///< On blocks.
};

/// "cell 12 (prism) at (0, 1, 0.5)", or on blocks "cell 12 (level 2) at (0, 1, 0.5)".
std::string to_string(const CellLabel& cell);

}  // namespace eddyline
