#include "discretization/grids/blocks/openings.hpp"

#include <algorithm>
#include <cmath>

#include "discretization/grids/blocks/leaves/leaf_loops.hpp"
#include "meshes/forest/block_nodes.hpp"

namespace eddyline::blocks {
namespace {

/// A cell has a piece of a boundary only within so many faces of a cell that belongs to it.
constexpr int rim_width = 3;
/// Normals count as alike within about this angle, in radians.
constexpr Real alike_angle = 0.1;
/// Below this share of a cell's surface, a piece that the finer cut does not find in the cell is the cut's own error.
constexpr Real least_share = 0.02;

constexpr unsigned near_opening = 1;
constexpr unsigned near_wall = 2;

/// The pieces of one kind around a cell.
class NearbyPieces {
 public:
  void add(const SurfacePiece& piece, bool is_in_cell) {
    pieces_.push_back(piece);
    if (!is_in_cell) return;
    in_cell_.area += piece.area;
    in_cell_.point += norm(piece.area) * piece.point;
    areas_[piece.solid] += norm(piece.area);
  }

  bool is_empty() const { return pieces_.empty(); }
  bool is_in_cell() const { return !areas_.empty(); }

  /// The sum of those in the cell, or else the nearest without its area.
  SurfacePiece in_cell() const {
    if (!is_in_cell()) {
      const auto nearest = std::ranges::min_element(pieces_, {}, [](const auto& piece) { return norm(piece.point); });
      return {nearest->solid, {}, nearest->point};
    }
    Real sum = 0;
    for (const auto& [solid, area] : areas_) sum += area;
    const auto largest = std::ranges::max_element(areas_, {}, [](const auto& entry) { return entry.second; });
    return {largest->first, in_cell_.area, in_cell_.point / sum};
  }

  /// The commonest one. A mean would be turned by the pieces that cut off the rim's edge.
  Vec3 normal() const {
    std::vector<Vec3> normals;
    for (const SurfacePiece& piece : pieces_) normals.push_back(piece.area / norm(piece.area));
    return std::ranges::max(normals, {}, [&](const Vec3& candidate) {
      Real support = 0;
      for (std::size_t i = 0; i < normals.size(); ++i) {
        const Vec3 turn = normals[i] - candidate;
        support += norm(pieces_[i].area) / (dot(turn, turn) + square(alike_angle));
      }
      return support;
    });
  }

