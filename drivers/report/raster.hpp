/// Which cell each pixel of a slice shows, on both kinds of grid.
#pragma once

#include <vector>

#include "core/parallel/communicator.hpp"
#include "drivers/grids/grid.hpp"

namespace eddyline::report {

/// A rectangle across one axis, divided into pixels.
struct Plane {
  struct Side {
    int axis = 0;
    Real from = 0;
    Real to = 0;
    int pixels = 1;

    /// The first pixel whose centre is not before `x`, from 0 to `pixels`.
    int first_from(Real x) const;
    Real centre_of(int pixel) const;
  };

  int normal = 2;
  Real position = 0;
  Side right;
  Side up;
};

/// Collective. One plane in 2D, and three in 3D. They pass through the mean of the cells' centres and cover the part
/// around it that holds most cells, since that is where the user has asked for detail.
std::vector<Plane> choose_planes(const Grid& grid, const Communicator& communicator);

/// Pixels side by side that show one cell.
struct Span {
  Index row = 0;  ///< The cell's position in the fields of its rank.
  int line = 0;   ///< From the bottom.
  int begin = 0;
  int end = 0;
};

/// Of this rank's cells. Those of all ranks do not overlap.
std::vector<Span> spans_of(const Grid& grid, const Plane& plane);

}  // namespace eddyline::report
