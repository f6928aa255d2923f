/// The shares of cells and faces that lie where a function is negative, on the host.
#pragma once

#include <functional>
#include <vector>

#include "meshes/forest/forest.hpp"

namespace eddyline::blocks {

using SignedFunction = std::function<Real(const Vec3&)>;

/// Of a box, which may be flat along an axis. It is exact for a plane. Where the function is not linear, the box is
/// halved three times. NaN if the function is not a number.
Real fraction_in_box(const SignedFunction& function, const Vec3& lower, const Vec3& size, int dimension);

/// Appends those of a leaf's cells.
void add_fractions(const SignedFunction& function, const Box& box, const Leaf& leaf, std::vector<Real>& fractions);

}  // namespace eddyline::blocks
