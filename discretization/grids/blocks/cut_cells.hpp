/// What solids make of a rank's cells, on the host.
///
/// A face's flux is weighted by its open share, its aperture. The mass matrix ties a cut cell to a host, so it does not
/// shorten the time step; its velocity is that halfway through its fluid. Viscous links to it are weakened by the share
/// of its depth that is fluid, and each cell near a wall gets the link to the wall that makes the viscous force of a
/// linear profile zero. Those links are symmetric, not negative, and no stiffer than a whole cell's.
#pragma once

#include <vector>

#include "discretization/grids/blocks/leaves/face_coefficients.hpp"
#include "meshes/forest/block_grid.hpp"

namespace eddyline::blocks {

/// A cell's link to a solid.
struct WallLink {
  Index row = 0;
  Index solid = 0;
  Vec3 point{};          ///< From the cell's centre to the nearest point of the wall's plane.
  Vec3 normal{};         ///< Out of the fluid.
  Real area = 0;         ///< Zero if the wall lies in a neighbour.
  Real conductance = 0;  ///< The viscous force is the viscosity times this times u_wall - u.
};

/// A cell's face on an inflow or an outflow of a solid.
struct Opening {
  Index row = 0;
  Index solid = 0;
  Vec3 point{};   ///< From the cell's centre to the middle of the face.
  Vec3 normal{};  ///< Out of the fluid.
  Real area = 0;
  Real distance = 0;     ///< Over which differences to the face are taken. It is never near zero.
  Real conductance = 0;  ///< As of a wall, if the velocity is given.
};

struct CutCells {
  /// Collective. Nothing crosses the solids that are `insulated`, so they weaken no link; only `viscous` is then of
  /// use. Those that are `open` have openings in the place of walls.
  CutCells(const LeafTopology& topology, const BlockGrid& grid, const std::vector<bool>& insulated = {},
           const std::vector<bool>& open = {});

  /// The share of a cell's volume that is fluid.
  Real fluid_share(Index row) const {
    const HostShape shape = apertures.shape();
    const std::vector<Real>& of_leaf = shares[shape.leaf_of(row)];
    return of_leaf.empty() ? 1 : of_leaf[row & (shape.cells() - 1)];
  }

  FaceCoefficients apertures;
  FaceCoefficients viscous;       ///< The weights of the viscous links.
  std::vector<WallLink> walls;    ///< In the order of their rows.
  std::vector<Opening> openings;  ///< Likewise.
  /// For each leaf that has apertures, the fluid's share of each cell.
  std::vector<std::vector<Real>> shares;
};

}  // namespace eddyline::blocks