 private:
  std::vector<SurfacePiece> pieces_;
  SurfacePiece in_cell_;
  std::map<Index, Real> areas_;  ///< In the cell, by solid.
};

struct Surroundings {
  NearbyPieces openings;
  NearbyPieces walls;
};

/// Cuts a block that is two cells wide around the cell. It leaves out what faces against `area`, as the far side of a
/// thin wall does.
Surroundings cut_finely(const BlockGrid& grid, const Vec3& centre, const Vec3& size, const Vec3& area,
                        const std::vector<bool>& is_open) {
  const Box& whole = grid.forest.box();
  Box box{.dimension = whole.dimension, .cells = {leaf_width, leaf_width, leaf_width}};
  for (int axis = 0; axis < box.dimension; ++axis) {
    box.lower[axis] = std::clamp(centre[axis] - size[axis], whole.lower[axis], whole.upper[axis] - 2 * size[axis]);
    box.upper[axis] = std::min(box.lower[axis] + 2 * size[axis], whole.upper[axis]);
  }
  const BlockFrame frame(box, {});
  const std::optional<LeafCut> cut = cut_leaf(frame, grid.solids, BlockNodes(frame, grid.solids));
  Surroundings found;
  const LeafShape shape{box.dimension};
  for (int cell = 0; cut && cell < shape.cells(); ++cell) {
    const Coordinates place = shape.place_of(cell);
    std::array<Real, 6> apertures{};
    for (int side = 0; side < shape.sides(); ++side) {
      const int axis = axis_of(side);
      apertures[side] = cut->apertures[axis][shape.face_at(place, side) - shape.face_at({}, 2 * axis)];
    }
    const Vec3 point = frame.point(place, 0.5) + cut->wall_point[cell];
    SurfacePiece piece{cut->solid[cell], closing_area(apertures, frame.cell_size()), point - centre};
    if (dot(piece.area, area) <= -0.5 * norm(piece.area) * norm(area)) continue;
    if (grid.wall_at) piece.solid = grid.wall_at(piece.solid, {frame.point(place), frame.point(place, 1)}, point);
    bool is_in_cell = true;
    for (int axis = 0; axis < box.dimension; ++axis)
      is_in_cell &= std::abs(frame.point(place, 0.5)[axis] - centre[axis]) < size[axis] / 2;
    (is_open[piece.solid] ? found.openings : found.walls).add(piece, is_in_cell);
  }
  return found;
}

/// The cut chamfers the rim's edge, so the pieces in the cell miss its closing area by some r. The opening gains a n,
/// for the least |r - a n - b m|^2 + alike_angle^2 (a^2 + b^2), where n is its normal and m the wall's. It so takes
/// over the area that lies in cells without a fluid corner.
SplitSurface split_between(const Surroundings& near, const Vec3& area, Real open_area) {
  SplitSurface split{near.openings.in_cell(), near.walls.in_cell()};
  const Vec3 n = near.openings.normal();
  const Vec3 m = near.walls.normal();
  const Vec3 r = area - dot(split.opening.area, n) * n - dot(split.wall.area, m) * m;
  const Real diagonal = 1 + square(alike_angle);
  const Real a = (diagonal * dot(r, n) - dot(n, m) * dot(r, m)) / (square(diagonal) - square(dot(n, m)));
  split.opening.area = std::clamp(dot(split.opening.area, n) + a, 0.0, open_area) * n;
  if (!near.openings.is_in_cell() && norm(split.opening.area) < least_share * norm(area)) split.opening.area = {};
  if (!near.walls.is_in_cell() && norm(area - split.opening.area) < least_share * norm(area)) split.opening.area = area;
  split.wall.area = area - split.opening.area;
  return split;
}

/// A cell with some surface, and what is near it.
struct MarkedCell {
  Index row;
  unsigned marks;
};

/// Gives each cell the marks of its neighbours, `rim_width` times over. Their rows ascend.
void spread(const LeafTopology& topology, std::vector<MarkedCell>& cells) {
  for (int step = 0; step < rim_width; ++step) {
    const std::vector<MarkedCell> before = cells;
    const auto marks_of = topology.with_ghosts([&](Index row) {
      const auto found = std::ranges::lower_bound(before, row, {}, &MarkedCell::row);
      return found != before.end() && found->row == row ? found->marks : 0U;
    });
    parallel_for(static_cast<Index>(cells.size()), [&](Index k) {
      for (int side = 0; side < topology.shape().sides(); ++side) {
        const Adjacent others = topology.adjacent(cells[k].row, side);
        for (const GlobalIndex id : others.cells()) cells[k].marks |= marks_of(id);
      }
    });
  }
}

}  // namespace

Vec3 closing_area(const std::array<Real, 6>& apertures, const Vec3& size) {
  Vec3 area{apertures[0] - apertures[1], apertures[2] - apertures[3], apertures[4] - apertures[5]};
  if (dot(area, area) < 1e-24) return {};
  for (int axis = 0; axis < 3; ++axis) area[axis] *= size[0] * size[1] * size[2] / size[axis];
  return area;
}

std::map<Index, SplitSurface> split_at_openings(const LeafTopology& topology, const BlockGrid& grid,
                                                const FaceCoefficients& apertures, const std::vector<bool>& is_open) {
  if (grid.solids.empty() || std::ranges::count(is_open, true) == 0) return {};
  const int cells = topology.shape().cells();
  const auto surface_of = [&](Index row) {
    const std::optional<LeafCut>& cut = grid.cuts[row / cells];
    return SurfacePiece{cut ? cut->solid[row % cells] : no_index,
                        closing_area(apertures.around(row), topology.cell_size(topology.level_of(row))),
                        cut ? cut->wall_point[row % cells] : Vec3{}};
  };
  const auto mark = [&](Index leaf, std::vector<MarkedCell>& found) {
    for (Index row = leaf * cells; row < (leaf + 1) * cells && apertures.is_stored(leaf); ++row) {
      const SurfacePiece surface = surface_of(row);
      if (norm(surface.area) == 0) continue;
      found.push_back({row, surface.solid == no_index ? 0 : is_open[surface.solid] ? near_opening : near_wall});
    }
  };
  std::vector<MarkedCell> marked = collect<MarkedCell>(topology.leaf_count(), mark, leaf_grain);
  if (!topology.rows().communicator().any(std::ranges::count(marked, near_opening, &MarkedCell::marks) > 0)) return {};
  spread(topology, marked);
  std::erase_if(marked, [](const MarkedCell& cell) { return (cell.marks & near_opening) == 0; });

  using Split = std::pair<Index, SplitSurface>;
  const auto split = [&](Index k, std::vector<Split>& splits) {
    const auto [row, near] = marked[k];
    SurfacePiece surface = surface_of(row);
    if (near != near_opening || surface.solid == no_index) {
      const Vec3 size = topology.cell_size(topology.level_of(row));
      const Surroundings found =
          cut_finely(grid, grid.forest.cell_centre(topology.cell_of_row(row)), size, surface.area, is_open);
      if (!found.openings.is_empty() && !found.walls.is_empty()) {
        Real open_area = 0;
        for (int side = 0; side < topology.shape().sides(); ++side)
          open_area += apertures.at(row, side) * size[0] * size[1] * size[2] / size[axis_of(side)];
        splits.emplace_back(row, split_between(found, surface.area, open_area));
        return;
      }
      const NearbyPieces& only = found.walls.is_empty() ? found.openings : found.walls;
      if (!only.is_empty()) surface.solid = only.in_cell().solid;
    }
    if (surface.solid == no_index) return;
    splits.emplace_back(row, is_open[surface.solid] ? SplitSurface{.opening = surface} : SplitSurface{.wall = surface});
  };
  const std::vector<Split> splits = collect<Split>(static_cast<Index>(marked.size()), split, 8);
  return {splits.begin(), splits.end()};
}

}  // namespace eddyline::blocks
