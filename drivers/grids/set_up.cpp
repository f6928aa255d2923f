#include "drivers/grids/set_up.hpp"

#include <fmt/core.h>

namespace eddyline {

InputError probe_outside(const NamedPoint& probe, const Bounds& bounds, int dimension) {
  const auto text = [&](const Vec3& x) { return position_text(x, dimension); };
  return {probe.name.place, fmt::format("the probe '{}' at {} is outside the mesh", probe.name.text, text(probe.point)),
          fmt::format("the mesh lies between {} and {}", text(bounds.lower), text(bounds.upper))};
}

}  // namespace eddyline
