/// A box that is cut into bricks, one for each rank.
#pragma once

#include "meshes/shares/mesh_share.hpp"
#include "meshes/unstructured/box.hpp"

namespace eddyline {

/// The brick of one rank, with the cell numbers of `make_box`. A rank may get no cells. No rank talks to another.
MeshShare box_share(const Box& box, int rank, int ranks);

}  // namespace eddyline
