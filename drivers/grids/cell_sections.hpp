/// Where planes cut a grid's cells, which are taken to be convex. A section is a polygon, or in 2D a line.
#pragma once

#include <vector>

#include "drivers/grids/grid.hpp"

namespace eddyline {

/// Empty if the plane misses the cell. A face that lies in the plane belongs to the cell that the normal points out of.
std::vector<Vec3> section_of(const Grid& grid, Index row, const Vec3& point, const Vec3& normal);

/// The face of the cell, or the section, that a wall is there.
std::vector<Vec3> polygon_of(const Grid& grid, const WallFields::Face& wall);

}  // namespace eddyline
