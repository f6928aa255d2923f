#include "discretization/grids/blocks/cut_cells.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <atomic>
#include "core/log.hpp"
#include "discretization/grids/blocks/leaves/leaf_loops.hpp"
#include "discretization/grids/blocks/openings.hpp"

namespace eddyline::blocks {
namespace {

/// Leaves are cut one by one. This makes them agree: a face is as open as both its sides allow, or as its finer ones.
FaceCoefficients apertures_of(const LeafTopology& topology, const BlockGrid& grid) {
  FaceCoefficients cut(topology);
  if (grid.solids.empty()) return cut;
  for_each_leaf(topology, [&](Index leaf) {
    if (!grid.cuts[leaf]) return;
    auto next = cut.of_leaf(leaf).begin();
    for (int axis = 0; axis < topology.shape().dimension; ++axis) {
      next = std::ranges::copy(grid.cuts[leaf]->apertures[axis], next).out;
    }
  });
  FaceCoefficients agreed = cut;
  const auto cut_of = topology.with_ghosts([&](Index row) { return cut.around(row); });
  const auto is_shared = [&](Index leaf, int side) {
    const Kind kind = topology.kind_beyond(leaf, side);
    const Index other = topology.own_leaf_beyond(leaf, side);
    return kind != Kind::outside && kind != Kind::coarser && (other == no_index || cut.is_stored(other));
  };
  // Only the two leaves at a periodic side can see different solids on one face.
  std::atomic<bool> is_cut_off = false;
  for_side_cells(topology, is_shared, [&](Index row, int side) {
    const Adjacent others = topology.adjacent(row, side);
    Real mean = 0;
    for (const GlobalIndex id : others.cells()) mean += cut_of(id)[opposite(side)] / others.count;
    agreed.set(row, side, others.kind == Kind::same ? std::min(mean, cut.at(row, side)) : mean);
    if (others.kind != Kind::finer && std::abs(mean - cut.at(row, side)) > 0.5) is_cut_off = true;
  });
  if (topology.rows().communicator().any(is_cut_off)) {
    log::warning("a solid ends at a periodic side, and is not repeated beyond it: give it on both sides if it goes on");
  }
  return agreed;
}

/// The wall of one cell, as a plane. Distances are from it into the fluid.
struct Plane {
  Index solid = no_index;
  Vec3 normal{};    ///< Into the fluid.
  Real area = 0;    ///< Zero in a cell that has no wall.
  Real centre = 0;  ///< The distance of the cell's centre.
  Real reach = 1;   ///< Half the cell's extent along the normal.
  Real open = 0;    ///< The area of the cell's opening, as seen along the normal.

  /// Of the middle of the fluid.
  Real distance() const { return (centre + reach) / 2; }
  /// From the cell's centre to there.
  Real shift() const { return area > 0 ? distance() - centre : 0; }
  Real depth_share() const { return area > 0 ? distance() / reach : 1; }
};

class Walls {
 public:
  Walls(const LeafTopology& topology, const BlockGrid& grid, const FaceCoefficients& apertures,
        const std::vector<bool>& insulated, const std::vector<bool>& open)
      : topology_(topology),
        grid_(grid),
        apertures_(apertures),
        insulated_(insulated),
        shape_(topology.shape()),
        splits_(split_at_openings(topology, grid, apertures, open)) {}

  bool is_split(Index row) const { return splits_.contains(row); }

  /// Of all the surface in a cell. Its area vector closes the open parts of the cell's faces.
  Plane whole_plane_of(Index row) const {
    const Index leaf = shape_.leaf_of(row);
    if (!apertures_.is_stored(leaf)) return {};
    const std::array<Real, 6> open = apertures_.around(row);
    if (open[0] == open[1] && open[2] == open[3] && open[4] == open[5]) return {};
    SurfacePiece whole{.area = closing_area(open, topology_.cell_size(topology_.level_of(row)))};
    if (const std::optional<LeafCut>& cut = grid_.cuts[leaf]) {
      whole.solid = cut->solid[row % shape_.cells()];
      whole.point = cut->wall_point[row % shape_.cells()];
    }
    return plane_through(row, whole);
  }

  /// Of its wall alone.
  Plane plane_of(Index row) const {
    Plane plane = is_split(row) ? plane_through(row, splits_.at(row).wall) : whole_plane_of(row);
    if (is_split(row)) plane.open = -dot(splits_.at(row).opening.area, plane.normal);
    return !insulated_.empty() && insulated_[std::max(plane.solid, 0)] ? Plane{} : plane;
  }

