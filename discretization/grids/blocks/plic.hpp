/// A plane through the unit cube, or a line through the unit square (Scardovelli and Zaleski, J. Comput. Phys. 164,
/// 2000).
#pragma once

#include <cmath>
#include <vector>

#include "core/math/tensor.hpp"

namespace eddyline::blocks {

HOST_DEVICE bool is_mixed(Real fraction) { return 0 < fraction && fraction < 1; }

/// The liquid is where normal . x < offset, with x from the cell's centre and in units of its size.
template <int D>
class PlicPlane {
 public:
  /// The normal's length does not matter, if it has any.
  HOST_DEVICE explicit PlicPlane(const Vec<Real, D>& normal) {
    const Real x = fabs(normal[0]);
    const Real y = fabs(normal[1]);
    const Real z = D == 3 ? fabs(normal[D - 1]) : 0;
    length_ = x + y + z;
    m1_ = fmin(x, fmin(y, z)) / length_;
    m2_ = fmax(fmin(x, y), fmin(fmax(x, y), z)) / length_;
    m3_ = fmax(x, fmax(y, z)) / length_;
  }

  HOST_DEVICE Real fraction_at(Real offset) const {
    const Real lesser = from_corner(fmax(0.0, 0.5 - fabs(offset) / length_));
    return offset < 0 ? lesser : 1 - lesser;
  }

  HOST_DEVICE Real offset_for(Real fraction) const {
    const Real distance = length_ * (0.5 - depth_for(fmin(fraction, 1 - fraction)));
    return fraction < 0.5 ? -distance : distance;
  }

  /// The derivative of the fraction by the offset: the area of the cut, over the normal's Euclidean length.
  HOST_DEVICE Real growth_at(Real offset) const { return section(fmax(0.0, 0.5 - fabs(offset) / length_)) / length_; }

 private:
  /// The volume up to a depth c of at most one half. Each cubic term is used only where it is less than m1^3.
  HOST_DEVICE Real from_corner(Real c) const {
    if (c >= m1_ + m2_) return (c - 0.5 * (m1_ + m2_)) / m3_;
    const auto cubed = [this](Real x) { return x > 0 ? x * x * x / m1_ : 0; };
    return (c < m1_ ? cubed(c) : 3 * c * (c - m1_) + m1_ * m1_ - cubed(c - m2_) - cubed(c - m3_)) / (6 * m2_ * m3_);
  }

  /// Its derivative.
  HOST_DEVICE Real section(Real c) const {
    if (c >= m1_ + m2_) return 1 / m3_;
    const auto squared = [this](Real x) { return x > 0 ? x * x / m1_ : 0; };
    return (c < m1_ ? squared(c) : 2 * c - m1_ - squared(c - m2_) - squared(c - m3_)) / (2 * m2_ * m3_);
  }

  /// Its inverse.
  HOST_DEVICE Real depth_for(Real volume) const {
    if (m1_ + m2_ <= m3_ && 2 * m3_ * volume >= m1_ + m2_) return m3_ * volume + 0.5 * (m1_ + m2_);
    const Real scaled = 6 * m2_ * m3_ * volume;
    if (scaled < m1_ * m1_) return cbrt(m1_ * scaled);
    Real c = 0.5 * (m1_ + sqrt((4 * scaled - m1_ * m1_) / 3));
    if (c <= m2_) return c;
    UNROLL for (int i = 0; i < 4; ++i) c -= (from_corner(c) - volume) / section(c);  // From within a few per cent.
    return c;
  }

  Real length_;        ///< The sum of the normal's magnitudes.
  Real m1_, m2_, m3_;  ///< Those over that, in rising order.
};

/// The liquid's share of the slab at one end of a cell. `depth` is in cells: positive for the upper end of the axis.
template <int D>
HOST_DEVICE Real fraction_in_slab(Vec<Real, D> normal, Real fraction, int axis, Real depth) {
  const Real offset = PlicPlane<D>(normal).offset_for(fraction) - 0.5 * normal[axis] * (copysign(1.0, depth) - depth);
  normal[axis] *= fmax(fabs(depth), 1e-12);
  return PlicPlane<D>(normal).fraction_at(offset);
}

/// The corners of the plane that cuts `fraction` off a cell, anticlockwise seen from the gas; in 2D the ends of a line.
/// The normal is that of `PlicPlane`.
std::vector<Vec3> interface_polygon(const Vec3& normal, Real fraction, const Vec3& centre, const Vec3& size,
                                    int dimension);

}  // namespace eddyline::blocks
