/// The Poisson equations that the block benchmark solves, in the unit cube with n cells along each edge.
#pragma once

#include <string>
#include <vector>

#include "discretization/poisson/blocks/block_system.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// The right-hand side is one in each cell of level 0, and in proportion to its fluid in any other.
class BlockProblem {
 public:
  /// "P" has coefficients of one and zero on all sides. "J" has 64 bubbles of density 0.001 in it, and "long" cells
  /// four times longer than wide. "sphere" has three levels around a solid, and zero on one side only. "bundle" is
  /// three times as high as wide, with the pins, the bubbles and the open top of examples/bundle.toml. Its right-hand
  /// side is the bubbles' buoyancy.
  static std::vector<std::string> names() { return {"P", "J", "long", "sphere", "bundle"}; }

  /// Collective. Throws `InputError`.
  BlockProblem(const std::string& name, int n, const Communicator& communicator);
  BlockProblem(const BlockProblem&) = delete;
  BlockProblem& operator=(const BlockProblem&) = delete;

  /// Of the box's leaves, the share that lies inside solids. It is zero on a refined grid.
  double share_left_out() const;
  const blocks::LeafTopology& topology() const { return topology_; }
  const blocks::BlockSystem& system() const { return system_; }
  const std::vector<Real>& right_hand_side() const { return b_; }

 private:
  void add_solids(int open_side);
  void add_bubbles(Real (*density_at)(Vec3));

  BlockGrid grid_;
  blocks::LeafTopology topology_;
  blocks::BlockSystem system_;
  std::vector<Real> b_;
};

}  // namespace eddyline
