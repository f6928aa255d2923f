#include <algorithm>
#include <cmath>

#include "core/parallel/threaded_lists.hpp"
#include "drivers/grids/grid.hpp"

namespace eddyline {
namespace {

Vec3 mean_point(std::span<const Vec3> points) {
  return std::accumulate(points.begin(), points.end(), Vec3{}) / static_cast<Real>(points.size());
}

constexpr Index rows_per_run = 64;

}  // namespace

PlaneFinder::PlaneFinder(const Grid& grid) : grid_(grid) {
  const auto include = [&](Index row, Bounds& bounds) { unite(grid.bounds_of(row), bounds); };
  runs_ = in_parts<Bounds>(grid.row_count(), include, rows_per_run);
}

std::vector<Index> PlaneFinder::rows_near(const Vec3& point, const Vec3& normal) const {
  const auto is_near = [&](const Bounds& box) {
    const Vec3 half = (box.upper - box.lower) / 2;
    Real reach = 1e-6 * norm(half);
    for (int axis = 0; axis < 3; ++axis) reach += std::abs(normal[axis]) * half[axis];
    return std::abs(dot(box.lower + half - point, normal)) <= reach;
  };
  const auto add_run = [&](Index run, std::vector<Index>& rows) {
    if (!is_near(runs_[run])) return;
    for (Index row = run * rows_per_run; row < std::min((run + 1) * rows_per_run, grid_.row_count()); ++row) {
      if (is_near(grid_.bounds_of(row))) rows.push_back(row);
    }
  };
  return collect<Index>(static_cast<Index>(runs_.size()), add_run, 256);
}

std::vector<Vec3> section_of(const Grid& grid, Index row, const Vec3& point, const Vec3& normal) {
  const Bounds bounds = grid.bounds_of(row);
  const Real size = norm(bounds.upper - bounds.lower);
  const Real slack = 1e-7 * size;
  const auto height = [&](const Vec3& x) { return dot(x - point, normal); };
  const Ragged<Vec3> faces = grid.faces_of(row);
  std::vector<Vec3> corners;
  for (Index face = 0; face < faces.size(); ++face) {
    for (int i = 0; i < faces.length(face); ++i) {
      const auto [low, high] =
          std::ranges::minmax(faces[face][i], faces[face][(i + 1) % faces.length(face)], {}, height);
      if (height(low) >= -slack || height(high) < -slack) continue;
      const Vec3 corner = low + std::min(1.0, height(low) / (height(low) - height(high))) * (high - low);
      const auto is_same = [&](const Vec3& other) { return norm(other - corner) <= slack; };
      if (std::ranges::none_of(corners, is_same)) corners.push_back(corner);
    }
  }
  if (std::ssize(corners) < grid.dimension()) return {};
  const Vec3 centre = mean_point(corners);
  const Vec3 first = corners.front() - centre;
  const Vec3 second = cross(normal, first);
  std::ranges::sort(corners, {},
                    [&](const Vec3& x) { return std::atan2(dot(x - centre, second), dot(x - centre, first)); });
  return corners;
}

std::vector<Vec3> polygon_of(const Grid& grid, const WallFields::Face& wall) {
  if (wall.cuts_cell) return section_of(grid, wall.row, wall.centre, wall.normal);
  const Ragged<Vec3> faces = grid.faces_of(wall.row);
  const auto distance = [&](Index face) { return norm(mean_point(faces[face]) - wall.centre); };
  Index nearest = 0;
  for (Index face = 1; face < faces.size(); ++face) nearest = distance(face) < distance(nearest) ? face : nearest;
  return {faces[nearest].begin(), faces[nearest].end()};
}

}  // namespace eddyline
