#include "meshes/forest/leaf_cut.hpp"

#include "core/math/pack.hpp"
#include "meshes/forest/thin_parts.hpp"

namespace eddyline {
namespace {

/// The share of an edge from a fluid node up to a solid that holds that probe of the other end, `sense` away. It is
/// found between probes, since the edge itself may lie in the surface, and then corrected on the edge where that is
/// crossed.
std::optional<Real> reach(const BlockFrame& frame, const Coordinates& fluid, int axis, int sense, const Solid& solid,
                          int probe) {
  const Coordinates end = fluid + sense * step_along(axis);
  const std::optional<Real> rough = solid.entry(frame.probe(fluid, probe), axis, frame.probe(end, probe)[axis]);
  if (!rough) return std::nullopt;

  constexpr Real bracket = 100 * BlockFrame::probe_distance;
  const Real shift = frame.shift_to(axis, fluid[axis], *rough);
  Vec3 start = frame.point(fluid);
  start[axis] = frame.coordinate(axis, fluid[axis], shift - sense * bracket);
  const Real x =
      solid.entry(start, axis, frame.coordinate(axis, fluid[axis], shift + sense * bracket)).value_or(*rough);
  const Real share = sense * frame.shift_to(axis, fluid[axis], x);
  return share > 1 - 4 * BlockFrame::probe_distance ? 1 : std::max(share, 0.0);
}

class Cutter {
 public:
  Cutter(const BlockFrame& frame, std::span<const NamedSolid> solids, const BlockNodes& owners)
      : frame_(frame), solids_(solids), owners_(owners) {
    for (int axis = 0; axis < dimension_; ++axis) {
      open_[axis].resize(number_of_site(nodes_ - Coordinates{1, 1, 1}, nodes_) + 1);
      for_each_site(nodes_ - step_along(axis), [&](const Coordinates& node) {
        open_[axis][number_of_site(node, nodes_)] = open_share_of_edge(node, axis);
      });
    }
  }

  LeafCut cut() const {
    LeafCut cut;
    const Coordinates cells = cube_of(leaf_width, dimension_);
    for (int axis = 0; axis < dimension_; ++axis) {
      cut.apertures[axis].reserve(open_[axis].size() / (leaf_width + 1) * leaf_width);
      for_each_site(cells + step_along(axis), [&](const Coordinates& node) {
        cut.apertures[axis].push_back(dimension_ == 2 ? open(node, 1 - axis) : open_share_of_face(node, axis));
      });
    }
    cut.solid.reserve(number_of_site({0, 0, cells[2]}, cells));
    cut.wall_point.reserve(cut.solid.capacity());
    for_each_site(cells, [&](const Coordinates& cell) {
      cut.solid.push_back(main_solid(cell));
      cut.wall_point.push_back(cut.solid.back() == no_index ? Vec3{} : wall_point(cell));
    });
    return cut;
  }

 private:
  Index owner(const Coordinates& node) const { return owners_.owner(node); }
  bool is_fluid(const Coordinates& node) const { return owner(node) == no_index; }
  Real open(const Coordinates& node, int axis) const { return open_[axis][number_of_site(node, nodes_)]; }

  Real open_share_of_edge(const Coordinates& node, int axis) const {
    const Coordinates next = node + step_along(axis);
    if (is_fluid(node) == is_fluid(next)) return is_fluid(node) ? 1 : 0;
    if (owners_.is_thickened(node) || owners_.is_thickened(next)) return open_share_up_to_thin_part(node, axis);
    std::optional<Real> nearest;
    const Coordinates& start = is_fluid(node) ? node : next;
    const Coordinates& end = is_fluid(node) ? next : node;
    for (const Index solid : owners_.solids_present()) {
      if (solid < owner(end)) continue;
      const Solid& shape = *solids_[solid].shape;
      const int probe = solid == owner(end) && owners_.is_well_inside(end) ? 0 : probe_inside(frame_, end, shape);
      const auto share =
          probe == no_index ? std::nullopt : reach(frame_, start, axis, is_fluid(node) ? 1 : -1, shape, probe);
      if (share) nearest = std::min(*share, nearest.value_or(1));
    }
    return nearest.value_or(0.5);
  }

