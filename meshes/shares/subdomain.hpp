/// One rank's share of a mesh, with the order in which its kernels run over it.
#pragma once

#include <vector>

#include "meshes/shares/mesh_share.hpp"

namespace eddyline {

struct Subdomain : MeshShare {
  /// The own cells, one for each row: inner cells, then those that read a ghost from a rank.
  std::vector<Index> cells;
  /// For every cell of the share, its number when the ranks' `cells` are laid end to end.
  std::vector<GlobalIndex> row_of_cell;

  Index cell_count() const { return static_cast<Index>(cells.size()); }
};

/// Collective. Orders the own cells for locality.
Subdomain make_subdomain(MeshShare share, const Communicator& communicator);

}  // namespace eddyline
