#pragma once

#include "drivers/grids/grid.hpp"

namespace eddyline {

/// What decides whether single precision suits a grid. It is the same on any number of ranks.
struct GridSurvey {
  Bounds centres;
  Real thinnest = Bounds::far;  ///< Of the cells' sizes, in m.
  Real longest = 0;
  Real stretched_share = 0;  ///< Of the cells.
};

/// Collective. A cell is stretched if it is more than `aspect_ratio` times as long as thick.
GridSurvey survey_grid(const Grid& grid, Real aspect_ratio, const Communicator& communicator);

}  // namespace eddyline
