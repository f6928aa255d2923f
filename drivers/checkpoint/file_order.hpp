/// Moves values between the order in which the ranks compute and the order of the mesh's own cell numbers.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/checkpoint/hdf5_file.hpp"
#include "meshes/mesh.hpp"
#include "meshes/subdomain.hpp"

namespace eddyline {

/// What an array has one value for.
enum class Entity { cell, cell_face };

/// In the mesh's order each rank holds one run of cells, its slab. Every call but `slab` is collective.
class FileOrder {
 public:
  FileOrder(const Mesh& mesh, const Subdomain& subdomain, Entity entity, const Communicator& communicator);

  const Slab& slab() const { return slab_; }
  std::vector<Real> to_slab(const std::vector<Real>& local) const;
  std::vector<Real> from_slab(const std::vector<Real>& slab) const;

 private:
  /// Sends the values at the positions `from[r]` to rank r, and puts those that come from rank r at `to[r]`.
  std::vector<Real> exchange(const std::vector<Real>& values, const Ragged<Index>& from, const Ragged<Index>& to) const;

  Communicator communicator_;
  Slab slab_;
  Ragged<Index> local_positions_;  ///< For each rank, of the values that belong in its slab.
  Ragged<Index> slab_positions_;   ///< For each rank, of the values that it computes.
};

}  // namespace eddyline
