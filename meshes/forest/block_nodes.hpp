/// The corners of the cells of one block, and which of them are solid.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "meshes/forest/forest.hpp"
#include "meshes/solids/solid.hpp"

namespace eddyline {

/// `width` along each axis that there is, and one along the other.
constexpr Coordinates cube_of(Index width, int dimension) { return {width, width, dimension == 3 ? width : 1}; }

/// Positions in a block, counted in cells from its first corner. Blocks of one level get the same bits for a node.
class BlockFrame {
 public:
  /// A node is tested at the 2^D probes this many cells away from it along every axis.
  static constexpr Real probe_distance = 1e-5;

  BlockFrame(const Box& box, const Leaf& block);

  int dimension() const { return dimension_; }
  const Vec3& cell_size() const { return size_; }

  /// Of the place `index + shift`, but not beyond the box, where a formula may have no value.
  Real coordinate(int axis, Index index, Real shift = 0) const {
    return clamped(axis, first_[axis] + index + shift, 0);
  }
  /// The inverse of `coordinate`.
  Real shift_to(int axis, Index index, Real x) const { return (x - coordinate(axis, index)) / size_[axis]; }
  /// As `coordinate`, but not on the box's sides either.
  Real inner_coordinate(int axis, Index index, Real shift) const {
    return clamped(axis, first_[axis] + index + shift, probe_distance);
  }

  Vec3 point(const Coordinates& node, Real shift = 0) const;
  /// Bit `axis` of `probe` is set for the lower of the two places along that axis.
  Vec3 probe(const Coordinates& node, int probe) const;
  /// The `inner_coordinate`s of `count` indices from `first` on.
  GridLines lines(Index first, Index count, Real shift) const;
  Bounds bounds(Real margin = 0) const;

 private:
  Real clamped(int axis, Real place, Real margin) const {
    if (axis >= dimension_) return 0;
    const Real x = std::fma(std::clamp(place, margin, cells_[axis] - margin), size_[axis], box_.lower[axis]);
    return std::min(x, box_.upper[axis]);
  }

  int dimension_;
  Bounds box_;
  Coordinates first_;
  Vec3 cells_{1, 1, 1};  ///< In the whole box.
  Vec3 size_{1, 1, 1};
};

/// The first probe of a node that is in the solid, or `no_index`.
int probe_inside(const BlockFrame& frame, const Coordinates& node, const Solid& solid);

/// For each of the 9^D nodes, the first solid that holds one of its probes, or `no_index`. Empty if all are fluid.
/// A node on a surface is thus solid, and so a surface on a grid plane closes its faces exactly.
std::vector<Index> solids_at_nodes(const BlockFrame& frame, std::span<const NamedSolid> solids);

/// If all nodes are solid, the solid of the middle one; otherwise `no_index`.
Index solid_around(const BlockFrame& frame, std::span<const NamedSolid> solids);

}  // namespace eddyline
