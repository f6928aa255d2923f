/// Moves values between the order in which the ranks compute and the order of the grid's own cell numbers.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/io/hdf5_file.hpp"

namespace eddyline {

/// What an array has one value for.
enum class Entity { cell, cell_face };

/// An array as groups of values that stay together: those of a cell of a mesh, or of a leaf of a forest.
struct Numbering {
  struct Group {
    GlobalIndex number = 0;
    Offset length = 0;
  };

  GlobalIndex groups = 0;  ///< On all ranks.
  std::vector<Group> own;  ///< In the order in which this rank computes.
};

/// In the grid's order each rank holds one run of groups, its slab. Every call but `slab` is collective.
class FileOrder {
 public:
  FileOrder(const Numbering& numbering, const Communicator& communicator);

  const Slab& slab() const { return slab_; }
  std::vector<Real> to_slab(const std::vector<Real>& local) const;
  std::vector<Real> from_slab(const std::vector<Real>& slab) const;

 private:
  /// Where a group's values lie in an array.
  struct Run {
    Offset begin = 0;
    Offset length = 0;
  };

  /// Sends the runs `from[r]` to rank r, and puts the values that come from rank r at `to[r]`.
  std::vector<Real> exchange(const std::vector<Real>& values, const Ragged<Run>& from, const Ragged<Run>& to) const;

  Communicator communicator_;
  Slab slab_;
  Ragged<Run> local_runs_;  ///< For each rank, of the values that belong in its slab.
  Ragged<Run> slab_runs_;   ///< For each rank, of the values that it computes.
};

}  // namespace eddyline
