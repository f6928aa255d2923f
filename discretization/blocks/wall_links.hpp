#pragma once

#include "discretization/blocks/flow_geometry.hpp"
#include "discretization/blocks/momentum_kernels.hpp"

namespace eddyline::blocks {

/// The viscous links of cells to solids, on the device.
class WallLinks {
 public:
  WallLinks(FlowGeometry& geometry, Real viscosity);

  WallView view() const { return {blocks_.view(), ghosts_.view(), rates_.view(), bytes_per_cell_}; }

 private:
  Array<Index> blocks_;
  Array<Index> ghosts_;
  Array<Real> rates_;
  float bytes_per_cell_ = 0;
};

}  // namespace eddyline::blocks
