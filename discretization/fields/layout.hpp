#pragma once

#include "core/types.hpp"

namespace eddyline {

/// The lengths of a rank's vectors.
struct Layout {
  int dimension = 3;
  Index cells = 0;
  Index cells_and_ghosts = 0;
  Offset fluxes = 0;
};

}  // namespace eddyline
