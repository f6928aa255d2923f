#include <algorithm>
#include <cmath>

#include "drivers/grids/grid.hpp"

namespace eddyline {
namespace {

Vec3 mean_point(std::span<const Vec3> points) {
  return std::accumulate(points.begin(), points.end(), Vec3{}) / static_cast<Real>(points.size());
}

}  // namespace

std::vector<Vec3> section_of(const Grid& grid, Index row, const Vec3& point, const Vec3& normal) {
  const Bounds bounds = grid.bounds_of(row);
  const Real size = norm(bounds.upper - bounds.lower);
  if (std::abs(dot(bounds.lower - point, normal)) > 1.01 * size) return {};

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
