#pragma once

#include <vector>

#include "drivers/grids/grid.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// A forest of blocks with its solids. It holds nothing for each cell, but in the leaves that solids cut.
class ForestGrid final : public Grid {
 public:
  /// Collective.
  ForestGrid(BlockGrid blocks, const Communicator& communicator);

  const BlockGrid& blocks() const { return blocks_; }

  int dimension() const override { return blocks_.forest.dimension(); }
  GlobalIndex cell_count() const override { return blocks_.part.total_leaves * blocks_.forest.cells_per_leaf(); }
  std::string describe_structure() const override;
  Index row_count() const override { return blocks_.part.leaf_count() * blocks_.forest.cells_per_leaf(); }
  Vec3 centre_of(Index row) const override;
  Bounds bounds_of(Index row) const override;
  Ragged<Vec3> faces_of(Index row) const override;
  std::unique_ptr<Flow> make_flow(Device& device, const FlowSettings& settings) const override;
  Fingerprint fingerprint() const override { return fingerprint_of(blocks_, communicator_); }
  Numbering numbering(Entity entity) const override;
  Index write_piece(const std::filesystem::path& file, FlowFields&& fields) const override;

 private:
  BlockGrid blocks_;
  Communicator communicator_;
  std::vector<Real> leaves_of_level_;  ///< On all ranks.
};

}  // namespace eddyline
