/// Makes the flux of a coarse face the mean of those of its fine ones.
#pragma once

#include <functional>
#include <optional>

#include "discretization/grids/blocks/leaves/ghost_kernels.hpp"
#include "discretization/grids/blocks/leaves/leaf_topology.hpp"
#include "kernels/halo/halo.hpp"

namespace eddyline::blocks {

/// For the faces across one axis. Every call is collective.
class Refluxing {
 public:
  /// Where an array of faces has that of a cell on a side.
  using PositionOf = std::function<Offset(Index row, int side)>;

  Refluxing(Device& device, const LeafTopology& topology, int axis, const PositionOf& position_of, int components);

  void match(FieldView<Real> faces);

 private:
  Device& device_;
  Array<FaceQuartet> fine_;
  Array<FaceCopy> coarse_;  ///< First those whose fine faces are this rank's.
  Index own_count_ = 0;
  Field<Real> means_;
  std::optional<Halo<Real>> halo_;
};

}  // namespace eddyline::blocks
