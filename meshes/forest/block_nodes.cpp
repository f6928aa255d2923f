#include "meshes/forest/block_nodes.hpp"

namespace eddyline {
namespace {

constexpr Index node_width = leaf_width + 1;

/// Sets the flags of all 3^D - 1 neighbours of those that are set, except on the rim.
std::vector<std::uint8_t> widened(std::vector<std::uint8_t> flags, Index width, int dimension) {
  for (int axis = 0, stride = 1; axis < dimension; ++axis, stride *= width) {
    const std::vector<std::uint8_t> before = flags;
    for (Index k = stride; k + stride < std::ssize(flags); ++k) flags[k] |= before[k - stride] | before[k + stride];
  }
  return flags;
}

/// One probe is tested at every node, and the others only next to a node where that one is inside. A rim of nodes
/// around the block takes part, so that all blocks with a node decide alike.
template <class Visit>
void for_each_node_in(const BlockFrame& frame, const Solid& solid, const Visit& visit) {
  const Coordinates nodes = cube_of(node_width, frame.dimension());
  if (!solid.may_cut(frame.bounds(2 * BlockFrame::probe_distance))) {
    if (solid.contains(frame.probe({}, 0))) for_each_site(nodes, visit);
    return;
  }
  constexpr Index width = node_width + 2;
  const std::vector<std::uint8_t> inside = solid.contains_each(frame.lines(-1, width, BlockFrame::probe_distance));
  if (std::ranges::count(inside, 1) == 0) return;
  const std::vector<std::uint8_t> near = widened(inside, width, frame.dimension());
  const Coordinates rim{1, 1, frame.dimension() - 2};
  for_each_site(nodes, [&](const Coordinates& node) {
    const Index k = number_of_site(node + rim, cube_of(width, frame.dimension()));
    if (near[k] == 0) return;
    if (inside[k] != 0 || (solid.may_touch({frame.probe(node, 7), frame.probe(node, 0)}) &&
                           probe_inside(frame, node, solid) != no_index)) {
      visit(node);
    }
  });
}

}  // namespace

BlockFrame::BlockFrame(const Box& box, const Leaf& block)
    : dimension_(box.dimension), box_{box.lower, box.upper}, first_(leaf_width * block.position) {
  for (int axis = 0; axis < dimension_; ++axis) {
    cells_[axis] = box.cells[axis] << block.level;
    size_[axis] = (box.upper[axis] - box.lower[axis]) / cells_[axis];
  }
}

Vec3 BlockFrame::point(const Coordinates& node, Real shift) const {
  return {coordinate(0, node[0], shift), coordinate(1, node[1], shift), coordinate(2, node[2], shift)};
}

Vec3 BlockFrame::probe(const Coordinates& node, int probe) const {
  Vec3 point{};
  for (int axis = 0; axis < dimension_; ++axis) {
    point[axis] = inner_coordinate(axis, node[axis], (probe >> axis & 1) != 0 ? -probe_distance : probe_distance);
  }
  return point;
}

GridLines BlockFrame::lines(Index first, Index count, Real shift) const {
  GridLines lines;
  for (int axis = 0; axis < 3; ++axis) {
    lines[axis].resize(cube_of(count, dimension_)[axis]);
    for (Index k = 0; k < std::ssize(lines[axis]); ++k) lines[axis][k] = inner_coordinate(axis, first + k, shift);
  }
  return lines;
}

Bounds BlockFrame::bounds(Real margin) const { return {point({}, -margin), point({}, leaf_width + margin)}; }

int probe_inside(const BlockFrame& frame, const Coordinates& node, const Solid& solid) {
  for (int probe = 0; probe < 1 << frame.dimension(); ++probe) {
    if (solid.contains(frame.probe(node, probe))) return probe;
  }
  return no_index;
}

std::vector<Index> solids_at_nodes(const BlockFrame& frame, std::span<const NamedSolid> solids) {
  const Coordinates nodes = cube_of(node_width, frame.dimension());
  std::vector<Index> owners;
  for (auto solid = static_cast<Index>(solids.size()) - 1; solid >= 0; --solid) {
    for_each_node_in(frame, *solids[solid].shape, [&](const Coordinates& node) {
      if (owners.empty()) owners.assign(nodes[0] * nodes[1] * nodes[2], no_index);
      owners[number_of_site(node, nodes)] = solid;
    });
  }
  return owners;
}

Index solid_around(const BlockFrame& frame, std::span<const NamedSolid> solids) {
  for (int corner = 0; corner < 1 << frame.dimension(); ++corner) {
    const Coordinates node = leaf_width * Coordinates{corner & 1, corner >> 1 & 1, corner >> 2};
    const auto holds = [&](const NamedSolid& solid) { return probe_inside(frame, node, *solid.shape) != no_index; };
    if (std::ranges::none_of(solids, holds)) return no_index;
  }
  const std::vector<Index> owners = solids_at_nodes(frame, solids);
  return owners.empty() || std::ranges::count(owners, no_index) > 0 ? no_index : owners[owners.size() / 2];
}

}  // namespace eddyline
