/// A plane through the part of the unit cube that a wall leaves to the fluid. In 2D the cube is the square's prism.
#pragma once

#include "discretization/grids/blocks/plic.hpp"

namespace eddyline::blocks {

/// As `PlicPlane`, with fractions of the fluid's part. By the divergence theorem, the volume under the plane is the
/// sum over that part's surface of the depth under the plane times the area that faces down.
template <int D>
class CutPlicPlane {
 public:
  /// The wall is the plane that closes the apertures, and leaves the fluid its `share`.
  HOST_DEVICE CutPlicPlane(const Vec<Real, D>& normal, const Vec<Real, 2 * D>& apertures, Real share) {
    Vec3 wall{};
    UNROLL for (int axis = 0; axis < D; ++axis) {
      normal_[axis] = normal[axis];
      wall[axis] = apertures[2 * axis] - apertures[2 * axis + 1];
    }
    const bool is_cut = share < 1 && dot(wall, wall) > 1e-24;
    const Real offset = is_cut ? PlicPlane<3>(wall).offset_for(fmax(share, thinnest)) : 0;
    int steepest = 0;
    for (int axis = 0; axis < D; ++axis) {
      if (fabs(wall[axis]) > fabs(wall[steepest])) steepest = axis;
      if (normal_[axis] == 0) continue;
      for (int sign = -1; sign <= 1; sign += 2) {
        const Polygon side = side_of_cube(axis, sign);
        add(is_cut ? clipped(side, wall, offset) : side);
      }
    }
    if (is_cut) add(wall_in_cube(wall, offset, steepest));
    volume_ = below(highest_).volume;
  }

  HOST_DEVICE Real fraction_at(Real offset) const {
    return offset >= highest_ ? 1 : fmin(fmax(below(offset).volume / volume_, 0.0), 1.0);
  }

  /// By Newton's method within a bracket.
  HOST_DEVICE Real offset_for(Real fraction) const {
    if (!is_mixed(fraction)) return fraction > 0 ? highest_ : lowest_;
    Real lower = lowest_;
    Real upper = highest_;
    Real offset = lower + fraction * (upper - lower);
    for (int turn = 0; turn < 60; ++turn) {
      const Part part = below(offset);
      const Real excess = part.volume - fraction * volume_;
      (excess > 0 ? upper : lower) = offset;
      const Real next = offset - excess / fmax(part.section, 1e-100);
      if (fabs(next - offset) < 1e-9 * (highest_ - lowest_)) return next;
      offset = lower < next && next < upper ? next : (lower + upper) / 2;
    }
    return offset;
  }

 private:
  /// A smaller share has the shape of this one, since its own would be lost in rounding.
  static constexpr Real thinnest = 1e-6;

  /// Anticlockwise, seen from outside.
  struct Polygon {
    Vec3 corners[8];
    int count = 0;
  };

  struct Triangle {
    Real heights[3];  ///< Along the normal, in rising order.
    Real facing_down;
  };

  struct Part {
    Real volume = 0;
    Real section = 0;  ///< Its derivative by the offset.
  };

  HOST_DEVICE static Polygon side_of_cube(int axis, int sign) {
    Polygon side;
    for (; side.count < 4; ++side.count) {
      Vec3& corner = side.corners[side.count];
      corner[axis] = 0.5 * sign;
      corner[(axis + 1) % 3] = side.count == 1 || side.count == 2 ? 0.5 : -0.5;
      corner[(axis + 2) % 3] = sign * (side.count < 2 ? -0.5 : 0.5);
    }
    return side;
  }

  /// The part where normal . x <= offset.
  HOST_DEVICE static Polygon clipped(const Polygon& polygon, const Vec3& normal, Real offset) {
    Polygon part;
    for (int k = 0; k < polygon.count; ++k) {
      const Vec3& from = polygon.corners[k];
      const Vec3& to = polygon.corners[(k + 1) % polygon.count];
      const Real before = dot(normal, from) - offset;
      const Real after = dot(normal, to) - offset;
      if (before <= 0) part.corners[part.count++] = from;
      if (before * after < 0) part.corners[part.count++] = from + (before / (before - after)) * (to - from);
    }
    return part;
  }

  HOST_DEVICE static Polygon wall_in_cube(const Vec3& wall, Real offset, int axis) {
    Polygon polygon = side_of_cube(axis, wall[axis] > 0 ? 1 : -1);
    for (int k = 0; k < 4; ++k) polygon.corners[k][axis] += (offset - dot(wall, polygon.corners[k])) / wall[axis];
    Vec3 along{};
    along[axis] = 1;
    return clipped(clipped(polygon, along, 0.5), -along, 0.5);
  }

  HOST_DEVICE void add(const Polygon& polygon) {
    for (int k = 2; k < polygon.count; ++k) {
      const Vec3& first = polygon.corners[0];
      const Vec3 p = polygon.corners[k - 1] - first;
      const Vec3 q = polygon.corners[k] - first;
      const Real a = dot(normal_, first);
      const Real b = a + dot(normal_, p);
      const Real c = a + dot(normal_, q);
      const Real low = fmin(a, fmin(b, c));
      const Real high = fmax(a, fmax(b, c));
      triangles_[count_++] = {{low, fmax(fmin(a, b), fmin(fmax(a, b), c)), high}, -dot(normal_, cross(p, q))};
      lowest_ = fmin(lowest_, low);
      highest_ = fmax(highest_, high);
    }
  }

  /// Both are multiples of the true ones.
  HOST_DEVICE Part below(Real offset) const {
    Part sum;
    for (int k = 0; k < count_; ++k) {
      const Real* z = triangles_[k].heights;
      if (offset <= z[0]) continue;
      Part mean{offset - (z[0] + z[1] + z[2]) / 3, 1};
      if (offset < z[1]) {
        mean.section = square(offset - z[0]) / ((z[1] - z[0]) * (z[2] - z[0]));
        mean.volume = mean.section * (offset - z[0]) / 3;
      } else if (offset < z[2]) {
        const Real above = square(z[2] - offset) / ((z[2] - z[1]) * (z[2] - z[0]));
        mean = {mean.volume + above * (z[2] - offset) / 3, 1 - above};
      }
      sum.volume += triangles_[k].facing_down * mean.volume;
      sum.section += triangles_[k].facing_down * mean.section;
    }
    return sum;
  }

  Vec3 normal_{};
  Triangle triangles_[24];  ///< Three for each side, and four for the wall.
  int count_ = 0;
  Real lowest_ = 1e100;
  Real highest_ = -1e100;
  Real volume_ = 0;
};

}  // namespace eddyline::blocks
