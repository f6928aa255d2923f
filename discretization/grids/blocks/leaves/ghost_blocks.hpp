/// The blocks of ghosts that a rank's leaves reach into with a wide stencil, and the cells that fill them.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "discretization/grids/blocks/leaves/wide_stencil.hpp"

namespace eddyline::blocks {

class GhostBlocks {
 public:
  struct Ghost {
    int cell;   ///< In its block.
    int count;  ///< Of its ids: eight finer cells, in 2D each twice; one cell; or none in a solid.
    std::array<GlobalIndex, 8> ids;
    std::optional<Coordinates> outer_cell;
  };

  /// The arguments must outlive it.
  GhostBlocks(const LeafTopology& topology, const WideStencil::Repeats& repeats);

  Index count() const { return static_cast<Index>(blocks_.size()); }
  /// Each is a leaf's number, or the complement of a ghost block's.
  std::span<const Index> around(Index leaf) const {
    return std::span(around_).subspan(Offset{leaf} * blocks_around(shape_.dimension), blocks_around(shape_.dimension));
  }

  /// Replaces the contents of `ghosts` by those of a block that some leaf reaches.
  void list_ghosts(Index number, std::vector<Ghost>& ghosts) const;
  /// Of all sources that other ranks hold.
  std::vector<GlobalIndex> foreign_ids() const;

 private:
  struct Block {
    Leaf place;           ///< It may lie beyond the box.
    unsigned directions;  ///< In which leaves have it, with a bit for each block around a leaf.
  };

  /// The leaf of the forest, or `no_index`, for each eighth of the block that a block is the image of.
  std::array<Index, 8> sources_of(Leaf block) const;
  /// Moves a cell into the box. Returns whether it lay beyond a side that is not periodic.
  bool move_into_box(int level, Coordinates& cell) const;

  const LeafTopology& topology_;
  const Forest& forest_;
  HostShape shape_;
  const WideStencil::Repeats& repeats_;
  std::vector<Index> around_;
  std::vector<Block> blocks_;
};

}  // namespace eddyline::blocks
