#include "drivers/report/raster.hpp"

#include <algorithm>
#include <cmath>

#include "core/memory/large_vector.hpp"
#include "core/parallel/threaded_lists.hpp"
#include "drivers/grids/forest_grid.hpp"
#include "drivers/grids/mesh_grid.hpp"
#include "drivers/report/chart.hpp"

namespace eddyline::report {
namespace {

/// Planes and pixels are moved by this share of a pixel, so that none lies in a face and round-off decides nothing.
constexpr Real nudge = 1.234e-5;

Real depth_of(const Plane& plane) {
  return plane.position + nudge * (plane.right.to - plane.right.from) / plane.right.pixels;
}

/// Where one rank's cells are.
struct Spread {
  Bounds domain;
  std::vector<Vec3> points;  ///< Each stands for as many cells as any other.
  Real finest = Bounds::far;
};

/// Of the face below cell i of a leaf.
Real coordinate_in(const Forest& forest, const Leaf& leaf, int axis, int i) {
  return forest.grading().coordinate(axis, leaf.level, leaf_width * leaf.position[axis] + i);
}

Spread spread_of(const BlockGrid& grid) {
  const Forest& forest = grid.forest;
  Spread spread{{forest.box().lower, forest.box().upper}};
  for (int axis = 0; axis < forest.dimension(); ++axis)
    spread.finest = std::min(spread.finest, forest.grading().widths(axis, forest.finest_level()).lower);
  for (const Leaf& leaf : grid.own_leaves()) {
    for (const int i : {leaf_width / 4, 3 * leaf_width / 4}) {
      Vec3& point = spread.points.emplace_back();
      for (int axis = 0; axis < forest.dimension(); ++axis) point[axis] = coordinate_in(forest, leaf, axis, i);
    }
  }
  return spread;
}

Spread spread_of(const Subdomain& subdomain, const Communicator& communicator) {
  const Mesh& mesh = subdomain.mesh;
  Spread spread{bounds_of(subdomain, communicator)};
  spread.points =
      large_vector<Vec3>(subdomain.cell_count(), [&](Offset row) { return mesh.cell_centre[subdomain.cells[row]]; });
  Real least_volume = Bounds::far;
  for (const Real volume : mesh.cell_volume) least_volume = std::min(least_volume, volume);
  spread.finest = std::pow(least_volume, 1.0 / mesh.dimension);
  return spread;
}

template <class Value>
Vec3 mean_over(const Spread& spread, const Communicator& communicator, const Value& value) {
  Vec3 sum{};
  const auto add = [&](Index point, Vec3& part) { part += value(spread.points[point]); };
  for (const Vec3& part : in_parts<Vec3>(static_cast<Index>(spread.points.size()), add)) sum += part;
  communicator.sum(sum.component);
  return sum / communicator.sum(static_cast<Real>(spread.points.size()));
}

/// A cell's section is a polygon, given by its edges in any order. Pixels inside have an odd number to their left.
class Polygon {
 public:
  explicit Polygon(const Plane& plane) : plane_(plane) {}

  /// Each two corners in turn are the ends of an edge.
  void add_corner(const Vec3& x) { corners_.push_back({x[plane_.right.axis], x[plane_.up.axis]}); }

  void fill(Index row, std::vector<Span>& spans) {
    const auto [lowest, highest] = std::ranges::minmax(corners_, {}, &Corner::up);
    for (int line = plane_.up.first_from(lowest.up); line < plane_.up.first_from(highest.up); ++line) {
      const Real up = plane_.up.centre_of(line);
      crossings_.clear();
      for (std::size_t i = 0; i < corners_.size(); i += 2) {
        const auto [a, b] = std::ranges::minmax(corners_[i], corners_[i + 1], {}, &Corner::up);
        if (a.up > up || b.up <= up) continue;
        crossings_.push_back(plane_.right.first_from(std::lerp(a.right, b.right, (up - a.up) / (b.up - a.up))));
      }
      std::ranges::sort(crossings_);
      for (std::size_t i = 0; i + 1 < crossings_.size(); i += 2) {
        if (crossings_[i] < crossings_[i + 1]) spans.push_back({row, line, crossings_[i], crossings_[i + 1]});
      }
    }
  }

 private:
  struct Corner {
    Real right;
    Real up;
  };

