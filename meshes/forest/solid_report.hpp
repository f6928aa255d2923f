/// Tells the user how well a grid holds its solids.
#pragma once

#include <span>

#include "meshes/forest/block_grid.hpp"

namespace eddyline {

/// Logs each solid's volume, and warns of open edges, thin parts and solids that the grid does not see. `left_out` is
/// each solid's volume in the leaves that do not exist. Collective; the root writes.
void report_solids(const BlockGrid& grid, std::span<const Real> left_out, const Communicator& communicator);

}  // namespace eddyline
