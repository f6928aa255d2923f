#pragma once

#include <functional>
#include <memory>

#include "core/math/interval.hpp"
#include "meshes/solids/solid.hpp"

namespace eddyline {

/// As the other `solid_where_negative`, within `box`. The function is evaluated only in those regions in which
/// `range_in` leaves its sign open.
std::shared_ptr<const Solid> solid_where_negative(std::function<Real(const Vec3&)> function,
                                                  std::function<Interval(const Bounds&)> range_in, const Bounds& box);

}  // namespace eddyline
