/// Which cells of a rank's leaves adjoin which, on the host. A row is a cell of the rank, and an id one of any rank.
#pragma once

#include <array>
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

class LeafTopology {
 public:
  /// For leaves of `width` cells along each axis. Collective.
  LeafTopology(const Communicator& communicator, const Forest& forest, const ForestPart& part, int width);

  const Forest& forest() const { return forest_; }
  const ForestPart& part() const { return part_; }
  LeafShape shape() const { return shape_; }
  const Distribution& rows() const { return rows_; }
  /// Its ghosts are all the cells of other ranks that adjoin this one's.
  const ColumnMap& map() const { return map_; }

  Index leaf_count() const { return part_.leaf_count(); }
  const Leaf& leaf(Index number) const { return forest_.leaves()[part_.leaves[number]]; }
  Index row_at(Index leaf, const Coordinates& place) const { return leaf * shape_.cells() + shape_.cell_at(place); }
  /// Its number in the rank's forest, if the leaves have their full width.
  Index cell_of_row(Index row) const {
    return part_.leaves[row / shape_.cells()] * shape_.cells() + row % shape_.cells();
  }
  /// In 2D the third component is one.
  Vec3 cell_size(int level) const;
  Real cell_volume(int level) const;
  int level_of(Index row) const { return leaf(row / shape_.cells()).level; }

  Kind kind_beyond(Index leaf, int side) const { return sides_[leaf * shape_.sides() + side].kind; }
  /// The rank's number of the leaf of the same level beyond a side, or `no_index` if that is not read in place.
  Index own_leaf_beyond(Index leaf, int side) const;
  Adjacent adjacent(Index row, int side) const;
  /// The fine cells that share a coarse face with the one at `row`, if that is the first of them; else none.
  Adjacent siblings_from(Index row, int side) const;

  /// Calls `visit(row, side)` for the cells on the sides of leaves for which `selects(leaf, side)` holds.
  template <class Selects, class Visit>
  void for_each_side_cell(const Selects& selects, const Visit& visit) const {
    for (Index leaf = 0; leaf < leaf_count(); ++leaf) {
      for (int side = 0; side < shape_.sides(); ++side) {
        if (!selects(leaf, side)) continue;
        for (int i = 0; i < shape_.side_cells(); ++i) visit(row_at(leaf, shape_.place_on(side, i)), side);
      }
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
      const Index local = map_.local(id);
      return local < rows_.owned() ? of_row(local) : ghosts[local - rows_.owned()];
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
  LeafShape shape_;
  std::vector<Side> sides_;
  Distribution rows_;
  ColumnMap map_;
};

}  // namespace eddyline::blocks
