/// Finds the parts of a solid that are thinner than the cells around them.
#pragma once

#include "meshes/forest/block_grid.hpp"
#include "meshes/solids/triangle_solid.hpp"

namespace eddyline {

struct ThinSurface {
  Real share = 0;   ///< Of the surface that the fluid touches.
  Vec3 position{};  ///< Where it is thinnest, counted in cells.
  Real thickness = 0;
  Real cell = 0;
};

/// Collective. Samples the surface evenly. A wedge that grows a cell thick within four cells is a sharp edge, not a
/// thin part.
ThinSurface thin_surface(const BlockGrid& grid, const TriangleSolid& solid, const Communicator& communicator);

struct LostCells {
  GlobalIndex count = 0;
  GlobalIndex first = no_index;  ///< The lowest of their numbers.
  Vec3 centre{};                 ///< Of that one.
};

/// The cells whose centre is in the solid while all their corners are fluid. Collective.
LostCells lost_cells(const BlockGrid& grid, const Solid& solid, const Communicator& communicator);

}  // namespace eddyline
