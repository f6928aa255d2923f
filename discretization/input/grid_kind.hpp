#pragma once

#include <optional>

#include "core/error.hpp"
#include "meshes/unstructured/box.hpp"

namespace eddyline {

/// What the settings of a flow need to know of its grid, before that is built.
struct GridKind {
  std::optional<Box> box;  ///< In its scaled coordinates.
  bool is_blocks = false;  ///< Whether the box is a block grid.
  Place place;             ///< Of the mesh's file, or of the box's cells.
};

}  // namespace eddyline