  /// The wall is where the edge meets the part, or else at the node that was made solid.
  Real open_share_up_to_thin_part(const Coordinates& node, int axis) const {
    const Coordinates next = node + step_along(axis);
    const Vec3 start = frame_.probe(is_fluid(node) ? node : next, 0);
    const Real sense = is_fluid(node) ? 1 : -1;
    const Ray edge{start, sense * as<Real>(step_along(axis)),
                   frame_.probe(next, 0)[axis] - frame_.probe(node, 0)[axis]};
    const std::optional<WallHit> wall = first_wall(frame_, solids_, edge, owners_.solids_present());
    const Real share = wall ? wall->distance / edge.length : 1;
    return share > 1 - 4 * BlockFrame::probe_distance ? 1 : share;
  }

  /// Marching squares. Edge k joins corners k and k + 1, and has its fluid part at the fluid one.
  Real open_share_of_face(const Coordinates& node, int axis) const {
    const int u = (axis + 1) % 3;
    const int v = (axis + 2) % 3;
    const std::array corners{node, node + step_along(u), node + step_along(u) + step_along(v), node + step_along(v)};
    const std::array fluid{is_fluid(corners[0]), is_fluid(corners[1]), is_fluid(corners[2]), is_fluid(corners[3])};
    const auto count = std::ranges::count(fluid, true);
    if (count == 0 || count == 4) return count == 0 ? 0 : 1;

    const std::array edges{open(node, u), open(corners[1], v), open(corners[3], u), open(node, v)};
    if (count == 2 && fluid[0] != fluid[2]) {
      return fluid[0] == fluid[1] ? (edges[1] + edges[3]) / 2 : (edges[0] + edges[2]) / 2;
    }
    const bool has_fluid_middle = count == 3 || (count == 2 && !has_solid_centre(node, axis));
    Real area = has_fluid_middle ? 1 : 0;
    for (int k = 0; k < 4; ++k) {
      const Real before = edges[(k + 3) % 4];
      if (fluid[k] && !has_fluid_middle) area += before * edges[k] / 2;
      if (!fluid[k] && has_fluid_middle) area -= (1 - before) * (1 - edges[k]) / 2;
    }
    return area;
  }

  bool has_solid_centre(const Coordinates& node, int axis) const {
    Vec3 centre = frame_.point(node, 0.5);
    for (const int probe : {0, 7}) {
      centre[axis] = frame_.probe(node, probe)[axis];
      for (const NamedSolid& solid : solids_) {
        if (solid.shape->contains(centre)) return true;
      }
    }
    return false;
  }

  Index main_solid(const Coordinates& cell) const {
    std::array<Index, 8> owners{};
    for (int k = 0; k < 8; ++k) owners[k] = k < 1 << dimension_ ? owner(corner_of(cell, k)) : no_index;
    const Index last = std::ranges::max(owners);
    if (std::ranges::all_of(owners, [&](Index solid) { return solid == no_index || solid == last; })) return last;
    return std::ranges::max(owners, {},
                            [&](Index solid) { return solid == no_index ? 0 : std::ranges::count(owners, solid); });
  }

  Vec3 wall_point(const Coordinates& cell) const {
    Vec3 sum{};
    int count = 0;
    for (int k = 0; k < 1 << dimension_; ++k) {
      const Coordinates node = corner_of(cell, k);
      for (int axis = 0; axis < dimension_; ++axis) {
        if (node[axis] != cell[axis] || is_fluid(node) == is_fluid(node + step_along(axis))) continue;
        const Real along = is_fluid(node) ? open(node, axis) : 1 - open(node, axis);
        for (int i = 0; i < dimension_; ++i) {
          sum[i] += ((i == axis ? along : node[i] - cell[i]) - 0.5) * frame_.cell_size()[i];
        }
        ++count;
      }
    }
    return sum / std::max(count, 1);
  }

