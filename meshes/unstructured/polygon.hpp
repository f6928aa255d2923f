/// Measures of one face or plane cell, given by its points. Sums are taken relative to a point nearby, so that they
/// lose no digits far from the origin.
#pragma once

#include <span>
#include <vector>

#include "core/math/tensor.hpp"

namespace eddyline {

struct Polygon {
  const std::vector<Vec3>& points;
  std::span<const Index> corners;  ///< Two for the face of a plane cell.

  const Vec3& operator[](std::size_t k) const { return points[corners[k]]; }

  /// The mean of the corners, relative to `origin`.
  Vec3 mean_from(const Vec3& origin) const {
    Vec3 sum{};
    for (const Index corner : corners) sum += points[corner] - origin;
    return sum / static_cast<Real>(corners.size());
  }

  Vec3 mean() const { return (*this)[0] + mean_from((*this)[0]); }

  /// Calls `visit(a, b, c)` with positions relative to `origin`, for each triangle of the fan about the corners' mean.
  template <class Visit>
  void for_each_triangle(const Vec3& origin, Visit&& visit) const {
    if (corners.size() == 3) return visit((*this)[0] - origin, (*this)[1] - origin, (*this)[2] - origin);
    const Vec3 hub = mean_from(origin);
    Vec3 previous = points[corners.back()] - origin;
    for (const Index corner : corners) {
      const Vec3 next = points[corner] - origin;
      visit(hub, previous, next);
      previous = next;
    }
  }

  /// S = A n by the right-hand rule; for an edge in the plane, n points to its right.
  Vec3 area() const {
    const Vec3& origin = (*this)[0];
    if (corners.size() == 2) return cross((*this)[1] - origin, {0, 0, 1});
    Vec3 sum{};
    for (std::size_t k = 2; k < corners.size(); ++k) sum += cross((*this)[k - 1] - origin, (*this)[k] - origin);
    return 0.5 * sum;
  }

  /// The triangles count with their area along n, which is right for a concave polygon too.
  Vec3 centroid(const Vec3& S) const {
    if (corners.size() <= 3 || dot(S, S) == 0) return mean();
    Vec3 moment{};
    for_each_triangle((*this)[0], [&](const Vec3& a, const Vec3& b, const Vec3& c) {
      moment += dot(cross(b - a, c - a), S) * (a + b + c);
    });
    return (*this)[0] + moment / (6 * dot(S, S));
  }
};

/// Negative if the corners are the mirror image of VTK's order.
inline Real tetrahedron_volume(const Polygon& corners) {
  return dot(cross(corners[1] - corners[0], corners[2] - corners[0]), corners[3] - corners[0]) / 6;
}

}  // namespace eddyline
