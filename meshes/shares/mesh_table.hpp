/// A mesh as flat lists, which can be stored in a file and cut anywhere into a run for each rank.
#pragma once

#include <span>
#include <vector>

#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

/// The whole table, or one rank's runs of its cells and its points. A cell's position in the whole is its *place*.
struct MeshTable {
  std::vector<Index> outline;  ///< The dimension, the boundaries and the flattening. Every rank has all of it.
  Ragged<Index> cells;         ///< A record for each, which docs/user/meshes.md describes.
  std::vector<Vec3> points;
};

/// `order` has the cell for each place.
MeshTable tabulate(const Mesh& mesh, std::span<const Index> order);

/// Collective. Each rank owns the cells of its run, and fetches their overlap and their points from the others.
MeshShare share_from(MeshTable table, const Communicator& communicator);

/// Collective. Cuts the root's mesh with METIS; the other ranks' meshes are ignored. A rank may get no cells.
MeshShare hand_out(Mesh mesh, const Communicator& communicator);

}  // namespace eddyline
