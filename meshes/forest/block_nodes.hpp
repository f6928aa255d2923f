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

constexpr Coordinates step_along(int axis) { return direction_of(2 * axis + 1); }
/// One step along each axis that there is.
constexpr Coordinates rim_of(int dimension) { return {1, 1, dimension - 2}; }
constexpr Coordinates corner_of(const Coordinates& cell, int k) {
  return cell + Coordinates{k & 1, k >> 1 & 1, k >> 2};
}

/// Positions in a block, counted in cells from its first corner. Blocks of one level get the same bits for a node.
/// It takes the box as not graded.
class BlockFrame {
 public:
  /// A node is tested at the 2^D probes this many cells away from it along every axis.
  static constexpr Real probe_distance = 1e-5;

  BlockFrame(const Box& box, const Leaf& block);

  int dimension() const { return dimension_; }
  const Vec3& cell_size() const { return size_; }
  /// The width of a cell along a unit vector.
  Real width_along(const Vec3& direction) const {
    return norm({direction[0] * size_[0], direction[1] * size_[1], direction[2] * size_[2]});
  }
  /// The whole box. In 2D it has no extent along z.
  const Bounds& box() const { return box_; }
  /// Whether the box has a cell or, with an `extra` of one, a node.
  bool is_in_box(const Coordinates& site, Index extra = 0) const {
    for (int axis = 0; axis < dimension_; ++axis) {
      if (first_[axis] + site[axis] < 0 || first_[axis] + site[axis] >= cells_[axis] + extra) return false;
    }
    return true;
  }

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

/// Which of the 9^D nodes of a block are solid. A node belongs to the first solid that holds one of its probes. A node
/// on a surface is thus solid, and so a surface on a grid plane closes its faces exactly.
class BlockNodes {
 public:
  BlockNodes(const BlockFrame& frame, std::span<const NamedSolid> solids);

  bool is_fluid() const { return owners_.empty(); }
  bool is_solid() const { return !is_fluid() && std::ranges::count(owners_, no_index) == 0; }
  /// Whether no surface is near, and one solid has all nodes.
  bool is_plainly_solid() const { return is_plainly_solid_; }

  /// The solids that hold a node or cross an edge, of the block or its rim, in ascending order.
  std::span<const Index> solids_present() const { return present_; }

  /// Whether its first probe is known to be in its owner.
  bool is_well_inside(const Coordinates& node) const { return is_well_inside_[number(node)]; }
  /// `no_index` if it is fluid.
  Index owner(const Coordinates& node) const { return is_fluid() ? no_index : owners_[number(node)]; }
  /// Whether it is solid only to make a thin part watertight.
  bool is_thickened(const Coordinates& node) const { return !is_thickened_.empty() && is_thickened_[number(node)]; }
  /// Makes a fluid node solid, unless it is on the rim.
  void thicken(const Coordinates& node, Index solid);

  /// What any solid's `sample` says of a node's first probe. It may be on the rim, one step outside the block.
  std::uint8_t flags_at(const Coordinates& node) const { return flags_[rim_number(node)]; }
  Index rim_number(const Coordinates& node) const {
    return number_of_site(node + rim_of(dimension_), cube_of(leaf_width + 3, dimension_));
  }

 private:
  Index number(const Coordinates& node) const { return number_of_site(node, cube_of(leaf_width + 1, dimension_)); }
  void set_owner(const Coordinates& node, Index solid);
  /// Returns whether its surface is near.
  bool add(const BlockFrame& frame, const Solid& shape, Index solid);

  int dimension_;
  std::vector<std::uint8_t> flags_;
  std::vector<Index> owners_;  ///< Empty if all are fluid.
  std::vector<bool> is_thickened_;
  std::vector<bool> is_well_inside_;
  std::vector<Index> present_;
  bool is_plainly_solid_ = false;
};

}  // namespace eddyline
