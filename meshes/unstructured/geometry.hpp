/// Centroids, area vectors and volumes. A face that is not flat is the fan of triangles about the mean of its points.
#pragma once

#include <algorithm>
#include <limits>
#include <string>

#include "meshes/unstructured/mesh.hpp"

namespace eddyline {

/// Computes the geometry of faces and cells from the points, for instance after these have moved.
void update_geometry(Mesh& mesh);

/// Multiplies all lengths by a positive factor.
void scale(Mesh& mesh, Real factor);

struct NearestCell {
  Index cell = no_index;
  Real distance = std::numeric_limits<Real>::max();
};

/// The first of `cells` that holds the point, if any. A point on the boundary gets the nearest cell, and so does one
/// that is outside by up to a quarter of that cell's extent, as points of a curved wall are. Scans all of them.
NearestCell nearest_cell(const Mesh& mesh, std::span<const Index> cells, const Vec3& point);

/// "(0.5, 1)" or "(0.5, 1, 0)", for messages.
std::string position_text(const Vec3& point, int dimension);

/// "cell 12 (prism) at (0, 1, 0.5)", for messages.
std::string cell_text(std::int64_t number, CellShape shape, const Vec3& position);

/// The smallest box with sides along the axes around some points.
struct Bounds {
  static constexpr Real far = std::numeric_limits<Real>::max();
  Vec3 lower{far, far, far};
  Vec3 upper{-far, -far, -far};

  void include(const Vec3& point) {
    for (int axis = 0; axis < 3; ++axis) {
      lower[axis] = std::min(lower[axis], point[axis]);
      upper[axis] = std::max(upper[axis], point[axis]);
    }
  }

  Real longest_side() const { return std::max({upper[0] - lower[0], upper[1] - lower[1], upper[2] - lower[2]}); }
};

inline Bounds bounds_of(const std::vector<Vec3>& points, std::span<const Index> selection) {
  Bounds bounds;
  for (const Index point : selection) bounds.include(points[point]);
  return bounds;
}

inline Bounds bounds_of(std::span<const Vec3> points) {
  Bounds bounds;
  for (const Vec3& point : points) bounds.include(point);
  return bounds;
}

/// A box includes its sides.
inline bool meet(const Bounds& a, const Bounds& b) {
  for (int axis = 0; axis < 3; ++axis) {
    if (a.lower[axis] > b.upper[axis] || b.lower[axis] > a.upper[axis]) return false;
  }
  return true;
}

inline bool encloses(const Bounds& outer, const Bounds& inner) {
  return meet(outer, {inner.lower, inner.lower}) && meet(outer, {inner.upper, inner.upper});
}

inline Real squared_distance(const Bounds& a, const Bounds& b) {
  Real sum = 0;
  for (int axis = 0; axis < 3; ++axis) {
    sum += square(std::max({a.lower[axis] - b.upper[axis], b.lower[axis] - a.upper[axis], 0.0}));
  }
  return sum;
}

/// `other` must not be empty.
inline void unite(const Bounds& other, Bounds& bounds) {
  bounds.include(other.lower);
  bounds.include(other.upper);
}

/// The area vector of one of a cell's faces, pointing out of that cell.
inline Vec3 outward_area(const Mesh& mesh, Index cell, Index face) {
  return mesh.owner[face] == cell ? mesh.face_area[face] : -mesh.face_area[face];
}

}  // namespace eddyline
