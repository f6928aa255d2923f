#include "discretization/grids/blocks/leaves/leaf_spacing.hpp"

#include <cmath>

#include "discretization/grids/blocks/leaves/leaf_loops.hpp"

namespace eddyline::blocks {

template <class T>
LeafSpacing<T> spacing_of(const LeafTopology& topology, Index leaf, int axis) {
  const Leaf& block = topology.leaf(leaf);
  const auto width = [&](int i) {
    return topology.forest().grading().width(axis, block.level, leaf_width * block.position[axis] + i);
  };
  LeafSpacing<T> spacing{};
  for (int i = 0; i < leaf_width; ++i) {
    spacing.width[i] = static_cast<T>(width(i));
    spacing.inverse_width[i] = static_cast<T>(1 / width(i));
    spacing.root[i] = static_cast<T>(topology.shape().dimension == 2 ? std::sqrt(width(i)) : std::cbrt(width(i)));
  }
  for (int face = 0; face <= leaf_width; ++face) {
    const bool is_last = face == leaf_width;
    const Kind kind = face == 0 || is_last ? topology.kind_beyond(leaf, 2 * axis + (is_last ? 1 : 0)) : Kind::same;
    const Real own = width(is_last ? face - 1 : face);
    const Real other = width(is_last ? face : face - 1);
    const Real distance = kind == Kind::same      ? (own + other) / 2
                          : kind == Kind::coarser ? (own + 2 * other) / 3
                          : kind == Kind::finer   ? (2 * own + other) / 3
                                                  : own;
    spacing.distance[face] = static_cast<T>(distance);
    spacing.inverse_distance[face] = static_cast<T>(1 / distance);
    if (kind != Kind::same) continue;
    spacing.is_inner[face] = 1;
    spacing.bias[face] = static_cast<T>((width(face - 1) - width(face)) / (4 * distance));
  }
  return spacing;
}

template <class T>
std::vector<LeafSpacing<T>> spacings_of(const LeafTopology& topology) {
  const int axes = topology.shape().dimension;
  return tabulate(topology.leaf_count() * axes, [&](Index k) { return spacing_of<T>(topology, k / axes, k % axes); });
}

template LeafSpacing<Real> spacing_of(const LeafTopology&, Index, int);
template std::vector<LeafSpacing<float>> spacings_of(const LeafTopology&);
template std::vector<LeafSpacing<double>> spacings_of(const LeafTopology&);

}  // namespace eddyline::blocks
