#pragma once

#include "core/memory/array.hpp"
#include "discretization/grids/blocks/block_cells.hpp"
#include "discretization/grids/blocks/block_faces.hpp"

namespace eddyline::blocks {

/// The viscous links of cells to solids, on the device.
class WallLinks {
 public:
  /// Their ghosts follow each other, from `first_ghost` on.
  WallLinks(const BlockCells& block_cells, Index first_ghost);

  WallView view() const { return {blocks_.view(), ghosts_.view(), rates_.view(), bytes_per_cell_}; }

 private:
  Array<Index> blocks_;
  Array<Index> ghosts_;
  Array<Real> rates_;
  float bytes_per_cell_ = 0;
};

}  // namespace eddyline::blocks