  const Plane& plane_;
  std::vector<Corner> corners_;
  std::vector<int> crossings_;
};

std::vector<Span> spans_in(const Subdomain& subdomain, const Plane& plane) {
  const Mesh& mesh = subdomain.mesh;
  const Real depth = depth_of(plane);
  const auto height = [&](Index point) { return mesh.points[point][plane.normal] - depth; };
  const auto sides = large_vector<char>(std::ssize(mesh.points), [&](Index point) { return height(point) < 0; });
  const auto is_below = [&](Index point) { return sides[point] != 0; };
  const auto is_cut = large_vector<char>(mesh.cell_count(), [&](Index cell) {
    const auto below = std::ranges::count_if(mesh.cell_points[cell], is_below);
    return mesh.dimension == 2 || (below > 0 && below < mesh.cell_points.length(cell));
  });
  return collect<Span>(subdomain.cell_count(), [&](Index row, std::vector<Span>& spans) {
    const Index cell = subdomain.cells[row];
    if (is_cut[cell] == 0) return;
    Polygon polygon(plane);
    for (const Index face : mesh.cell_faces[cell]) {
      for (Index last = mesh.face_points[face].back(); const Index point : mesh.face_points[face]) {
        if (mesh.dimension == 2) {
          polygon.add_corner(mesh.points[point]);
        } else if (is_below(last) != is_below(point)) {
          const auto [a, b] = std::ranges::minmax(last, point, {}, height);
          polygon.add_corner(mesh.points[a] + height(a) / (height(a) - height(b)) * (mesh.points[b] - mesh.points[a]));
        }
        last = point;
      }
    }
    polygon.fill(row, spans);
  });
}

std::vector<Span> spans_in(const BlockGrid& grid, const Plane& plane) {
  constexpr std::array stride{1, leaf_width, leaf_width * leaf_width};
  const Forest& forest = grid.forest;
  const auto add_leaf = [&](Index place, std::vector<Span>& spans) {
    const Leaf& leaf = forest.leaves()[grid.part.leaves[place]];
    const Real layer = forest.dimension() == 2
                           ? 0
                           : std::floor(forest.grading().place_of(plane.normal, leaf.level, depth_of(plane))) -
                                 leaf_width * leaf.position[plane.normal];
    if (layer < 0 || layer >= leaf_width) return;
    const Index first = place * forest.cells_per_leaf() + static_cast<int>(layer) * stride[plane.normal];
    const auto pixel = [&](const Plane::Side& side, int i) {
      return side.first_from(coordinate_in(forest, leaf, side.axis, i));
    };
    for (int j = 0; j < leaf_width; ++j) {
      for (int i = 0; i < leaf_width; ++i) {
        const Index row = first + i * stride[plane.right.axis] + j * stride[plane.up.axis];
        Span span{row, pixel(plane.up, j), pixel(plane.right, i), pixel(plane.right, i + 1)};
        for (; span.begin < span.end && span.line < pixel(plane.up, j + 1); ++span.line) spans.push_back(span);
      }
    }
  };
  return collect<Span>(grid.part.leaf_count(), add_leaf, 256);
}

}  // namespace

int Plane::Side::first_from(Real x) const {
  return static_cast<int>(std::clamp<Real>(std::ceil((x - from) / (to - from) * pixels - 0.5 - nudge), 0, pixels));
}

Real Plane::Side::centre_of(int pixel) const { return from + (pixel + 0.5 + nudge) * (to - from) / pixels; }

std::vector<Plane> choose_planes(const Grid& grid, const Communicator& communicator) {
  const auto* forest = dynamic_cast<const ForestGrid*>(&grid);
  const Spread spread = forest != nullptr ? spread_of(forest->blocks())
                                          : spread_of(dynamic_cast<const MeshGrid&>(grid).subdomain(), communicator);
  Vec3 centre = mean_over(spread, communicator, [](const Vec3& x) { return x; });
  const Vec3 scatter = mean_over(spread, communicator, [&](const Vec3& x) {
    return Vec3{std::abs(x[0] - centre[0]), std::abs(x[1] - centre[1]), std::abs(x[2] - centre[2])};
  });
  const Real finest = -communicator.max(-spread.finest);

  std::array<Plane::Side, 3> sides;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const Real lower = spread.domain.lower[axis];
    const Real upper = spread.domain.upper[axis];
    // Evenly spread cells have a scatter of a quarter of their extent. Round numbers are the same on any ranks.
    const Real reach = 3 * scatter[axis] > (upper - lower) / 4000 ? 3 * scatter[axis] : upper - lower;
    const Real step = round_step(std::min(reach, upper - lower) / 23);
    const auto rounded = [&](Real x) { return std::floor(x / step + 0.5 + nudge) * step; };
    sides[axis] = {axis, std::max(lower, rounded(centre[axis] - reach)),
                   std::min(upper, rounded(centre[axis] + reach))};
    if (sides[axis].to - sides[axis].from > 0.71 * (upper - lower)) sides[axis] = {axis, lower, upper};
    if (lower < rounded(centre[axis]) && rounded(centre[axis]) < upper) centre[axis] = rounded(centre[axis]);
  }

  std::vector<Plane> planes{{2, centre[2], sides[0], sides[1]}};
  if (grid.dimension() == 3) {
    planes.insert(planes.end(), {{1, centre[1], sides[0], sides[2]}, {0, centre[0], sides[1], sides[2]}});
  }
  for (Plane& plane : planes) {
    const Real width = plane.right.to - plane.right.from;
    const Real height = plane.up.to - plane.up.from;
    const Real longest = std::max(width, height);
    const Real pixel = std::max(std::clamp(finest / 4, longest / 1200, longest / 256), std::sqrt(width * height / 5e5));
    plane.right.pixels = std::max(1, static_cast<int>(std::lround(width / pixel)));
    plane.up.pixels = std::max(1, static_cast<int>(std::lround(height / pixel)));
  }
  return planes;
}

std::vector<Span> spans_of(const Grid& grid, const Plane& plane) {
  const auto* forest = dynamic_cast<const ForestGrid*>(&grid);
  return forest != nullptr ? spans_in(forest->blocks(), plane)
                           : spans_in(dynamic_cast<const MeshGrid&>(grid).subdomain(), plane);
}

}  // namespace eddyline::report
