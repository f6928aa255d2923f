#pragma once

#include "drivers/grids/grid_boundaries.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// The sides and the solids of a block grid, which must outlive them. A solid has a face in each cell that it cuts.
class BlockBoundaries final : public GridBoundaries {
 public:
  BlockBoundaries(BlockGrid& grid, const Communicator& communicator) : grid_(grid), communicator_(communicator) {}

  int dimension() const override { return grid_.forest.dimension(); }
  const std::vector<std::string>& names() const override { return grid_.boundary_names; }
  bool is_periodic(Index boundary) const override;
  void for_open_faces(const std::function<void(const OpenFace&)>& visit) const override;
  bool select(const std::string& name, const Formula& where) override;
  /// Only checks: a forest is periodic from the start.
  void make_periodic(Index boundary, Index partner, Real tolerance) override;

 private:
  BlockGrid& grid_;
  Communicator communicator_;
};

}  // namespace eddyline
