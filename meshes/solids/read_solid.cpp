#include <algorithm>
#include <numbers>

#include "meshes/solids/read_stl.hpp"
#include "meshes/solids/solid.hpp"
#include "meshes/solids/triangle_solid.hpp"

namespace eddyline {
namespace {

/// Exact for quarter turns, so that a side on a grid plane stays on one.
Tensor<Real, 3> rotation_about(int axis, Real degrees) {
  const Real angle = std::fmod(degrees, 360) * std::numbers::pi / 180;
  const auto tidy = [&](Real value) { return std::fmod(degrees, 90) == 0 ? std::round(value) : value; };
  const int u = (axis + 1) % 3;
  const int v = (axis + 2) % 3;
  Tensor<Real, 3> R{};
  R[axis][axis] = 1;
  R[u][u] = R[v][v] = tidy(std::cos(angle));
  R[v][u] = tidy(std::sin(angle));
  R[u][v] = -R[v][u];
  return R;
}

/// Returns the new bounds. The products are fused explicitly, so that equal corners stay equal.
Bounds place(const Placement& placement, std::vector<Triangle>& triangles) {
  Tensor<Real, 3> A = placement.scale * rotation_about(0, placement.rotation[0]);
  for (const int axis : {1, 2}) A = product(rotation_about(axis, placement.rotation[axis]), A);
  Bounds bounds;
  for (Triangle& triangle : triangles) {
    for (Vec3& corner : triangle) {
      Vec3 moved = placement.translation;
      for (int i = 0; i < 3; ++i) {
        for (int j = 0; j < 3; ++j) moved[i] = std::fma(A[i][j], corner[j], moved[i]);
      }
      corner = moved;
      bounds.include(moved);
    }
  }
  return bounds;
}

}  // namespace

std::shared_ptr<const Solid> read_solid(const std::filesystem::path& file, const Placement& placement, int dimension) {
  if (!(placement.scale > 0)) throw InputError({file.string()}, "a solid's 'scale' must be positive");
  std::vector<Triangle> triangles = read_stl(file);
  const Bounds bounds = place(placement, triangles);
  if (!std::isfinite(square(square(bounds.longest_side())) + norm(bounds.lower))) {
    throw InputError({file.string()}, "the solid's coordinates are too large",
                     "check 'scale', 'rotate' and 'translate'");
  }
  if (dimension == 2) {
    const Real middle = (bounds.lower[2] + bounds.upper[2]) / 2;
    for (Triangle& triangle : triangles) {
      for (Vec3& corner : triangle) corner[2] -= middle;
    }
  }
  auto solid = std::make_shared<TriangleSolid>(make_surface(std::move(triangles)), dimension);
  if (solid->surface().triangles.empty()) {
    throw InputError({file.string()}, "the solid has no section halfway up its extent along z, which a 2D case takes",
                     "extrude the outline along z, or turn the body with 'rotate'");
  }
  return solid;
}

}  // namespace eddyline
