/// The built-in mesh: a box of hexahedra, or a rectangle of quadrilaterals.
#pragma once

#include <array>

#include "meshes/mesh.hpp"

namespace eddyline {

/// In 2D the third entry of each member is ignored.
struct Box {
  int dimension = 3;
  Vec3 lower{0, 0, 0};
  Vec3 upper{1, 1, 1};
  std::array<Index, 3> cells{1, 1, 1};
  std::array<bool, 3> periodic{};
  std::array<Real, 3> grading{1, 1, 1};  ///< The width of the middle cell over that of the two at the ends.
};

/// The boundaries are xmin, xmax, ymin, ymax, zmin and zmax, and each cell lists its faces in that order too. Periodic
/// sides keep their names and have twins. Cells and points are numbered with x fastest.
Mesh make_box(const Box& box);

}  // namespace eddyline
