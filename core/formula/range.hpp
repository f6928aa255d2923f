#pragma once

#include "core/formula/program.hpp"
#include "core/math/interval.hpp"

namespace eddyline::formula {

/// Bounds on a formula's values at t = 0 in the box between two corners, by interval arithmetic. They may be far
/// wider than the values.
Interval range_of(const Program& program, const Vec3& lower, const Vec3& upper);

}  // namespace eddyline::formula