  /// Of a cell that is split. Its velocity and pressure hold at its centre, which may lie behind the opening.
  Opening opening_of(Index row, const FaceCoefficients& viscous, Real wall_conductance) const {
    const SurfacePiece& piece = splits_.at(row).opening;
    const Plane plane = plane_through(row, piece);
    const Real distance = std::max(plane.centre, plane.reach / 2);
    const Real conductance = std::min(plane.area / distance, room_of(row, viscous) - wall_conductance);
    return {row, piece.solid, piece.point, -plane.normal, plane.area, distance, conductance};
  }

  /// By the divergence theorem.
  Real fluid_share(Index row, const Plane& plane) const {
    const Real open = mean_aperture(row);
    if (open == 0 || plane.area == 0) return open == 0 ? 0 : std::max(open, 1e-12);
    const Real wall = plane.area * plane.centre / topology_.cell_volume(topology_.level_of(row));
    return std::clamp(open + wall / shape_.dimension, 1e-12, 1.0);
  }

  /// Weakens the links of a cell to those of its level, and returns its link to the wall. `plane_at` takes an id.
  template <class PlaneAt>
  WallLink link(Index row, const Plane& own, const PlaneAt& plane_at, FaceCoefficients& viscous) const {
    const Vec3 size = topology_.cell_size(topology_.level_of(row));
    const Vec3 areas = face_areas(row);
    WallLink wall{
        .row = row, .solid = own.solid, .point = -own.centre * own.normal, .normal = -own.normal, .area = own.area};
    if (own.area > 0) wall.conductance = (own.area + own.open) / own.distance();
    Real strongest = 0;

    for (int side = 0; side < shape_.sides(); ++side) {
      const int axis = axis_of(side);
      const Real aperture = apertures_.at(row, side);
      const Adjacent others = topology_.adjacent(row, side);
      const Plane other = others.count > 0 ? plane_at(others.ids[0]) : Plane{};
      if (wall.solid == no_index) wall.solid = other.solid;
      const Real weight = others.kind == Kind::same ? std::min(own.depth_share(), other.depth_share()) : 1;
      if (weight == 1) continue;
      viscous.set(row, side, weight * aperture);

      // What the link carries of the profile u = distance, beyond what crosses the face.
      const Plane& plane = own.area > 0 ? own : other;
      const Real rise = outward(side) * plane.normal[axis] * size[axis];
      const Real distance = own.area > 0 ? own.distance() : std::max(other.centre - rise, other.reach);
      const Real surplus = weight * (rise + other.shift() - own.shift()) - rise;
      const Real part = aperture * areas[axis] / size[axis] * surplus / distance;
      wall.conductance += part;
      if (own.area > 0 || part <= strongest) continue;
      strongest = part;
      wall = {row, other.solid, -distance * plane.normal, -plane.normal, 0, wall.conductance};
    }
    if (own.open > 0) wall.conductance *= own.area / (own.area + own.open);
    wall.conductance = std::clamp(wall.conductance, 0.0, room_of(row, viscous));
    wall.solid = std::max(wall.solid, 0);
    return wall;
  }

 private:
  Plane plane_through(Index row, SurfacePiece piece) const {
    if (norm(piece.area) == 0) return {};
    const Vec3 size = topology_.cell_size(topology_.level_of(row));
    Plane plane{.solid = piece.solid, .normal = -piece.area / norm(piece.area), .area = norm(piece.area), .reach = 0};
    for (int axis = 0; axis < shape_.dimension; ++axis) plane.reach += std::abs(plane.normal[axis]) * size[axis] / 2;
    // Where only a neighbour saw the solid, the apertures must do.
    if (norm(piece.point) == 0) piece.point = (plane.reach * (1 - 2 * mean_aperture(row))) * plane.normal;
    plane.centre = std::clamp(-dot(plane.normal, piece.point), -(1 - 1e-6) * plane.reach, plane.reach);
    return plane;
  }

  /// The conductance that a cell may have to solids, and be no stiffer than a whole one.
  Real room_of(Index row, const FaceCoefficients& viscous) const {
    const Vec3 size = topology_.cell_size(topology_.level_of(row));
    const Vec3 areas = face_areas(row);
    const std::array<Real, 6> weights = viscous.around(row);
    Real room = 0;
    for (int side = 0; side < shape_.sides(); ++side)
      room += 2 * (1 - weights[side]) * areas[axis_of(side)] / size[axis_of(side)];
    return room;
  }

  Vec3 face_areas(Index row) const {
    const int level = topology_.level_of(row);
    Vec3 areas = topology_.cell_size(level);
    for (Real& size : areas.component) size = topology_.cell_volume(level) / size;
    return areas;
  }
  Real mean_aperture(Index row) const {
    const std::array<Real, 6> open = apertures_.around(row);
    return std::accumulate(open.begin(), open.end(), 0.0) / shape_.sides();
  }

