/// Which cells of a rank's leaves adjoin which, on the host. A row is a cell of the rank, and an id one of any rank.
#pragma once

#include <array>
#include <bit>
#include <vector>

#include "discretization/grids/blocks/leaves/leaf_shape.hpp"
#include "kernels/halo/column_map.hpp"
#include "meshes/forest/forest_part.hpp"

namespace eddyline::blocks {

using Kind = Neighbour::Kind;

/// The cells that share one side of a cell.
struct Adjacent {
  Kind kind = Kind::same;
  int count = 0;  ///< One; or two or four finer ones, with the lower of the other axes fastest; or none.
  std::array<GlobalIndex, 4> ids{};

  std::span<const GlobalIndex> cells() const { return std::span(ids).first(count); }
};

/// A shape whose width is known only at run time. It is a power of two, so shifts can take the place of divisions.
struct HostShape : LeafShape {
  HostShape(LeafShape shape) : LeafShape(shape) {}

  /// From a cell to its neighbour within a leaf.
  int step_towards(int side) const { return (is_upper(side) ? 1 : -1) * stride(axis_of(side)); }
  int bits() const { return std::countr_zero(static_cast<unsigned>(width)); }
  Index leaf_of(Index row) const { return row >> dimension * bits(); }
  Coordinates place_of(Index row) const {
    const int mask = width - 1;
    return {row & mask, row >> bits() & mask, dimension == 3 ? row >> 2 * bits() & mask : 0};
  }
};

class LeafTopology {
 public:
  /// For leaves of `width` cells along each axis, which see one or two `layers` of a neighbour on their level.
  /// Collective.
  LeafTopology(const Communicator& communicator, const Forest& forest, const ForestPart& part, int width,
               int layers = 1);

  const Forest& forest() const { return forest_; }
  const ForestPart& part() const { return part_; }
  HostShape shape() const { return shape_; }
  int layers() const { return layers_; }
  const Distribution& rows() const { return rows_; }
  /// Its ghosts are all the cells of other ranks that adjoin this one's, or lie in their second layer.
  const ColumnMap& map() const { return map_; }

  Index leaf_count() const { return part_.leaf_count(); }
  const Leaf& leaf(Index number) const { return forest_.leaves()[part_.leaves[number]]; }
  Index row_at(Index leaf, const Coordinates& place) const { return leaf * shape_.cells() + shape_.cell_at(place); }
  /// Its number in the rank's forest, if the leaves have their full width.
  Index cell_of_row(Index row) const {
    return row + (part_.leaves[shape_.leaf_of(row)] - shape_.leaf_of(row)) * shape_.cells();
  }
  /// On a graded grid these are means. In 2D the third component is one.
  Vec3 cell_size(int level) const;
  Real cell_volume(int level) const;
  int level_of(Index row) const { return leaf(shape_.leaf_of(row)).level; }
  /// Where a vector of fluxes holds that of a cell's side.
  Offset flux_position(Index row, int side) const {
    return Offset{shape_.leaf_of(row)} * shape_.faces() + shape_.face_at(shape_.place_of(row), side);
  }

  Kind kind_beyond(Index leaf, int side) const { return sides_[leaf * shape_.sides() + side].kind; }
  /// The rank's number of the leaf of the same level beyond a side, or `no_index` if that is not read in place.
  Index own_leaf_beyond(Index leaf, int side) const;
  Adjacent adjacent(Index row, int side) const;
  /// The fine cells that share a coarse face with the one at `row`, if that is the first of them; else none.
  Adjacent siblings_from(Index row, int side) const;

  /// Calls `visit(row, side)` for the cells on the sides of leaves for which `selects(leaf, side)` holds.
  template <class Selects, class Visit>
  void for_each_side_cell(const Selects& selects, const Visit& visit) const {
    for (Index leaf = 0; leaf < leaf_count(); ++leaf) for_each_side_cell_of(leaf, selects, visit);
  }
  template <class Selects, class Visit>
  void for_each_side_cell_of(Index leaf, const Selects& selects, const Visit& visit) const {
    for (int side = 0; side < shape_.sides(); ++side) {
      if (!selects(leaf, side)) continue;
      const Index first = row_at(leaf, shape_.place_on(side, 0));
      const int fast = shape_.stride(axis_of(side) == 0 ? 1 : 0);
      const int slow = shape_.stride(axis_of(side) == 2 ? 1 : 2);
      for (int i = 0; i < shape_.side_cells(); ++i)
        visit(first + (i & (shape_.width - 1)) * fast + (i >> shape_.bits()) * slow, side);
    }
  }
  template <class Visit>
  void for_each_side_cell(Kind kind, const Visit& visit) const {
    for_each_side_cell([&](Index leaf, int side) { return kind_beyond(leaf, side) == kind; }, visit);
  }

  /// Turns a function of rows into one of the ids of those rows and all that adjoin them. Collective.
  template <class OfRow>
  auto with_ghosts(OfRow of_row) const {
    return [this, of_row, ghosts = map_.ghost_values(of_row)](GlobalIndex id) {
      return rows_.owns(id) ? of_row(static_cast<Index>(id - rows_.first())) : ghosts[map_.local(id) - rows_.owned()];
    };
  }

 private:
  struct Side {
    Kind kind = Kind::outside;
    bool is_looped = false;  ///< Whether it is periodic, and the communicator loops back.
    /// The places of the leaves beyond, as in `ForestPart`: one, or a finer one or `no_index` for each quarter.
    std::array<GlobalIndex, 4> places{no_index, no_index, no_index, no_index};
  };

  std::vector<Side> find_sides(const HaloMode& mode) const;
  std::vector<GlobalIndex> find_foreign_cells() const;

  const Forest& forest_;
  const ForestPart& part_;
  HostShape shape_;
  int layers_;
  std::vector<Side> sides_;
  Distribution rows_;
  ColumnMap map_;
};

}  // namespace eddyline::blocks
