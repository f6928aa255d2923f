#pragma once

#include <vector>

#include "core/math/tensor.hpp"

namespace eddyline::blocks {

/// The corners of the plane that cuts `fraction` off a cell, anticlockwise seen from the gas; in 2D the ends of a line.
/// The normal is that of `PlicPlane`.
std::vector<Vec3> interface_polygon(const Vec3& normal, Real fraction, const Vec3& centre, const Vec3& size,
                                    int dimension);

}  // namespace eddyline::blocks
