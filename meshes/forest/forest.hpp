/// A forest of octrees, or of quadtrees in 2D, over a box. Each leaf is a block of 8 cells along every axis.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "meshes/forest/grading.hpp"

namespace eddyline {

constexpr int leaf_width = 8;

/// A side of a leaf or of the box is 2 axis at its lower end, and 2 axis + 1 at its upper end.
constexpr int axis_of(int side) { return side / 2; }
constexpr bool is_upper(int side) { return side % 2 == 1; }
constexpr int opposite(int side) { return side ^ 1; }

constexpr Coordinates direction_of(int side) {
  Coordinates direction{};
  direction[axis_of(side)] = is_upper(side) ? 1 : -1;
  return direction;
}

struct Leaf {
  int level = 0;           ///< Each level halves the cells of the one before. Those of the box are level 0.
  Coordinates position{};  ///< Among all blocks of its level that would fill the box.

  constexpr bool operator==(const Leaf& other) const {
    return level == other.level && position[0] == other.position[0] && position[1] == other.position[1] &&
           position[2] == other.position[2];
  }
};

/// Throws `InputError` unless the box is sound and its cells make up whole leaves.
void require_whole_leaves(const Box& box);

/// How many blocks of a level fill the box along each axis. In 2D the third is one.
Coordinates block_counts(const Box& box, int level);

/// The finest level whose blocks can be numbered.
int deepest_level(const Box& box);

/// Moves a block's position through periodic sides into the box. False if it lies beyond another side.
bool wrap_into_box(const Box& box, Leaf& block);

/// What lies next to a leaf in one of the 26 directions, through periodic sides too.
struct Neighbour {
  enum class Kind {
    outside,  ///< Beyond a side of the box.
    solid,    ///< No leaf, since it would lie inside a solid.
    same,
    coarser,
    finer  ///< One leaf or more.
  };

  Kind kind = Kind::outside;
  Index leaf = no_index;  ///< If it is of the same level or coarser.
};

/// A whole forest, or the leaves of one that a rank knows. They are numbered in Morton order. Cell number `leaf *
/// cells_per_leaf() + i + 8 j + 64 k` is cell (i, j, k) of a leaf.
class Forest {
 public:
  /// The leaves, in any order, do not overlap, and those that touch differ by one level at most. They may leave gaps.
  /// `finest_level` is that of the whole forest, if that may be finer than these.
  Forest(const Box& box, std::vector<Leaf> leaves, int finest_level = 0);

  const Box& box() const { return box_; }
  int dimension() const { return box_.dimension; }
  int cells_per_leaf() const { return square(leaf_width) * (dimension() == 3 ? leaf_width : 1); }
  Index leaf_count() const { return static_cast<Index>(leaves_.size()); }
  Index cell_count() const { return leaf_count() * cells_per_leaf(); }
  const std::vector<Leaf>& leaves() const { return leaves_; }
  int finest_level() const { return finest_level_; }

  const Grading& grading() const { return grading_; }
  /// The coordinates of the faces across an axis, if cells of that level filled the box. They ascend.
  std::vector<Real> face_coordinates(int axis, int level = 0) const;
  /// On a graded grid it is the mean. In 2D the third component is one, so that the product is the cell's area.
  Vec3 cell_size(int level) const {
    return {grading_.mean_width(0, level), grading_.mean_width(1, level), grading_.mean_width(2, level)};
  }
  /// Likewise, of one cell.
  Vec3 size_of(Index cell) const;
  /// The place of a cell among all cells of its level that would fill the box.
  Coordinates cell_position(Index cell) const;
  Vec3 cell_centre(Index cell) const;
  /// The cell that holds a point, or `no_index`. A point on a side of the box, to round-off, is inside.
  Index find_cell(const Vec3& point) const;

  /// Whether that side of a leaf lies in the box's, be that periodic or not.
  bool is_at_side_of_box(Index leaf, int side) const;
  /// Each component of `direction` is -1, 0 or 1.
  Neighbour neighbour(Index leaf, const Coordinates& direction) const;

  /// The cells that share one side of a cell: one, or two or four finer ones. The rest is `no_index`, as is a cell
  /// outside the box or in a gap. Finer cells are listed with the lower of the two other axes fastest.
  struct Across {
    Neighbour::Kind kind = Neighbour::Kind::outside;
    std::array<Index, 4> cells{no_index, no_index, no_index, no_index};
  };
  Across across(Index cell, int side) const;
  /// The same for a whole leaf: `cells` holds leaves.
  const Across& leaves_across(Index leaf, int side) const { return sides_[Offset{leaf} * 2 * dimension() + side]; }

 private:
  Index leaf_of(Index cell) const { return cell >> (3 * dimension()); }
  Coordinates place_in_leaf(Index cell) const;
  /// The leaf that holds the first corner of a block, or `no_index`.
  Index leaf_at(const Leaf& block) const;
  Across leaves_towards(Index leaf, const Coordinates& direction) const;

  Box box_;
  Grading grading_;
  std::vector<Leaf> leaves_;
  std::vector<std::uint64_t> keys_;  ///< The Morton number of each leaf's first corner, on the finest level.
  std::vector<Across> sides_;        ///< For each side of each leaf.
  int finest_level_ = 0;
};

}  // namespace eddyline
