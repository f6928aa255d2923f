#include "discretization/grids/blocks/leaves/leaf_topology.hpp"

#include <algorithm>
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {

LeafTopology::LeafTopology(const Communicator& communicator, const Forest& forest, const ForestPart& part, int width,
                           int layers)
    : forest_(forest),
      part_(part),
      shape_(LeafShape{forest.dimension(), width}),
      layers_(layers),
      sides_(find_sides(communicator.halo_mode())),
      rows_(communicator, part.leaf_count() * shape_.cells()),
      map_(rows_, find_foreign_cells()) {}

std::vector<LeafTopology::Side> LeafTopology::find_sides(const HaloMode& mode) const {
  return tabulate(leaf_count() * shape_.sides(), [&](Index number) {
    const Index leaf = part_.leaves[number / shape_.sides()];
    const int side = number % shape_.sides();
    const Forest::Across& beyond = forest_.leaves_across(leaf, side);
    Side found{beyond.kind, mode.loops_back && forest_.is_at_side_of_box(leaf, side)};
    std::ranges::transform(beyond.cells, found.places.begin(),
                           [&](Index other) { return other == no_index ? no_index : part_.place_of_leaf[other]; });
    return found;
  });
}

std::vector<GlobalIndex> LeafTopology::find_foreign_cells() const {
  const auto may_be_foreign = [&](Index leaf, int side) {
    return leaf >= part_.inner_leaves && own_leaf_beyond(leaf, side) == no_index;
  };
  return collect_on_sides<GlobalIndex>(*this, may_be_foreign, [&](Index row, int side, std::vector<GlobalIndex>& ids) {
    const Adjacent others = adjacent(row, side);
    std::ranges::copy(others.cells(), std::back_inserter(ids));
    if (layers_ == 2 && others.kind == Kind::same) ids.push_back(others.ids[0] + shape_.step_towards(side));
  });
}

Vec3 LeafTopology::cell_size(int level) const {
  Vec3 size = forest_.cell_size(level);
  for (int axis = 0; axis < shape_.dimension; ++axis) size[axis] *= Real{leaf_width} / shape_.width;
  return size;
}

Real LeafTopology::cell_volume(int level) const {
  const Vec3 size = cell_size(level);
  return size[0] * size[1] * size[2];
}

Index LeafTopology::own_leaf_beyond(Index leaf, int side) const {
  const Side& beyond = sides_[leaf * shape_.sides() + side];
  const GlobalIndex number = beyond.places[0] - part_.first_place;
  const bool is_in_place = beyond.kind == Kind::same && !beyond.is_looped && 0 <= number && number < leaf_count();
  return is_in_place ? static_cast<Index>(number) : no_index;
}

Adjacent LeafTopology::adjacent(Index row, int side) const {
  const int axis = axis_of(side);
  const int width = shape_.width;
  const Index number = shape_.leaf_of(row);
  Coordinates place = shape_.place_of(row);
  if (place[axis] != shape_.end_at(side)) {
    return {Kind::same, 1, {rows_.first() + row + shape_.step_towards(side)}};
  }

  const Side& beyond = sides_[number * shape_.sides() + side];
  const int a = axis == 0 ? 1 : 0;
  const int b = axis == 2 ? 1 : 2;
  place[axis] = shape_.end_at(opposite(side));
  const auto id_in = [&](GlobalIndex leaf_place) {
    const GlobalIndex id = leaf_place * shape_.cells() + shape_.cell_at(place);
    return beyond.is_looped ? rows_.through_periodic_side(id) : id;
  };
  switch (beyond.kind) {
    case Kind::outside:
    case Kind::solid: return {beyond.kind};
    case Kind::same: return {Kind::same, 1, {id_in(beyond.places[0])}};
    case Kind::coarser:
      for (const int other : {a, b}) place[other] = (leaf(number).position[other] % 2 * width + place[other]) / 2;
      return {Kind::coarser, 1, {id_in(beyond.places[0])}};
    case Kind::finer: break;
  }
  const GlobalIndex finer = beyond.places[2 * place[a] / width + 2 * (2 * place[b] / width)];
  if (finer == no_index) return {Kind::solid};
  for (const int other : {a, b}) place[other] = 2 * place[other] % width;
  const GlobalIndex id = id_in(finer);
  return {Kind::finer,
          shape_.dimension == 3 ? 4 : 2,
          {id, id + shape_.stride(a), id + shape_.stride(b), id + shape_.stride(a) + shape_.stride(b)}};
}

Adjacent LeafTopology::siblings_from(Index row, int side) const {
  const LeafShape children{shape_.dimension, 2};
  const Coordinates place = shape_.place_of(row);
  for (int axis = 0; axis < shape_.dimension; ++axis) {
    if (axis != axis_of(side) && place[axis] % 2 == 1) return {};
  }
  Adjacent siblings{.count = children.side_cells()};
  for (int k = 0; k < siblings.count; ++k) {
    siblings.ids[k] = rows_.first() + row + shape_.cell_at(children.place_on(2 * axis_of(side), k));
  }
  return siblings;
}

}  // namespace eddyline::blocks
