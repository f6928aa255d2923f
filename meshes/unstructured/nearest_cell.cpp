#include <numbers>

#include "meshes/unstructured/cell_reach.hpp"
#include "meshes/unstructured/geometry.hpp"
#include "meshes/unstructured/polygon.hpp"

namespace eddyline {
namespace {

/// How far outside a cell a point may lie, as a share of the cell's extent.
constexpr Real reach = 0.25;

// These measure from the origin, which is the point that is looked for.

Real distance_to_segment(const Vec3& a, const Vec3& b) {
  const Vec3 along = b - a;
  return norm(a + std::clamp(-dot(a, along) / dot(along, along), 0.0, 1.0) * along);
}

Real distance_to_triangle(const Vec3& a, const Vec3& b, const Vec3& c) {
  const Vec3 n = cross(b - a, c - a);
  if (dot(n, cross(a, b)) > 0 && dot(n, cross(b, c)) > 0 && dot(n, cross(c, a)) > 0)
    return std::abs(dot(n, a)) / norm(n);
  return std::min({distance_to_segment(a, b), distance_to_segment(b, c), distance_to_segment(c, a)});
}

/// Van Oosterom and Strackee, IEEE Trans. Biomed. Eng. 30 (1983).
Real solid_angle(const Vec3& a, const Vec3& b, const Vec3& c) {
  return 2 * std::atan2(dot(a, cross(b, c)),
                        norm(a) * norm(b) * norm(c) + dot(a, b) * norm(c) + dot(b, c) * norm(a) + dot(c, a) * norm(b));
}

/// Zero inside, where the surface winds once around the point. That holds for concave cells too.
Real distance_to_cell(const Mesh& mesh, Index cell, const Vec3& point) {
  Real windings = 0;
  Real distance = std::numeric_limits<Real>::max();
  for (const Index face : mesh.cell_faces[cell]) {
    const Real sign = mesh.owner[face] == cell ? 1 : -1;
    const Polygon polygon{mesh.points, mesh.face_points[face]};
    if (mesh.dimension == 2) {
      const Vec3 a = polygon[0] - point;
      const Vec3 b = polygon[1] - point;
      windings += sign * std::atan2(cross(a, b)[2], dot(a, b)) / (2 * std::numbers::pi);
      distance = std::min(distance, distance_to_segment(a, b));
    } else {
      polygon.for_each_triangle(point, [&](const Vec3& a, const Vec3& b, const Vec3& c) {
        windings += sign * solid_angle(a, b, c) / (4 * std::numbers::pi);
        distance = std::min(distance, distance_to_triangle(a, b, c));
      });
    }
  }
  return windings > 0.5 ? 0 : distance;
}

}  // namespace

Bounds reach_of_cell(const Mesh& mesh, Index cell) {
  const Bounds bounds = bounds_of(mesh.points, mesh.cell_points[cell]);
  const Real margin = reach * bounds.longest_side();
  const Vec3 slack{margin, margin, margin};
  return {bounds.lower - slack, bounds.upper + slack};
}

NearestCell nearest_cell(const Mesh& mesh, std::span<const Index> cells, const Vec3& point) {
  const Vec3 target{point[0], point[1], mesh.dimension == 2 ? 0 : point[2]};
  NearestCell nearest;
  for (const Index cell : cells) {
    if (!meet(reach_of_cell(mesh, cell), {target, target})) continue;
    const Real margin = reach * bounds_of(mesh.points, mesh.cell_points[cell]).longest_side();
    const Real distance = distance_to_cell(mesh, cell, target);
    if (distance <= margin && distance < nearest.distance) nearest = {cell, distance};
    if (distance == 0) break;
  }
  return nearest;
}

}  // namespace eddyline