  const LeafTopology& topology_;
  const BlockGrid& grid_;
  const FaceCoefficients& apertures_;
  const std::vector<bool>& insulated_;
  HostShape shape_;
  std::map<Index, SplitSurface> splits_;
};

/// Whether a leaf has apertures, or shares a side with one of its level that may.
bool is_near_wall(const LeafTopology& topology, const FaceCoefficients& apertures, Index leaf) {
  bool is_near = apertures.is_stored(leaf);
  for (int side = 0; side < topology.shape().sides(); ++side) {
    const Index other = topology.own_leaf_beyond(leaf, side);
    is_near |= other != no_index ? apertures.is_stored(other) : topology.kind_beyond(leaf, side) == Kind::same;
  }
  return is_near;
}

/// Whether a cell or one beside it on its level has a wall. `planes` are those of its leaf, and `plane_at` takes an id.
template <class PlaneAt>
bool has_wall_nearby(const LeafTopology& topology, const FaceCoefficients& apertures, Index row,
                     std::span<const Plane> planes, const PlaneAt& plane_at) {
  const HostShape shape = topology.shape();
  const Coordinates place = shape.place_of(row);
  const int cell = shape.cell_at(place);
  bool has_wall = planes[cell].area > 0;
  for (int side = 0; side < shape.sides() && !has_wall; ++side) {
    const int axis = axis_of(side);
    if (place[axis] != shape.end_at(side)) {
      has_wall = planes[is_upper(side) ? cell + shape.stride(axis) : cell - shape.stride(axis)].area > 0;
    } else if (topology.kind_beyond(shape.leaf_of(row), side) == Kind::same) {
      const Index other = topology.own_leaf_beyond(shape.leaf_of(row), side);
      has_wall =
          (other == no_index || apertures.is_stored(other)) && plane_at(topology.adjacent(row, side).ids[0]).area > 0;
    }
  }
  return has_wall;
}

}  // namespace

CutCells::CutCells(const LeafTopology& topology, const BlockGrid& grid, const std::vector<bool>& insulated,
                   const std::vector<bool>& open)
    : apertures(apertures_of(topology, grid)), viscous(apertures), shares(topology.leaf_count()) {
  const HostShape shape = topology.shape();
  const int cells = shape.cells();
  const Walls geometry(topology, grid, apertures, insulated, open);
  const auto plane_at = topology.with_ghosts([&](Index row) { return geometry.plane_of(row); });
  std::vector<std::vector<Opening>> openings_of_leaf(topology.leaf_count());

  const auto link_leaf = [&](Index leaf, std::vector<WallLink>& links) {
    if (!is_near_wall(topology, apertures, leaf)) return;
    const bool is_stored = apertures.is_stored(leaf);
    std::array<Plane, LeafShape{}.cells()> planes;
    for (int cell = 0; cell < cells && is_stored; ++cell) planes[cell] = geometry.plane_of(leaf * cells + cell);
    const GlobalIndex first = topology.rows().first() + Offset{leaf} * cells;
    const auto plane_near = [&](GlobalIndex id) {
      return first <= id && id < first + cells ? planes[id - first] : plane_at(id);
    };
    for (int cell = 0; cell < cells; ++cell) {
      const Index row = leaf * cells + cell;
      const bool is_split = geometry.is_split(row);
      if (is_stored) {
        shares[leaf].push_back(geometry.fluid_share(row, is_split ? geometry.whole_plane_of(row) : planes[cell]));
        if (shares[leaf].back() == 0) continue;
      }
      if (!is_split && !has_wall_nearby(topology, apertures, row, planes, plane_at)) continue;
      const WallLink wall = geometry.link(row, planes[cell], plane_near, viscous);
      // Where no cell nearby names the wall, its solid is a guess.
      if ((wall.area > 0 || wall.conductance > 0) && (open.empty() || !open[wall.solid])) links.push_back(wall);
      if (!is_split) continue;
      const Opening opening = geometry.opening_of(row, viscous, wall.conductance);
      if (opening.area > 0) openings_of_leaf[leaf].push_back(opening);
    }
  };
  if (!grid.solids.empty()) walls = collect<WallLink>(topology.leaf_count(), link_leaf, 8);
  for (const std::vector<Opening>& some : openings_of_leaf) openings.insert(openings.end(), some.begin(), some.end());
  scale_between_levels(topology, viscous);
}

}  // namespace eddyline::blocks
