/// Moves values between the order in which the ranks compute and the order of the grid's own cell numbers.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/io/hdf5_file.hpp"

namespace eddyline {

/// What an array has one value for.
enum class Entity {
  cell,
  cell_face,  ///< As in `Snapshot::cell_faces`.
  cell_side,  ///< Each face of each cell, also on blocks.
  leaf        ///< On blocks.
};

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
  FileOrder(Numbering numbering, const Communicator& communicator);

  const Slab& slab() const { return slab_; }
  std::vector<Real> to_slab(std::vector<Real> local) const;
  std::vector<Real> from_slab(std::vector<Real> slab) const;

 private:
  enum class Direction { pack, unpack };

  /// Between an array and a message, which has the groups for each rank in turn.
  struct Shuffle {
    std::vector<Offset> in_array;    ///< Where each group of the message begins.
    std::vector<Offset> in_message;  ///< Likewise, and where the last one ends.
    std::vector<Offset> of_rank;     ///< Where each rank's part of the message begins, and the last one ends.

    std::vector<Real> apply(std::vector<Real> values, Direction direction) const;
  };

  Communicator communicator_;
  Slab slab_;
  Shuffle local_;
  Shuffle in_slab_;
};

}  // namespace eddyline
