/// Which blocks the region of a refinement overlaps.
#pragma once

#include <span>
#include <vector>

#include "meshes/forest/block_grid.hpp"
#include "meshes/forest/morton_curve.hpp"

namespace eddyline {

class Region {
 public:
  /// The arguments must outlive it.
  Region(const Box& box, const Refinement& refinement, std::span<const NamedSolid> solids)
      : box_(box), refinement_(refinement), solids_(solids), surface_(std::max(refinement.level, 0)) {}

  /// Collective. Those among this rank's `blocks`. A formula's surface is known only in the blocks that this call and
  /// earlier ones are given.
  std::vector<MortonKey> overlapping(int level, std::span<const MortonKey> blocks, const Communicator& communicator);

  /// Collective. A lower bound on the cells of the refined region, from what is known after `level`. It spares the work
  /// on finer ones.
  double least_cells(int level, const Communicator& communicator) const;

 private:
  std::vector<MortonKey> near_sampled_surface(int level, std::span<const Leaf> blocks,
                                              const Communicator& communicator) const;

  const Box& box_;
  const Refinement& refinement_;
  std::span<const NamedSolid> solids_;
  /// For each level, small boxes that cover a formula's surface in this rank's blocks.
  std::vector<std::vector<Bounds>> surface_;
};

}  // namespace eddyline
