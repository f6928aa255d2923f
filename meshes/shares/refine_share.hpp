/// Uniform refinement of a mesh that is spread over the ranks. Children stay with their parent's rank.
#pragma once

#include <vector>

#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

/// The numbers that `refine` would give in the whole mesh.
struct ChildNumbers {
  std::vector<GlobalIndex> first;  ///< Of each cell of a share.
  GlobalIndex total = 0;
};

/// Collective.
ChildNumbers number_children(const MeshShare& share, const Communicator& communicator);

/// Each rank refines its overlap too, and so talks to no other.
MeshShare refine(const MeshShare& share, const ChildNumbers& children);

}  // namespace eddyline
