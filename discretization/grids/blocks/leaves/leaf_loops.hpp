/// Loops over a rank's leaves on all threads. One thread does all the work of a leaf.
#pragma once

#include <vector>

#include "core/parallel/threaded_lists.hpp"
#include "discretization/grids/blocks/leaves/leaf_topology.hpp"

namespace eddyline::blocks {

/// The leaves that a thread takes at a time.
constexpr Index leaf_grain = 32;

template <class Body>
void for_each_leaf(const LeafTopology& topology, const Body& body) {
  parallel_for(topology.leaf_count(), body, leaf_grain);
}

/// Selects the sides of leaves that have this kind beyond them.
inline auto towards(Kind kind, const LeafTopology& topology) {
  return [kind, &topology](Index leaf, int side) { return topology.kind_beyond(leaf, side) == kind; };
}

/// As `LeafTopology::for_each_side_cell`.
template <class Selects, class Visit>
void for_side_cells(const LeafTopology& topology, const Selects& selects, const Visit& visit) {
  for_each_leaf(topology, [&](Index leaf) { topology.for_each_side_cell_of(leaf, selects, visit); });
}

/// A `Part` for each few leaves, which `add(row, side, part)` has made from those cells.
template <class Part, class Selects, class Add>
std::vector<Part> side_cells_in_parts(const LeafTopology& topology, const Selects& selects, const Add& add) {
  const auto add_leaf = [&](Index leaf, Part& part) {
    topology.for_each_side_cell_of(leaf, selects, [&](Index row, int side) { add(row, side, part); });
  };
  return in_parts<Part>(topology.leaf_count(), add_leaf, leaf_grain);
}

/// All that `push(row, side, values)` pushes for those cells, in order.
template <class T, class Selects, class Push>
std::vector<T> collect_on_sides(const LeafTopology& topology, const Selects& selects, const Push& push) {
  const auto push_leaf = [&](Index leaf, std::vector<T>& values) {
    topology.for_each_side_cell_of(leaf, selects, [&](Index row, int side) { push(row, side, values); });
  };
  return collect<T>(topology.leaf_count(), push_leaf, leaf_grain);
}

/// `value_of(row)` for each of the rank's cells.
template <class T, class ValueOf>
std::vector<T> on_rows(const LeafTopology& topology, const ValueOf& value_of) {
  return tabulate(
      topology.rows().owned(), [&](Index row) { return static_cast<T>(value_of(row)); }, 1 << 14);
}

}  // namespace eddyline::blocks