  const BlockFrame& frame_;
  std::span<const NamedSolid> solids_;
  int dimension_ = frame_.dimension();
  Coordinates nodes_ = cube_of(leaf_width + 1, dimension_);
  const BlockNodes& owners_;
  std::array<std::vector<Real>, 3> open_;  ///< The fluid share of the edge from each node along each axis.
};

/// The first fluid node of a cell, or of its lower face across `flat_axis`.
std::optional<Coordinates> fluid_corner(const BlockNodes& nodes, const Coordinates& cell, int dimension,
                                        int flat_axis = 3) {
  for (int k = 0; k < 1 << dimension; ++k) {
    if ((k >> flat_axis & 1) == 0 && nodes.owner(corner_of(cell, k)) == no_index) return corner_of(cell, k);
  }
  return std::nullopt;
}

}  // namespace

std::optional<LeafCut> cut_leaf(const BlockFrame& frame, std::span<const NamedSolid> solids, const BlockNodes& nodes) {
  return nodes.is_fluid() ? std::nullopt : std::optional(Cutter(frame, solids, nodes).cut());
}

void close_leaks(const Box& box, const Leaf& leaf, int side, std::span<const NamedSolid> solids,
                 const BlockNodes& nodes, const BlockNodes& coarser, std::optional<LeafCut>& cut) {
  if (nodes.is_fluid() && coarser.is_fluid()) return;
  const BlockFrame frame(box, leaf);
  const Partitions partitions(frame, solids, 2);
  const int axis = axis_of(side);
  const Coordinates cells = cube_of(leaf_width, box.dimension);
  Coordinates origin{};  // Of the coarser leaf, among the nodes of this one.
  for (int k = 0; k < box.dimension; ++k) origin[k] = -leaf.position[k] % 2 * leaf_width;
  origin[axis] = is_upper(side) ? leaf_width : -2 * leaf_width;
  Coordinates groups = cube_of(leaf_width / 2, box.dimension);
  groups[axis] = 1;
  Coordinates members = cube_of(2, box.dimension);
  members[axis] = 1;

  for_each_site(groups, [&](const Coordinates& group) {
    Coordinates first = 2 * group;
    first[axis] = is_upper(side) ? leaf_width : 0;
    Coordinates coarse_cell = first - origin;
    for (Index& index : coarse_cell.component) index /= 2;
    coarse_cell[axis] = is_upper(side) ? 0 : leaf_width - 1;
    std::optional<Coordinates> anchor = fluid_corner(coarser, coarse_cell, box.dimension);
    if (anchor) anchor = origin + 2 * *anchor;

    for_each_site(members, [&](const Coordinates& member) {
      const Coordinates face = first + member;
      const std::optional<Coordinates> corner = fluid_corner(nodes, face, box.dimension, axis);
      if (!corner) return;
      if (!anchor) anchor = corner;
      const auto walls = partitions.between(*corner, *anchor);
      if (!walls) return;
      if (!cut) cut = Cutter(frame, solids, nodes).cut();
      cut->apertures[axis][number_of_site(face, cells + step_along(axis))] = 0;
      const Index cell = number_of_site(is_upper(side) ? face - step_along(axis) : face, cells);
      if (cut->solid[cell] != no_index) return;
      cut->solid[cell] = (*walls)[0].solid;
      cut->wall_point[cell] = frame.cell_size()[axis] / 2 * as<Real>(direction_of(side));
    });
  });
}

/// D V = sum of x . A over the open faces and the wall, whose area vector closes the cell.
Real fluid_share(const LeafCut& cut, int cell, const Vec3& cell_size, int dimension) {
  const Coordinates site{cell % leaf_width, cell / leaf_width % leaf_width, cell / square(leaf_width)};
  Real sum = 0;
  for (int axis = 0; axis < dimension; ++axis) {
    const Coordinates faces = cube_of(leaf_width, dimension) + step_along(axis);
    const Real lower = cut.apertures[axis][number_of_site(site, faces)];
    const Real upper = cut.apertures[axis][number_of_site(site + step_along(axis), faces)];
    sum += (lower + upper) / 2 + (lower - upper) * cut.wall_point[cell][axis] / cell_size[axis];
  }
  return std::clamp(sum / dimension, 0.0, 1.0);
}

}  // namespace eddyline
