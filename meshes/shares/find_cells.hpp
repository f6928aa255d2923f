#pragma once

#include <optional>
#include <span>
#include <vector>

#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

struct FoundCell {
  GlobalIndex number = 0;
  Vec3 centre{};
};

/// Collective. For each point, what `nearest_cell` finds in the whole mesh. One pass over the cells serves them all.
std::vector<std::optional<FoundCell>> find_cells(const MeshShare& share, std::span<const Vec3> points,
                                                 const Communicator& communicator);

}  // namespace eddyline
