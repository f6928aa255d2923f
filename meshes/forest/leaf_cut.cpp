#include "meshes/forest/leaf_cut.hpp"

#include "meshes/forest/block_nodes.hpp"

namespace eddyline {
namespace {

Coordinates step_along(int axis) { return direction_of(2 * axis + 1); }

/// The share of an edge from a fluid node up to a solid that holds the node at the other end, `sense` away. It is found
/// between probes, since the edge itself may lie in the surface, and then corrected on the edge where that is crossed.
std::optional<Real> reach(const BlockFrame& frame, const Coordinates& fluid, int axis, int sense, const Solid& solid) {
  const Coordinates end = fluid + sense * step_along(axis);
  const int probe = probe_inside(frame, end, solid);
  if (probe == no_index) return std::nullopt;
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
  Cutter(const BlockFrame& frame, std::span<const NamedSolid> solids, std::vector<Index> owners)
      : frame_(frame), solids_(solids), owners_(std::move(owners)) {
    for (int axis = 0; axis < dimension_; ++axis) {
      open_[axis].resize(owners_.size());
      for_each_site(nodes_ - step_along(axis), [&](const Coordinates& node) {
        open_[axis][number_of_site(node, nodes_)] = open_share_of_edge(node, axis);
      });
    }
  }

  LeafCut cut() const {
    LeafCut cut;
    const Coordinates cells = cube_of(leaf_width, dimension_);
    for (int axis = 0; axis < dimension_; ++axis) {
      cut.apertures[axis].reserve(owners_.size() / (leaf_width + 1) * leaf_width);
      for_each_site(cells + step_along(axis), [&](const Coordinates& node) {
        cut.apertures[axis].push_back(dimension_ == 2 ? open(node, 1 - axis) : open_share_of_face(node, axis));
      });
    }
    for_each_site(cells, [&](const Coordinates& cell) {
      cut.solid.push_back(main_solid(cell));
      cut.wall_point.push_back(cut.solid.back() == no_index ? Vec3{} : wall_point(cell));
    });
    return cut;
  }

 private:
  static Coordinates corner_of(const Coordinates& cell, int k) { return cell + Coordinates{k & 1, k >> 1 & 1, k >> 2}; }
  Index owner(const Coordinates& node) const { return owners_[number_of_site(node, nodes_)]; }
  bool is_fluid(const Coordinates& node) const { return owner(node) == no_index; }
  Real open(const Coordinates& node, int axis) const { return open_[axis][number_of_site(node, nodes_)]; }

  Real open_share_of_edge(const Coordinates& node, int axis) const {
    const Coordinates next = node + step_along(axis);
    if (is_fluid(node) == is_fluid(next)) return is_fluid(node) ? 1 : 0;
    std::optional<Real> nearest;
    for (const NamedSolid& solid : solids_.subspan(std::max(owner(node), owner(next)))) {
      const auto share =
          is_fluid(node) ? reach(frame_, node, axis, 1, *solid.shape) : reach(frame_, next, axis, -1, *solid.shape);
      if (share) nearest = std::min(*share, nearest.value_or(1));
    }
    return nearest.value_or(0.5);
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
    if (solids_.size() == 1) return std::ranges::max(owners);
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
  std::vector<Index> owners_;
  std::array<std::vector<Real>, 3> open_;  ///< The fluid share of the edge from each node along each axis.
};

}  // namespace

std::optional<LeafCut> cut_leaf(const Box& box, const Leaf& leaf, std::span<const NamedSolid> solids) {
  const BlockFrame frame(box, leaf);
  std::vector<Index> owners = solids_at_nodes(frame, solids);
  if (owners.empty()) return std::nullopt;
  return Cutter(frame, solids, std::move(owners)).cut();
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
