/// A Poisson equation on a box, whose matrix is a sum of tensor products:
///
///     A = Kx (x) Hy (x) Hz + Hx (x) Ky (x) Hz + Hx (x) Hy (x) Kz
///
/// H holds the widths of the cells along an axis, and K is the tridiagonal matrix of the links between them.
#pragma once

#include <array>
#include <numeric>
#include <vector>

#include "core/math/tensor.hpp"
#include "core/types.hpp"

namespace eddyline {

/// As it is made, it is the third axis of a rectangle.
struct BoxAxis {
  std::vector<Real> widths{1};
  /// Of each face, per unit of area. At an end it leads to a value of zero, or to the other end if the axis is
  /// periodic. A closed end has zero.
  std::vector<Real> links{0, 0};
  bool is_periodic = false;

  Index size() const { return static_cast<Index>(widths.size()); }
  Real length() const { return std::reduce(widths.begin(), widths.end()); }
  bool is_singular() const { return is_periodic || links.front() + links.back() == 0; }
};

using BoxAxes = std::array<BoxAxis, 3>;

struct BoxSystem {
  BoxAxes axes;
  /// A rank's vectors hold bricks of this many cells, one after the other and each with x fastest. Powers of two.
  Vec<Index, 3> brick{1, 1, 1};
  /// For each of the rank's bricks, its place among those that fill the box.
  std::vector<Vec<Index, 3>> places;

  Index brick_cells() const { return brick[0] * brick[1] * brick[2]; }
  Index rows() const { return static_cast<Index>(places.size()) * brick_cells(); }
};

}  // namespace eddyline
