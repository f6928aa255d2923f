/// Cells that are given as a list of faces.
#pragma once

#include <array>
#include <optional>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

struct StandardCell {
  CellShape shape;
  std::array<Index, 8> corners;  ///< As many as the shape has. The cell is mirrored if the faces point inwards.
};

/// The tetrahedron, pyramid, prism or hexahedron that has exactly these faces, if there is one.
std::optional<StandardCell> as_standard_cell(const Ragged<Index>& faces);

/// Reverses faces until all turn like the first. Returns false if they are not a closed surface.
[[nodiscard]] bool orient_alike(Ragged<Index>& faces);

}  // namespace eddyline
