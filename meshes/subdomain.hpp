/// One rank's share of a mesh, in the order that its kernels run over it.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "meshes/mesh.hpp"

namespace eddyline {

struct Subdomain {
  /// The mesh's numbers of this rank's cells, in local order: inner cells, then those that touch another rank's.
  std::vector<Index> cells;
  /// For every cell of the mesh, its number when the ranks' `cells` are laid end to end.
  std::vector<GlobalIndex> row_of_cell;

  Index cell_count() const { return static_cast<Index>(cells.size()); }
};

/// Splits a mesh that every rank holds with METIS, and orders each part for locality. A rank may get no cells.
Subdomain decompose(const Mesh& mesh, const Communicator& communicator);

}  // namespace eddyline
