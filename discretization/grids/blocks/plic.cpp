#include "discretization/grids/blocks/plic.hpp"

#include <algorithm>

namespace eddyline::blocks {

std::vector<Vec3> interface_polygon(const Vec3& normal, Real fraction, const Vec3& centre, const Vec3& size,
                                    int dimension) {
  const Real offset = PlicPlane<3>(normal).offset_for(fraction);
  std::vector<Vec3> corners;
  Vec3 middle{};
  for (int corner = 0; corner < 1 << dimension; ++corner) {
    const Vec3 start{(corner & 1) - 0.5, (corner >> 1 & 1) - 0.5, dimension == 3 ? (corner >> 2) - 0.5 : 0};
    const Real before = dot(normal, start) - offset;
    for (int axis = 0; axis < dimension; ++axis) {
      if (start[axis] > 0 || (before < 0) == (before + normal[axis] < 0)) continue;
      corners.push_back(start);
      corners.back()[axis] -= before / normal[axis];
      middle += corners.back();
    }
  }
  if (corners.size() > 2) {
    middle = middle / static_cast<Real>(corners.size());
    const Vec3 first = corners[0] - middle;
    const Vec3 second = cross(normal, first) / norm(normal);
    std::ranges::sort(corners, {},
                      [&](const Vec3& x) { return std::atan2(dot(x - middle, second), dot(x - middle, first)); });
  }
  for (Vec3& x : corners) x = centre + Vec3{x[0] * size[0], x[1] * size[1], x[2] * size[2]};
  return corners;
}

}  // namespace eddyline::blocks
